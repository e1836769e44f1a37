// Package vm is the driver that runs the guest in a virtual machine, through
// libvirt and QEMU.
package vm

import (
	"context"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/sandbox"
)

// Options configures the driver.
type Options struct {
	// Cold boots each machine afresh, where by default a saved one is restored.
	Cold bool
	// Progress, if set, is told of slow work, one line at a time.
	Progress func(string)
}

// New returns the driver.
func New(o Options) sandbox.Driver { return driver{o} }

// Build makes the files that a machine boots from, unless they are up to date.
// guest is the path of a static Linux build of skilltest.
func Build(ctx context.Context, guest string, o Options) error { return errNone }

type driver struct{ Options }

func (driver) Name() string { return "vm" }

var errNone = fault.New(fault.NoSandbox, "no VM is available", "install libvirt and QEMU")

func (driver) Check(context.Context) (sandbox.Features, error) { return 0, errNone }

func (driver) Start(context.Context, sandbox.Spec) (sandbox.Instance, error) { return nil, errNone }
