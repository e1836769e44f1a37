//go:build linux

package daemon

import (
	"errors"
	"os"
	"os/exec"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/stage"
)

var keeperStage = stage.Register("vm-daemon", keep)

// keep runs a daemon, and until it ends reaps the QEMUs that it has orphaned.
// libvirt takes a zombie for a live process, and the first process of many a
// container reaps late or never.
func keep(argv []string) error {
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
		pid, err := unix.Wait4(-1, nil, 0, nil)
		if pid == daemon.Process.Pid || err != nil && !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
