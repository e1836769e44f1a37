package pipeline

import (
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/guest/guestbin"
	"github.com/skilltest/skilltest/internal/host/reexec"
)

// GuestName is the file name of the guest that is installed beside skilltest on
// a system other than Linux.
const GuestName = "skilltest-guest"

const (
	commandPath = "github.com/skilltest/skilltest/cmd/skilltest"
	buildGuest  = "`CGO_ENABLED=0 GOOS=linux go build -o " + GuestName + " " + commandPath + "`"
)

// initialized is set once Init has returned. Until then the program must not be
// started as a guest: its own main would run again, and might do the same.
var initialized atomic.Bool

// Init runs the sandbox stage that the command line selects, and exits. With an
// ordinary command line it returns, and the program can then be its own guest.
func Init() {
	if code, ok := reexec.Run(os.Args); ok {
		os.Exit(code)
	}
	initialized.Store(true)
}

// FindGuest returns the path of the Linux program that runs inside a sandbox.
// That is the given build of the skilltest command, or else this program or, on
// another system, the skilltest-guest beside it.
func FindGuest(given string) (string, error) {
	if given != "" {
		return checkGuest(given)
	}
	if runtime.GOOS == "linux" && !initialized.Load() {
		return "", fault.New(fault.Usage, "this program has not called skilltest.Init, so it cannot run inside a sandbox",
			"call skilltest.Init() first in main or TestMain, or set SandboxOptions.Guest to a skilltest binary")
	}
	self, err := os.Executable()
	if err != nil || runtime.GOOS == "linux" {
		return self, err
	}
	if self, err = filepath.EvalSymlinks(self); err != nil {
		return "", err
	}
	return filepath.Join(filepath.Dir(self), GuestName), nil
}

// checkGuest refuses any program but the skilltest command, without starting
// it: another would not answer, and would run before the sandbox confines it.
func checkGuest(path string) (string, error) {
	info, err := buildinfo.ReadFile(path)
	if err == nil && info.Path != commandPath {
		err = fmt.Errorf("it is %s", info.Path)
	}
	if err != nil {
		return "", fault.Wrap(fault.Usage, fmt.Errorf("the guest %q is not the skilltest command: %w", path, err), "build it with "+buildGuest)
	}
	return filepath.Abs(path)
}

// explainGuest replaces the advice to reinstall skilltest, where the guest that
// is linked dynamically belongs to a program that imports it.
func explainGuest(err error) error {
	if !errors.Is(err, guestbin.ErrDynamic) {
		return err
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Path == commandPath {
		return err
	}
	return fault.Wrap(fault.NoSandbox, fault.From(err).Cause,
		"build this program with CGO_ENABLED=0, or set SandboxOptions.Guest to the result of "+buildGuest)
}
