# How skilltest verify tests this skill. See docs/plan.md.
version: 1

cases:
  - name: counts lines and words
    command: sh scripts/count.sh
    files:
      guide.md: |
        # Guide
        Three more words.
    expect:
      stdout:
        matches: '^ *2 +5 \./guide\.md$'
      paths: []
      hosts: []
      programs: [sh, wc]
