package guest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/probes/ptrace"
)

// A processTree is a launcher with all its descendants. The ptrace probe knows one
// from what it traces; under any other probe it is an untraced, or in a machine
// a kept.
type processTree interface {
	// Exited is closed when the first process has ended, and Status says how.
	Exited() <-chan struct{}
	Status() syscall.WaitStatus
	// Done is closed when the last process has gone.
	Done() <-chan struct{}
	Left() []ptrace.Process
	Kill()
	Lost() int
}

// An exitState is how far a family has got towards its end.
type exitState struct {
	status       syscall.WaitStatus // set before exited is closed
	exited, done chan struct{}

	mu sync.Mutex // keeps a late kill from the next family
}

func newExitState() *exitState {
	return &exitState{exited: make(chan struct{}), done: make(chan struct{})}
}

func (e *exitState) exit(status syscall.WaitStatus) {
	e.status = status
	close(e.exited)
}

func (e *exitState) finish() {
	e.mu.Lock()
	defer e.mu.Unlock()
	close(e.done)
}

func (e *exitState) unlessDone(kill func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	select {
	case <-e.done:
	default:
		kill()
	}
}

func (e *exitState) Exited() <-chan struct{} { return e.exited }
func (e *exitState) Done() <-chan struct{}   { return e.done }

func (e *exitState) Status() syscall.WaitStatus {
	<-e.exited
	return e.status
}

// An namespaceTree is a family that is followed by waiting. The guest is PID 1 and
// has one such family at a time, so it is every other process in the sandbox:
// the kernel says exactly when that has gone, and kills it in one call that no
// fork can outrun.
type namespaceTree struct{ *exitState }

func startNamespaceTree(c ptrace.Command) (*namespaceTree, error) {
	if os.Getpid() != 1 {
		return nil, errors.New("the guest has no PID namespace of its own")
	}
	attr := syscall.ProcAttr{Dir: c.Dir, Env: c.Env, Sys: c.Sys}
	for _, f := range c.Files {
		attr.Files = append(attr.Files, f.Fd())
	}
	first, err := syscall.ForkExec(c.Path, c.Args, &attr)
	runtime.KeepAlive(c.Files)
	if err != nil {
		return nil, err
	}
	u := &namespaceTree{newExitState()}
	go u.reap(first)
	return u, nil
}

func (u *namespaceTree) reap(first int) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, unix.WALL, nil)
		if errors.Is(err, unix.ECHILD) {
			break
		}
		if pid == first {
			u.exit(status)
			first = 0
		}
	}
	u.finish()
}

// Lost is zero, as the probe that watches the family does its own counting.
func (u *namespaceTree) Lost() int { return 0 }

func (u *namespaceTree) Kill() {
	u.unlessDone(func() { _ = unix.Kill(-1, unix.SIGKILL) }) // fails only if they have just gone
}

func (u *namespaceTree) Left() []ptrace.Process {
	entries, _ := os.ReadDir("/proc")
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return liveProcesses(names)
}

// liveProcesses describes the processes among these names in /proc, but for the guest.
func liveProcesses(names []string) (left []ptrace.Process) {
	for _, name := range names {
		pid, err := strconv.Atoi(name)
		if err != nil || pid == 1 {
			continue
		}
		// A zombie or a kernel thread has no command line.
		if line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); len(line) > 0 {
			args := strings.Split(string(bytes.TrimRight(line, "\x00")), "\x00")
			left = append(left, ptrace.Process{PID: pid, Args: args})
		}
	}
	return left
}

// execNonce has a new child try to execute the nonce, for a probe to see. That
// is far quicker than a launcher. No untraced family may be alive.
func execNonce(nonce string) {
	_, _ = syscall.ForkExec(nonce, []string{nonce}, nil) // there is no such file
}
