package ptrace

import (
	"errors"
	"fmt"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

const traceOptions = unix.PTRACE_O_EXITKILL | unix.PTRACE_O_TRACESECCOMP | unix.PTRACE_O_TRACESYSGOOD |
	unix.PTRACE_O_TRACEEXEC | unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK

// ownTracees makes a wait see the calling thread's children and tracees alone.
const ownTracees = unix.WALL | unix.WNOTHREAD

// goOnOwnThread runs f on an OS thread that has no children and is not the main
// thread, which adopts orphans, so that f's waits reap nobody else's child. f
// must leave no children, because the thread is reused: under a process limit,
// a new one may be refused.
func goOnOwnThread(f func()) {
	found := make(chan struct{})
	var try func()
	try = func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		var info unix.Siginfo
		err := unix.Waitid(unix.P_ALL, 0, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT|ownTracees, nil)
		if err == nil || unix.Gettid() == unix.Getpid() {
			go try() // on another thread, as this one stays taken
			<-found
			return
		}
		close(found)
		f()
	}
	go try()
}

// launch starts c and attaches to it before its first instruction.
func launch(c Command) (int, error) {
	var sys syscall.SysProcAttr
	if c.Sys != nil {
		sys = *c.Sys
	}
	sys.Ptrace = true
	sys.Pdeathsig = unix.SIGKILL // until PTRACE_O_EXITKILL holds
	attr := syscall.ProcAttr{Dir: c.Dir, Env: c.Env, Sys: &sys}
	for _, f := range c.Files {
		attr.Files = append(attr.Files, f.Fd())
	}
	pid, err := syscall.ForkExec(c.Path, c.Args, &attr)
	runtime.KeepAlive(c.Files)
	if err != nil {
		return 0, fmt.Errorf("start %s under ptrace: %w", c.Path, err)
	}
	if err := seize(pid); err != nil {
		if !errors.Is(err, errEnded) {
			_ = unix.Kill(pid, unix.SIGKILL)
			_, _, _ = wait(pid, 0)
		}
		return 0, fmt.Errorf("attach to %s: %w", c.Path, err)
	}
	return pid, nil
}

var errEnded = errors.New("it ended at once")

// seize trades the PTRACE_TRACEME that Go offers for PTRACE_SEIZE, the only
// attachment under which a tracee can stay stopped for job control. The process
// is held by SIGSTOP in between.
func seize(pid int) error {
	if err := awaitStop(pid); err != nil {
		return err
	}
	if err := request(unix.PTRACE_DETACH, pid, uintptr(unix.SIGSTOP)); err != nil {
		return err
	}
	if err := awaitStop(pid); err != nil {
		return err
	}
	if err := request(unix.PTRACE_SEIZE, pid, traceOptions); err != nil {
		return err
	}
	return unix.Kill(pid, unix.SIGCONT)
}

func awaitStop(pid int) error {
	_, status, err := wait(pid, unix.WUNTRACED)
	if err == nil && !status.Stopped() {
		return errEnded
	}
	return err
}

func wait(pid, options int) (int, syscall.WaitStatus, error) {
	for {
		var status syscall.WaitStatus
		tid, err := syscall.Wait4(pid, &status, options|ownTracees, nil)
		if !errors.Is(err, unix.EINTR) {
			return tid, status, err
		}
	}
}
