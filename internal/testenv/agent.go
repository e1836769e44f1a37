package testenv

import (
	"os"
	"path/filepath"
	"testing"
)

// Agent returns a folder for PATH that holds the real "claude" or "codex", as
// scripts/agents.sh has installed it. No other installation is ever used.
func Agent(tb testing.TB, name string) (binDir string) {
	tb.Helper()
	Sandbox(tb)
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err != nil {
			continue
		}
		prefix := filepath.Join(dir, ".deps", "agents", name)
		if _, err := os.Stat(filepath.Join(prefix, "installed")); err == nil {
			return filepath.Join(prefix, "node_modules", ".bin")
		}
		break
	}
	Missing(tb, name+" is not installed for the tests; run scripts/agents.sh")
	return ""
}
