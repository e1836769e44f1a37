//go:build unix

package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/skilltest/skilltest/internal/policy/config"
)

func TestAFoundFileIsARegularOne(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	outside := filepath.Join(t.TempDir(), "private.json")
	write(t, outside, `{"private": 1}`)
	for want, create := range map[string]func(path string) error{
		"not a regular file": func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"escapes":            func(path string) error { return os.Symlink(outside, path) },
	} {
		dir := t.TempDir()
		if err := create(filepath.Join(dir, "guardskills.config.json")); err != nil {
			t.Fatal(err)
		}
		if _, err := config.Load(config.Options{Dir: dir}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
