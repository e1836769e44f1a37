package install

import (
	"errors"

	"golang.org/x/sys/unix"
)

// exchange swaps two paths in one step, or returns [errors.ErrUnsupported].
func exchange(a, b string) error {
	err := unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
	if errors.Is(err, unix.EINVAL) { // as from NFS
		return errors.ErrUnsupported
	}
	return err
}
