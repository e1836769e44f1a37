package worktree

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/hashicorp/go-multierror"

	"github.com/skilltest/skilltest/probes"
	"github.com/skilltest/skilltest/sandbox"
	"github.com/skilltest/skilltest/sandbox/worktree/internal/cgroup"
	"github.com/skilltest/skilltest/sandbox/worktree/internal/claim"
)

// shutdownGrace is how long a guest has to exit by itself once its stream is
// closed.
const shutdownGrace = 3 * time.Second

// An instance is a sandbox, or as much of one as has been made.
type instance struct {
	features sandbox.Features

	scratch         claim.Dir
	cgroup          *cgroup.Group
	stream, control *os.File
	cmd             *exec.Cmd
	stderrHead      firstLine

	closing  sync.Once
	death    sandbox.Death
	closeErr error
}

func (in *instance) Stream() io.ReadWriteCloser { return in.stream }

func (in *instance) Features() sandbox.Features { return in.features }

func (in *instance) Scope() (probes.Scope, bool) {
	return probes.Scope{GuestPID: in.cmd.Process.Pid}, true
}

func (in *instance) Close() (sandbox.Death, error) {
	in.closing.Do(func() {
		in.stream.Close() // the caller may have done so
		if in.cmd != nil {
			in.death.Cause = in.wait()
		}
		in.control.Close()

		var errs *multierror.Error
		if in.cgroup != nil {
			in.death.OutOfMemory = in.cgroup.OutOfMemory()
			errs = multierror.Append(errs, in.cgroup.Remove())
		}
		if in.death.OutOfMemory && in.death.Cause != "" {
			in.death.Cause = "the sandbox ran out of memory"
		}
		if in.scratch.File != nil {
			errs = multierror.Append(errs, removeScratch(in.scratch.Name()), in.scratch.Close())
		}
		in.closeErr = errs.ErrorOrNil()
	})
	return in.death, in.closeErr
}

// wait waits for the guest to exit, and returns the cause if that was abnormal.
// The steps die with it: it is their PID 1 or, in reduced mode, their tracer.
func (in *instance) wait() string {
	kill := time.AfterFunc(shutdownGrace, func() { _ = in.cmd.Process.Kill() })
	err := in.cmd.Wait()
	switch inTime := kill.Stop(); {
	case err == nil:
		return ""
	case !inTime:
		return "the guest did not end when asked, and was killed"
	case len(in.stderrHead.text) > 0:
		return fmt.Sprintf("the guest ended (%v) saying %q", err, in.stderrHead.text)
	}
	return fmt.Sprintf("the guest ended (%v)", err)
}

// firstLine keeps the start of the first line that is written to it.
type firstLine struct {
	text  []byte
	ended bool
}

func (w *firstLine) Write(p []byte) (int, error) {
	const limit = 500
	if !w.ended {
		var line []byte
		line, _, w.ended = bytes.Cut(p, []byte("\n"))
		w.text = append(w.text, line[:min(len(line), limit-len(w.text))]...)
	}
	return len(p), nil
}
