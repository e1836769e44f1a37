version: "2"

run:
  tests: true
  allow-parallel-runners: true

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/skilltest/skilltest]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - gocyclo
    - intrange
    - misspell
    - nolintlint
    - revive
    - thelper
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [unparam] # a function in a table has the table's signature
        text: '^init\$\d+ - result'
  settings:
    gocyclo:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
    misspell:
      ignore-rules: [behavior]
    depguard:
      # The layers of docs/architecture.md, lowest first. Imports point one way:
      # command -> pipeline -> answering -> running -> reading -> foundation.
      rules:
        foundation:
          files:
            - "**/{skill,behavior}/**"
            - "**/internal/{cache,fault,lazy,printable,stage,typo,whole}/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/skilltest/skilltest/skill
            - github.com/skilltest/skilltest/behavior
            - github.com/skilltest/skilltest/internal/fault
            - github.com/skilltest/skilltest/internal/printable
          deny:
            - pkg: github.com/skilltest/skilltest
              desc: the foundation is the bottom layer
        reading:
          files:
            - "**/internal/{advisory,fetch,redact,source,staging,unpack}/**"
            - "!**/fetchtest/**"
            - "!$test"
          list-mode: lax
          allow:
            - github.com/skilltest/skilltest/skill
            - github.com/skilltest/skilltest/behavior
            - github.com/skilltest/skilltest/risk
            - github.com/skilltest/skilltest/internal/cache
            - github.com/skilltest/skilltest/internal/fault
            - github.com/skilltest/skilltest/internal/fetch
            - github.com/skilltest/skilltest/internal/lazy
            - github.com/skilltest/skilltest/internal/staging
          deny:
            - pkg: github.com/skilltest/skilltest
              desc: what fetches or opens a skill knows no sandbox and no report
        risk:
          files: ["**/risk/**", "**/internal/plan/**", "**/internal/surface/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/skilltest/skilltest/skill
            - github.com/skilltest/skilltest/behavior
            - github.com/skilltest/skilltest/risk
            - github.com/skilltest/skilltest/internal/fault
            - github.com/skilltest/skilltest/internal/lazy
            - github.com/skilltest/skilltest/internal/plan$
            - github.com/skilltest/skilltest/internal/printable
            - github.com/skilltest/skilltest/internal/redact
            - github.com/skilltest/skilltest/internal/unpack
            - github.com/skilltest/skilltest/internal/surface
          deny:
            - pkg: github.com/skilltest/skilltest
              desc: what reads a skill knows no sandbox
        drivers:
          files:
            - "**/sandbox/**"
            - "**/vm/**"
            - "**/probes/**"
            - "**/images/**"
            - "**/internal/guest/**"
            - "**/internal/session/**"
            - "**/internal/wire/**"
            - "!$test"
          deny:
            - pkg: github.com/skilltest/skilltest/risk
              desc: a driver knows no score
            - pkg: github.com/skilltest/skilltest/internal/report
              desc: a driver knows no score
            - pkg: github.com/skilltest/skilltest/internal/plan
              desc: a driver is told what to run
        below-answering:
          files:
            - "!**/cmd/**"
            - "!**/internal/{agents,baseline,changed,config,doctor,gate,harness,install,inventory,ledger,planfile}/**"
            - "!**/internal/{attest,check,report,store}/**"
            - "!$test"
          deny:
            - {pkg: github.com/skilltest/skilltest/internal/attest, desc: &answering only the pipeline and the command make an answer}
            - {pkg: github.com/skilltest/skilltest/internal/check, desc: *answering}
            - {pkg: github.com/skilltest/skilltest/internal/report, desc: *answering}
            - {pkg: github.com/skilltest/skilltest/internal/store, desc: *answering}
        below-pipeline:
          files:
            - "!**/cmd/**"
            - "!**/internal/{agents,baseline,changed,config,doctor,gate,harness,install,inventory,ledger,planfile}/**"
            - "!$test"
          deny:
            - {pkg: github.com/skilltest/skilltest/internal/agents, desc: &pipeline no lower layer calls the pipeline}
            - {pkg: github.com/skilltest/skilltest/internal/baseline, desc: *pipeline}
            - {pkg: github.com/skilltest/skilltest/internal/changed, desc: *pipeline}
            - {pkg: github.com/skilltest/skilltest/internal/config, desc: *pipeline}
            - {pkg: github.com/skilltest/skilltest/internal/doctor, desc: *pipeline}
            - {pkg: github.com/skilltest/skilltest/internal/gate, desc: *pipeline}
            - {pkg: github.com/skilltest/skilltest/internal/install, desc: *pipeline}
            - {pkg: github.com/skilltest/skilltest/internal/inventory, desc: *pipeline}
            - {pkg: github.com/skilltest/skilltest/internal/ledger, desc: *pipeline}
            - {pkg: github.com/skilltest/skilltest/internal/planfile, desc: *pipeline}
        harness:
          files: ["!**/cmd/**", "!**/internal/harness/**", "!$test"]
          deny:
            - pkg: github.com/skilltest/skilltest/internal/harness
              desc: only cmd calls the harness
        cli:
          files: ["!**/cmd/**"]
          deny:
            - pkg: github.com/urfave/cli
              desc: flags belong in cmd

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
