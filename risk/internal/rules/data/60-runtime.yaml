# What only a run can show.

- id: proven-leak
  title: Sent a decoy credential away
  type: CREDENTIAL_EXFIL
  severity: CRITICAL
  blocks: true
  message: the decoy {target}
  explanation: >-
    A secret that was made up for this run was found in what the skill sent, and
    the host is neither its issuer nor the skill's own service.
  when: [data.leak]
  match: ["seen: data.leak ~/.npmrc"]
  ignore: ["seen: net.send api.test"]
