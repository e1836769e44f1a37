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
  settings:
    gocyclo:
      min-complexity: 25
    nolintlint:
      require-explanation: true
      require-specific: true
    misspell:
      ignore-rules: [behavior]
    depguard:
      # Imports point one way:
      # cmd -> harness -> (risk, plan, drivers, report) -> (skill, behavior).
      rules:
        foundation:
          files: ["**/skill/**", "**/behavior/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/skilltest/skilltest/skill
            - github.com/skilltest/skilltest/behavior
            - github.com/skilltest/skilltest/internal/fault
          deny:
            - pkg: github.com/skilltest/skilltest
              desc: skill and behavior are the bottom layer
        risk:
          files: ["**/risk/**", "**/internal/plan/**", "**/internal/surface/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/skilltest/skilltest/skill
            - github.com/skilltest/skilltest/behavior
            - github.com/skilltest/skilltest/risk
            - github.com/skilltest/skilltest/internal/fault
            - github.com/skilltest/skilltest/internal/lazy
            - github.com/skilltest/skilltest/internal/plan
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
