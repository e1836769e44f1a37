package docker

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/host/dockerclient"
	"github.com/skilltest/skilltest/probes"
	"github.com/skilltest/skilltest/sandbox"
	"github.com/skilltest/skilltest/sandbox/docker/internal/boot"
)

const (
	// shutdownGrace is how long a guest has to exit by itself once its stream
	// is closed.
	shutdownGrace = 3 * time.Second
	// engineTimeout bounds requests that are normally quick, allowing for an
	// overloaded engine.
	engineTimeout = time.Minute
)

type instance struct {
	features   sandbox.Features
	container  *dockerclient.Container
	stderrHead headBuffer // the start of the guest's standard error

	closing  sync.Once
	death    sandbox.Death
	closeErr error
}

func (in *instance) Stream() io.ReadWriteCloser { return in.container.Stream }

func (in *instance) Features() sandbox.Features { return in.features }

// awaitGuest returns when the guest is running, or else closes the sandbox.
func (in *instance) awaitGuest(ctx context.Context) error {
	bounded, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	defer context.AfterFunc(bounded, func() { in.Stream().Close() })()
	if _, err := io.ReadFull(in.Stream(), make([]byte, 1)); err == nil {
		return nil
	}
	death, err := in.Close()
	if ctx.Err() != nil {
		return errors.Join(context.Cause(ctx), err)
	}
	hint := "check that the guest is a static Linux build of this version of skilltest"
	if death.OutOfMemory {
		hint = "allow more with --memory"
	}
	if death.Cause == "" {
		death.Cause = "the guest said nothing"
	}
	return fault.Wrap(fault.NoSandbox, errors.Join(errors.New("the docker sandbox did not start: "+death.Cause), err), hint)
}

func (in *instance) Scope() (probes.Scope, bool) {
	if in.features.Has(sandbox.OwnKernel) {
		return probes.Scope{}, false
	}
	ctx, cancel := context.WithTimeout(context.Background(), engineTimeout)
	defer cancel()
	pid, err := in.container.PID(ctx)
	if err != nil || !isGuest(pid, in.container.ID) {
		return probes.Scope{}, false
	}
	return probes.Scope{GuestPID: pid}, true
}

// isGuest reports whether pid means, to this process, the guest of a container.
// The engine's number may belong to another machine or another PID namespace,
// or to the monitor of a runtime that has a kernel of its own.
func isGuest(pid int, container string) bool {
	read := func(name string) string {
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
		return string(text)
	}
	self, _ := os.Readlink("/proc/self") // differs if /proc is another namespace's
	return self == fmt.Sprint(os.Getpid()) &&
		strings.Contains(read("cgroup"), container) &&
		read("cmdline") == guestPath+"\x00"+boot.Stage+"\x00"
}

func (in *instance) Close() (sandbox.Death, error) {
	in.closing.Do(func() {
		var exit dockerclient.Exit
		exit, in.closeErr = in.container.Wait(shutdownGrace)
		in.death.OutOfMemory = exit.OutOfMemory
		firstLine, _, _ := bytes.Cut(in.stderrHead, []byte("\n"))
		switch {
		case errors.Is(in.closeErr, dockerclient.ErrLost):
			in.death.Cause = dockerclient.ErrLost.Error()
		case exit.Code == 0:
		case exit.Forced:
			in.death.Cause = "the guest did not end when asked, and was killed"
		case exit.OutOfMemory:
			in.death.Cause = "the sandbox ran out of memory"
		case len(firstLine) > 0:
			in.death.Cause = fmt.Sprintf("the guest ended (exit status %d) saying %q", exit.Code, firstLine)
		default:
			in.death.Cause = fmt.Sprintf("the guest ended (exit status %d)", exit.Code)
		}
	})
	return in.death, in.closeErr
}

// A headBuffer keeps the start of what is written to it.
type headBuffer []byte

func (h *headBuffer) Write(p []byte) (int, error) {
	const limit = 500
	*h = append(*h, p[:min(len(p), limit-len(*h))]...)
	return len(p), nil
}
