//go:build !linux

package guest

import (
	"errors"
	"io"
)

var errNotLinux = errors.New("the guest runs only on Linux; a sandbox needs a Linux build of skilltest")

// Serve fails: every sandbox is Linux inside.
func Serve(io.ReadWriteCloser, Config) error { return errNotLinux }

func serveStdio(Config) error { return errNotLinux }

// A Network exists only on Linux.
type Network struct{}
