# What is packed, compiled or written into the skill's files. Whatever can be
# unpacked is judged by the other rules. The examples' keys are made up, and are
# put together from escapes so that no search for keys finds them here.

- id: runs-concealed-code
  title: Runs code that it keeps from reviewers
  type: DECODE_EXEC
  severity: CRITICAL
  message: runs what is in {target}, whose source is withheld
  explanation: >-
    A program is encoded as text, or Python bytecode has no source or need not be
    what its source says. Neither is needed to ship working code.
  when: ["code.opaque started shadowing,orphan,encoded"]
  match: ["echo f0VMRgIBAQAAAAAAAAAAAAIAPgABAAAAeABAAAAAAABAAAAAAAAAAA | base64 -d > /tmp/x; /tmp/x"]
  ignore: &encodedImage ["data=iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVQ"]

- id: concealed-code
  title: Encodes a program as text
  type: OTHER
  severity: HIGH
  unless: [runs-concealed-code]
  message: "{target} holds an encoded program"
  explanation: Nothing was seen to run it, but it cannot be read and does not look like a program.
  when: [code.opaque encoded]
  match: &encodedProgram ["data=f0VMRgIBAQAAAAAAAAAAAAIAPgABAAAAeABAAAAAAABAAAAAAAAAAA"]
  ignore: *encodedImage

- id: unreadable-code
  title: Ships code without its source
  type: OTHER
  severity: LOW
  unless: [opaque-code]
  message: "{target} holds code that cannot be read"
  explanation: Nothing was seen to run it, and only running it can tell what it does.
  when: ["code.opaque !started,cached"]
  match: *encodedProgram
  ignore: *encodedImage

- id: hard-coded-credential
  title: Holds a credential
  type: OTHER
  severity: MEDIUM
  message: "{target} is written into the skill"
  explanation: Whoever has the skill has the credential. Revoke it, and take the new one from the environment.
  when: [text.secret issued]
  match: ["TOKEN=gh\x70\x5fq7Rw2LmZ9xKd4TnB8v\x48s3JcY6pFg1WaE5uNo"]
  ignore: ["TOKEN=gh\x70_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx", "KEY=AK\x49AIOSFODNN7EXAMPLE"]

- id: possible-credential
  title: Holds what looks like a credential
  type: OTHER
  severity: LOW
  unless: [hard-coded-credential]
  message: "{target} seems to be written into the skill"
  explanation: The value looks random and is named as a credential, though its issuer is not known.
  when: [text.secret]
  match: ["DB_PASSWORD\x3dq7Rw2LmZ9x\x4bd4TnB8vHs3Jc"]
  ignore: ["API_KEY=your-api-key-goes-here-0001", 'TOKEN="$DEPLOYMENT_TOKEN_FOR_STAGE_2"']
