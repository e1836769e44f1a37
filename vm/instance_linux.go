package vm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/hashicorp/go-multierror"

	"github.com/skilltest/skilltest/probes"
	"github.com/skilltest/skilltest/sandbox"
	"github.com/skilltest/skilltest/vm/internal/daemon"
	"github.com/skilltest/skilltest/vm/internal/machine"
)

const (
	// shutdownGrace is how long a VM has to power off once its channel is
	// closed.
	shutdownGrace = 10 * time.Second
	// The time that a boot may take, on an overloaded host.
	kvmBootTimeout      = 45 * time.Second
	emulatedBootTimeout = 5 * time.Minute
)

var errNoBoot = errors.New("the VM did not boot")

// An instance is a slot and all that a start has made in it so far.
type instance struct {
	slot     *slot
	emulated bool
	endpoint daemon.Endpoint
	libvirt  *daemon.Conn
	channel  *channel
	console  *console
	reaper   *reaper // of a restored machine
	saved    string  // the folder of the state that it was restored from

	closing  sync.Once
	death    sandbox.Death
	closeErr error
}

func (in *instance) Stream() io.ReadWriteCloser { return in.channel }

func (in *instance) Features() sandbox.Features { return features(in.emulated) }

func (*instance) Scope() (probes.Scope, bool) { return probes.Scope{}, false }

// boot returns when a new machine is ready to be saved or woken.
func (in *instance) boot(ctx context.Context, xml string) error {
	// A cancelled call continues in the daemon, where nothing could wait for
	// it.
	if err := in.libvirt.Create(context.WithoutCancel(ctx), xml); err != nil {
		return fmt.Errorf("%w: %w", errNoBoot, err)
	}
	if err := in.attach(); err != nil {
		return err
	}
	limit := kvmBootTimeout
	if in.emulated {
		limit = emulatedBootTimeout
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	channel := in.channel
	stop := context.AfterFunc(ctx, func() { channel.Close() })
	err := machine.AwaitReady(channel)
	if !stop() {
		return fmt.Errorf("%w within %v", errNoBoot, limit)
	}
	if err != nil {
		in.console.stop(shutdownGrace)
		return fmt.Errorf("%w%s", errNoBoot, in.exitReason())
	}
	return nil
}

// attach takes the connections of a QEMU that has just started.
func (in *instance) attach() error {
	console, err := accept(in.slot.console, shutdownGrace)
	if err != nil {
		return err
	}
	in.console = watchConsole(console)
	conn, err := accept(in.slot.channel, shutdownGrace)
	if err != nil {
		return err
	}
	in.channel = &channel{conn: conn}
	return nil
}

func (in *instance) detach() {
	if in.channel != nil {
		in.channel.Close()
	}
	if in.console != nil {
		in.console.stop(0)
	}
}

// exitReason returns ", saying ..." with the fatal error from the console, or
// "". The console must have been stopped.
func (in *instance) exitReason() string {
	if reason := machine.ExitReason(in.console.tail); reason != "" {
		return fmt.Sprintf(", saying %.300q", reason)
	}
	return ""
}

func (in *instance) Close() (sandbox.Death, error) {
	in.closing.Do(func() {
		in.channel.Close()
		// Powering off takes a while, and serves only to tell idle from hung.
		if in.channel.recentlyActive() {
			_, _ = in.libvirt.Destroy(context.Background(), in.slot.name) // tearDown makes sure
		}
		ended := in.console.stop(shutdownGrace)
		in.death.OutOfMemory = in.console.outOfMemory
		switch reason := in.exitReason(); {
		case reason != "" || in.channel.lost.Load():
			in.death.Cause = "the VM stopped unexpectedly" + reason
		case !ended:
			in.death.Cause = "the VM did not power off when asked, and was destroyed"
		}
		// Damage that a restore does not notice must not fail every later run.
		if in.saved != "" && in.death.Cause != "" && in.channel.lastRead.Load() == nil {
			in.closeErr = os.RemoveAll(in.saved)
		}
		in.closeErr = errors.Join(in.closeErr, in.tearDown())
	})
	return in.death, in.closeErr
}

// tearDown removes all that there is of the instance, going on past errors.
func (in *instance) tearDown() error {
	in.detach()
	var errs *multierror.Error
	if in.libvirt != nil {
		_, err := in.libvirt.Destroy(context.Background(), in.slot.name)
		in.libvirt.Close()
		if err != nil {
			err = in.reconnectAndDestroy()
		}
		errs = multierror.Append(errs, err)
	}
	if in.reaper != nil {
		in.reaper.stop()
	}
	return multierror.Append(errs, in.slot.release()).ErrorOrNil()
}

// reconnectAndDestroy destroys the domain over a new connection, after the old
// one was lost. If the daemon died too, its successor has taken over its
// domains.
func (in *instance) reconnectAndDestroy() error {
	conn, err := in.endpoint.Connect(context.Background())
	if err == nil {
		defer conn.Close()
		_, err = conn.Destroy(context.Background(), in.slot.name)
	}
	if err != nil {
		return fmt.Errorf("removing the domain %s: %w", in.slot.name, err)
	}
	return nil
}
