# For the registry's own repository: copy this to .github/workflows, and vet.sh
# to scripts. Replace COMMIT. It runs on a schedule, and for no pull request.
name: vet the registry
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
env:
  SHARDS: 4 # as many as the matrix has
  SKILLTEST: github.com/skilltest/skilltest/cmd/skilltest@COMMIT
  CGO_ENABLED: 0

jobs:
  shard:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        index: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false
      - run: go install "$SKILLTEST"
      # Strangers' skills call for a VM. Docker is accepted as the runner is thrown away.
      - id: vet
        run: scripts/vet.sh shard results "$INDEX" "$SHARDS" run skills in docker --untrusted --allow-weaker
        env:
          INDEX: ${{ matrix.index }}
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.index }}
          path: results
          overwrite: true

  merge:
    needs: shard
    if: ${{ !cancelled() }} # to name the shards that are missing
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
          cache: false
      - run: go install "$SKILLTEST"
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: results
          merge-multiple: true
      - id: vet
        run: scripts/vet.sh merge results "$SHARDS" --output registry.html
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: registry
          path: registry.html
          overwrite: true
