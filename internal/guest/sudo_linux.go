package guest

import (
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/seccomp"
)

// rootCapabilities are the capabilities that sudo can grant: enough to own any
// file and to become any user, and none that reaches beyond the steps' files
// and processes. DAC_READ_SEARCH is left out because it opens files by handle,
// SYS_RESOURCE because it raises limits, and SYS_CHROOT because it can escape a
// chroot.
var rootCapabilities = []uintptr{
	unix.CAP_CHOWN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_FSETID, unix.CAP_SETFCAP,
	unix.CAP_SETUID, unix.CAP_SETGID, unix.CAP_SETPCAP, unix.CAP_KILL,
	unix.CAP_NET_BIND_SERVICE, unix.CAP_AUDIT_WRITE,
}

const sudoFormat = "sudo=%d:%d"

// withSudo is the argument of a launcher that starts as root and is to become
// a user who may use sudo.
func withSudo(u User) string { return fmt.Sprintf(sudoFormat, u.UID, u.GID) }

func sudoer(args []string) (u User, ok bool) {
	ok = slices.ContainsFunc(args, func(arg string) bool {
		_, err := fmt.Sscanf(arg, sudoFormat, &u.UID, &u.GID)
		return err == nil
	})
	return u, ok
}

// confineSudoer reduces the calling thread's bounding set to rootCapabilities,
// installs the seccomp filter and switches to the user. The filter must come
// before the switch: no_new_privs would break sudo, and without it installing a
// filter needs SYS_ADMIN.
func confineSudoer(u User) error {
	for capability := uintptr(0); ; capability++ {
		if slices.Contains(rootCapabilities, capability) {
			continue
		}
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); errors.Is(err, unix.EINVAL) {
			break // past the last that this kernel has
		} else if err != nil {
			return fmt.Errorf("dropping capability %d: %w", capability, err)
		}
	}
	if err := seccomp.Install(seccomp.Policy{SetUID: true}); err != nil {
		return err
	}
	// These are raw so that they act on this thread alone, as the filter does.
	for _, call := range [][2]uintptr{{unix.SYS_SETGROUPS, 0}, {unix.SYS_SETGID, uintptr(u.GID)}, {unix.SYS_SETUID, uintptr(u.UID)}} {
		if _, _, errno := unix.RawSyscall(call[0], call[1], 0, 0); errno != 0 {
			return fmt.Errorf("becoming the steps' user: %w", errno)
		}
	}
	return clearCapabilities()
}
