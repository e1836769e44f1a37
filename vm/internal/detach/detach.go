//go:build linux

// Package detach starts processes that outlive their parent.
package detach

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// Command returns a command that no signal to our terminal or process group
// reaches, and that keeps no folder busy.
func Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	return cmd
}

// Start starts cmd with none of the descriptors that this process inherited,
// such as a pipe whose reader waits for its end.
func Start(cmd *exec.Cmd) (ended <-chan struct{}, err error) {
	open, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		return nil, err
	}
	highest := 2
	for _, entry := range open {
		fd, _ := strconv.Atoi(entry.Name())
		highest = max(highest, fd)
	}
	cmd.ExtraFiles = make([]*os.File, highest-2) // a nil file is closed in the child
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	done := make(chan struct{})
	go func() {
		_ = cmd.Wait() // only to reap it
		close(done)
	}()
	return done, nil
}
