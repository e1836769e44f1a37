package ptrace

import (
	"fmt"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/seccomp"
)

// Exec is all that a launcher has to do: it installs the filter, and replaces
// the calling process with the program at path. args includes the program's
// name. Unless [Start] started the process, every call of interest then fails.
//
// It returns only an error, after which the process must exit.
func Exec(path string, args, env []string) error {
	runtime.LockOSThread() // for good, as the filter is the thread's
	if err := seccomp.Install(seccomp.Policy{Trace: true}); err != nil {
		return err
	}
	return fmt.Errorf("exec %s: %w", path, unix.Exec(path, args, env))
}
