//go:build unix

package sandboxtest

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

// inheritable returns a descriptor that yields text and, like one from a shell's
// redirection, stays open across an exec.
func inheritable(t *testing.T, text string) int {
	t.Helper()
	r, w, err := os.Pipe()
	must(t, err)
	defer r.Close()
	defer w.Close()
	_, err = w.WriteString(text)
	must(t, err)
	fd, err := unix.FcntlInt(r.Fd(), unix.F_DUPFD, 100)
	must(t, err)
	t.Cleanup(func() { unix.Close(fd) })
	return fd
}
