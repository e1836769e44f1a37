package main

import (
	"os"
	"path/filepath"
	"runtime"
)

// guestBinary names the Linux build of skilltest that runs in a sandbox: this
// very program or, on another system, the one that is installed beside it.
func guestBinary() (string, error) {
	self, err := os.Executable()
	if err != nil || runtime.GOOS == "linux" {
		return self, err
	}
	if self, err = filepath.EvalSymlinks(self); err != nil {
		return "", err
	}
	return filepath.Join(filepath.Dir(self), "skilltest-guest"), nil
}
