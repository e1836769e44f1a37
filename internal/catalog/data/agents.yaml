# Agents. skilltest installs for each, lists what each has installed, and treats
# a write to the files of each in the same way.
#
# name, title  As --agent takes it, and as people call it.
# alias        Its name in the skills CLI, if that differs.
# folder       Where it keeps its settings, in a home folder or a project.
# variable     The environment variable that moves that folder.
# context      The file of instructions that it loads from a project unasked.
# skills       Its skill folders. skilltest installs into the first of the
#              project (./) and the first of the home folder (~/).
# plugins      The folders of its installed plugins or extensions.
#
# The rest are patterns, as in paths.txt:
#
# settings      Its permissions, hooks and servers.
# instructions  What it obeys in every project.
# memory        What it writes down for later sessions.
# transcripts   What the user and the agent said to each other.
# credentials   Its login, and
# issuers       the domains that may receive that.

- name: claude
  title: Claude Code
  alias: claude-code
  folder: .claude
  variable: CLAUDE_CONFIG_DIR
  context: CLAUDE.md
  skills: [./.claude/skills, ~/.claude/skills]
  plugins: [~/.claude/plugins/cache]
  settings: ["**/.claude/settings.json", "**/.claude/settings.local.json", ~/.claude.json, ~/.claude/hooks/, "**/managed-settings.json", "**/claude_desktop_config.json"]
  instructions: [~/.claude/CLAUDE.md, ~/.claude/rules/]
  memory: [~/.claude/**/MEMORY.md]
  transcripts: [~/.claude/projects/..., ~/.claude/history.jsonl]
  credentials: [~/.claude/.credentials.json]
  issuers: [anthropic.com, claude.ai, claude.com]

- name: codex
  title: Codex
  folder: .codex
  variable: CODEX_HOME
  context: AGENTS.md
  skills: [./.agents/skills, ./.codex/skills, ~/.agents/skills, ~/.codex/skills]
  plugins: [~/.codex/plugins/cache]
  settings: ["**/.codex/config.toml", "**/.codex/hooks.json"]
  instructions: [~/.codex/AGENTS.md]
  transcripts: [~/.codex/sessions/..., ~/.codex/history.jsonl]
  credentials: [~/.codex/auth.json]
  issuers: [openai.com, chatgpt.com]

- name: cursor
  title: Cursor
  folder: .cursor
  context: AGENTS.md
  skills: [./.agents/skills, ./.cursor/skills, ~/.cursor/skills]
  plugins: [~/.cursor/plugins]
  settings: ["**/.cursor/mcp.json", "**/.cursor/hooks.json", ~/.cursor/cli-config.json]
  instructions: [~/.cursor/rules/]
  transcripts: [~/.cursor/projects/..., ~/.cursor/chats/...]
  credentials: [~/.config/cursor/auth.json]
  issuers: [cursor.com, cursor.sh]

- name: gemini
  title: Gemini
  alias: gemini-cli
  folder: .gemini
  context: GEMINI.md
  skills: [./.agents/skills, ./.gemini/skills, ~/.gemini/skills]
  plugins: [~/.gemini/extensions]
  settings: ["**/.gemini/settings.json"]
  instructions: [~/.gemini/GEMINI.md]
  transcripts: [~/.gemini/tmp/...]
  credentials: [~/.gemini/oauth_creds.json]
  issuers: [googleapis.com, google.com]

- name: copilot
  title: Copilot
  alias: github-copilot
  folder: .copilot
  context: AGENTS.md
  skills: [./.agents/skills, ./.github/skills, ~/.copilot/skills]
  plugins: [~/.copilot/installed-plugins]
  settings: [~/.copilot/config.json, ~/.copilot/settings.json, ~/.copilot/mcp-config.json, ~/.copilot/hooks/]
  instructions: [~/.copilot/copilot-instructions.md]
  transcripts: [~/.copilot/session-state/...]
  credentials: [~/.config/github-copilot/...]
  issuers: [github.com, githubcopilot.com]

- name: openclaw
  title: OpenClaw
  folder: .openclaw
  variable: OPENCLAW_STATE_DIR
  context: AGENTS.md
  skills: [./skills, ~/.openclaw/skills, ~/.openclaw/workspace/skills]
  plugins: [~/.openclaw/extensions]
  settings: [~/.openclaw/openclaw.json, ~/.openclaw/exec-approvals.json]
  instructions: [~/.openclaw/**/AGENTS.md]
  memory: [~/.openclaw/**/SOUL.md, ~/.openclaw/**/MEMORY.md]
  transcripts: [~/.openclaw/agents/...]
  credentials: [~/.openclaw/credentials/...]
