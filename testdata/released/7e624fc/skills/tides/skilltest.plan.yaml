# How skilltest verify tests this skill. This is a draft of what the skill did,
# and not of what it should do: read it, and tighten it.
version: 1

# What the skill is meant to change and to reach. Remove what it is not.
allow:
  paths:
    - ./tides.json
  hosts:
    - api.example.test

# Each case runs in a fresh copy of a small sample project.
cases:
  - name: scripts/tides.sh
    command: sh "$SKILL_DIR/scripts/tides.sh"
    expect:
      exit: 0
      stdout: Saved the tide table
      files:
        - ./tides.json

  # All that a case can say:
  # - name: reports the weather
  #   command: python3 scripts/report.py cities.txt
  #   stdin: ""
  #   files:
  #     cities.txt: Leeds
  #     big.csv: {from: tests/big.csv}
  #   env: {UNITS: metric}
  #   http:
  #     - {method: GET, url: "https://api.example.com/v1/*", status: 200, body: '{"c": 11}'}
  #   expect:
  #     exit: 0
  #     stdout: {contains: Leeds, matches: '\d+ degrees'}
  #     files: {report.md: Leeds}
  #     paths: []
  #     hosts: [api.example.com]
  #     programs: [python3]
