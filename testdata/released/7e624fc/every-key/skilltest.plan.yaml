version: 1

allow:
  paths: [./reports/]
  hosts: ["*.example.test"]
  programs: git
  effects:
    - temp-files-left
    - project-changed
    - user-config-changed
    - user-files-deleted
    - system-folder-written
    - system-package-changed
    - system-file-changed
    - user-data-overwritten
    - process-left
    - orphan-process
    - runaway
    - service-left-running
    - startup-file-changed
    - service-installed
    - system-wide-change
    - plain-http
    - unexpected-host
    - exfiltration
    - world-writable
    - credentials-written
    - credentials-exposed

cases:
  - name: reports the weather
    command: python3 scripts/report.py cities.txt
    stdin: "yes"
    files:
      cities.txt: Leeds
      history.csv: {from: tests/in.csv}
    env: {UNITS: metric}
    http:
      - method: GET
        url: https://api.example.test/v1/*
        status: 201
        headers: {X-Left: 9}
        body: {from: tests/in.csv}
    expect:
      exit: 3
      stdout: {contains: Leeds, matches: '^\d+ degrees$'}
      stderr: slow
      files:
        reports/*.md: Leeds
      paths: [~/.weather/]
      hosts: []
      programs: [python3]
  - name: the least
    command: "true"
