// Package agent starts a coding agent in a sandbox, and lists the background
// activity of each, so that it is not blamed on the skill.
//
// The agent is the first process of its step and no other, whatever a later one is
// called or runs. Its own settings, sign-in, sessions, temporary files, git status
// and shell snapshots are background. So are a shell's writes in /tmp/claude-* and
// a hook's in $CLAUDE_ENV_FILE, but not what those files go on to run. Background
// never includes a connection, or any secret but the agent's own sign-in.
//
// These count as the skill's activity:
//
//   - What a tool call does, and every process that it starts.
//   - The agent's own files, once a tool call names them, directly or through a
//     link.
//   - A memory, a plugin's data, or a server or permission in ~/.claude.json,
//     however Claude Code came to write it.
//   - Load-time commands and hooks, which have no tool call.
//
// A process is tied to a tool call by its command line, so one whose command was
// assembled by the model's own code may have none. Code that a plugin runs inside
// the agent's process cannot be told from the agent.
package agent
