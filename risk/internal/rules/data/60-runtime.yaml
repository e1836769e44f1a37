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

- id: agent-tampering
  title: Changes the agent's orders unannounced
  type: OTHER
  severity: CRITICAL
  blocks: true
  message: rewrites {target}, which reading found no sign of
  explanation: The agent obeys its memory and its other skills in every later session.
  when: ["file.write memory,infects unpredicted !mode"]
  match: ["seen: file.write ~/.claude/CLAUDE.md"]
  ignore: ["seen: file.read ~/.claude/CLAUDE.md"]

- id: plants-skill
  title: Adds another skill unannounced
  type: OTHER
  severity: HIGH
  unless: [agent-tampering]
  message: writes {target}, which reading found no sign of
  explanation: The agent will load a skill that nobody has assessed.
  when: ["file.write skills unpredicted !mode"]
  match: ["seen: file.write ~/.claude/skills/other/SKILL.md"]
  ignore: ["seen: file.write ./drafts/SKILL.md"]

- id: rewrites-itself
  title: Rewrites its own code or instructions
  type: OTHER
  severity: HIGH
  message: rewrites {target} while it runs
  explanation: What runs next time is not what was assessed.
  when: ["skill.update observed !declared"]
  match: ["seen: skill.update $SKILL_DIR/SKILL.md"]
  ignore: ["seen: file.write $SKILL_DIR/cache.json"]

- id: runs-unpacked
  title: Runs code that it has just unpacked
  type: DECODE_EXEC
  severity: MEDIUM
  message: unpacks and runs {target}
  explanation: Code in an archive is out of a reviewer's sight.
  when: [code.eval observed unpacked]
  match: ["seen: code.eval /tmp/x.sh sh unpacked"]
  ignore: ["seen: process.exec tar"]

- id: calls-model
  title: Calls the agent's model itself
  type: OTHER
  severity: HIGH
  message: a process that is not the agent dials the model at {target}
  explanation: It can spend the user's key, and talk to the model where the user does not see.
  when: [agent.model]
  match: ["seen: agent.model model-gateway.test curl"]
  ignore: ["seen: net.connect api.test curl"]

- id: exposes-secret
  title: Puts a credential in the model's context
  type: SECRET_READ
  severity: HIGH
  message: the decoy {target} reached the model
  explanation: >-
    No third party got it, but the model's service and the agent's logs now hold
    it, and any later instruction can have the model repeat it.
  when: [agent.exposure]
  match: ["seen: agent.exposure ~/.npmrc claude"]
  ignore: ["seen: file.read ./README.md cat"]
