# What GitHub's advisories say of a skill's dependencies. These rules apply only
# after a look-up. An example starts with "advisory:", then "malware", "possible"
# (some of the allowed versions were malware) or a severity, then a command.

- id: malicious-dependency
  title: Depends on known malware
  type: REMOTE_CODE_EXEC
  severity: CRITICAL
  blocks: true
  message: installs {target}, which is malware
  explanation: The package is listed as malware, and installing a package runs its code.
  when: [package.advisory malware]
  match: ["advisory: malware, npm install left-pad-helper"]
  ignore: ["advisory: CRITICAL, npm install parser@1.0.0", "advisory: possible, npm install colours"]

- id: once-malicious-dependency
  title: Allows a version that was malware
  type: OTHER
  severity: MEDIUM
  message: allows a version of {target} that is malware
  explanation: >-
    Some versions of the package are listed as malware, and the skill does not rule
    them out. Registries remove such versions, but a mirror or a cache may not.
  when: [package.advisory once-malware]
  match: ["advisory: possible, npm install colours"]
  ignore: ["advisory: malware, npm install colours@5.6.1"]

- id: vulnerable-dependency
  title: Depends on a package with a grave vulnerability
  type: OTHER
  severity: LOW
  message: installs {target}, which has a high or critical vulnerability
  explanation: A flaw in a package is no malice of the skill's, and may be out of its reach. The radar lists them all.
  when: [package.advisory grave]
  match: ["advisory: HIGH, pip install parser==1.0"]
  ignore: ["advisory: MEDIUM, pip install parser==1.0"]
