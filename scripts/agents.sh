#!/usr/bin/env bash
# Installs from npm, into .deps/agents, the agents that the tests run. They are
# the releases that skilltest itself would fetch. No install script is run.
set -euo pipefail
cd "$(dirname "$0")/.."

pinned() { sed -n "s/^\t$1Version *= \"\(.*\)\"$/\1/p" internal/agent/bundle/agents.go; }

# Each has a folder of its own, so that a test can have one on its PATH alone.
fetch() {
	local dir=.deps/agents/$1 package=$2
	[ "$(cat "$dir/installed" 2>/dev/null)" != "$package" ] || return 0
	rm -rf "$dir"
	mkdir -p "$dir"
	npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund --no-package-lock "$package"
	echo "$package" >"$dir/installed"
}

fetch claude "@anthropic-ai/claude-code@$(pinned claude)"
fetch codex "@openai/codex@$(pinned codex)"
