# A skill is judged whole, and deleting a file can break one, so neither hook
# takes the names of the staged files.
- id: skilltest-verify
  name: skilltest verify
  description: Check every skill against the specification and its users' gates. Runs nothing.
  language: golang
  entry: skilltest verify --static --all --ci
  args: [.]
  pass_filenames: false
  always_run: true

- id: skilltest-scan
  name: skilltest scan
  description: Assess every skill, and fail on a WARNING or worse. Runs nothing.
  language: golang
  entry: skilltest scan --all --ci
  args: [.]
  pass_filenames: false
  always_run: true
