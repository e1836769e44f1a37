//go:build linux

package daemon

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/host/reexec"
)

var supervisorStage = reexec.Register("vm-daemon", supervise)

// supervise runs the libvirt daemon as a subreaper, and reaps its orphaned QEMU
// processes until it exits. libvirt treats a zombie as a live process, and PID
// 1 of many containers reaps late or never.
func supervise(argv []string) error {
	if len(argv) == 0 {
		return errors.New("want a command")
	}
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return err
	}
	daemon := exec.Command(argv[0], argv[1:]...)
	daemon.Stderr = os.Stderr
	if err := daemon.Start(); err != nil {
		return err
	}
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, 0, nil)
		if pid == daemon.Process.Pid && status.Signaled() {
			killCapabilityProbes()
		}
		if pid == daemon.Process.Pid || err != nil && !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// killCapabilityProbes kills the QEMU processes, run with -machine none, that a
// killed daemon had started to query their capabilities. The next daemon takes
// over domains, but not these. It checks repeatedly, since one may still be
// starting.
func killCapabilityProbes() {
	for range 20 {
		lists, _ := filepath.Glob("/proc/self/task/*/children")
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			for child := range strings.FieldsSeq(string(children)) {
				args, _ := os.ReadFile("/proc/" + child + "/cmdline")
				if pid, err := strconv.Atoi(child); err == nil && strings.Contains(string(args), "\x00-machine\x00none,") {
					_ = unix.Kill(pid, unix.SIGKILL) // it is a child, so its number is still its own
				}
			}
		}
		time.Sleep(100 * time.Millisecond)
	}
}
