package main

import (
	"os"
	"path/filepath"
	"runtime"

	"github.com/skilltest/skilltest/sandbox"
	"github.com/skilltest/skilltest/sandbox/docker"
	"github.com/skilltest/skilltest/sandbox/worktree"
	"github.com/skilltest/skilltest/vm"
)

// driverFlags are the flags that concern one driver alone.
type driverFlags struct {
	image string
	cold  bool
}

func (f driverFlags) drivers(term *terminal) []sandbox.Driver {
	return []sandbox.Driver{
		worktree.New(),
		docker.New(docker.Options{Image: f.image, Progress: term.Progress}),
		vm.New(vm.Options{Cold: f.cold, Progress: term.Progress, Notice: term.Warn}),
	}
}

const guestName = "skilltest-guest"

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
	return filepath.Join(filepath.Dir(self), guestName), nil
}
