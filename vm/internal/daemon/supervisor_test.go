//go:build linux

package daemon

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/skilltest/skilltest/internal/testenv"
)

func TestAKilledDaemonLeavesOnlyItsDomains(t *testing.T) {
	// Each stand-in for QEMU is a shell that waits for its standard input.
	const daemon = `cd "$0"; exec 3<>fifo
		sh -c 'read line' qemu -machine none,accel=tcg <&3 & echo $! >inquiry
		sh -c 'read line' qemu -machine q35,accel=tcg <&3 & echo $! >domain
		kill -KILL $$`
	dir := t.TempDir()
	testenv.Must(t, syscall.Mkfifo(filepath.Join(dir, "fifo"), 0o600))
	testenv.Must(t, exec.Command(testenv.Binary(t), supervisorStage, "sh", "-c", daemon, dir).Run())

	for name, want := range map[string]bool{"inquiry": false, "domain": true} {
		text, err := os.ReadFile(filepath.Join(dir, name))
		testenv.Must(t, err)
		pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
		testenv.Must(t, err)
		args, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
		lives := strings.Contains(string(args), "-machine")
		if lives {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		if lives != want {
			t.Errorf("the %s lives: %t", name, lives)
		}
	}
}
