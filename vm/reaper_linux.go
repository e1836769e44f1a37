package vm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/skilltest/skilltest/internal/host/reexec"
	"github.com/skilltest/skilltest/vm/internal/daemon"
	"github.com/skilltest/skilltest/vm/internal/detach"
)

var reaperStage = reexec.Register("vm-reaper", reap)

// A reaper is a process that destroys a restored domain if its owner dies.
// libvirt does that only for a domain that it has booted, and a machine cannot
// be trusted to power itself off.
type reaper struct {
	process *os.Process
	pipe    *os.File // the reaper acts when this closes
	ended   <-chan struct{}
}

func startReaper(program string, s *slot) (*reaper, error) {
	theirs, ours, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	cmd := detach.Command(program, reaperStage, s.dir)
	cmd.Stdin = theirs
	ended, err := detach.Start(cmd)
	if err != nil {
		ours.Close()
		return nil, fmt.Errorf("starting the VM's reaper: %w", err)
	}
	return &reaper{cmd.Process, ours, ended}, nil
}

// restoreDone tells the reaper that no restore is in progress, so no domain can
// appear later.
func (r *reaper) restoreDone() { _, _ = r.pipe.Write([]byte{0}) }

func (r *reaper) stop() {
	_ = r.process.Kill() // it fails only if the process has ended
	<-r.ended
	r.pipe.Close()
}

// reap is the reaper's main function. Its argument is the slot's folder.
func reap(args []string) error {
	if len(args) != 1 {
		return errors.New("want the folder of a slot")
	}
	n, _ := io.Copy(io.Discard, os.Stdin)
	settled := n > 0

	endpoint, err := daemon.Find()
	if err != nil {
		return err
	}
	conn, err := endpoint.Connect(context.Background())
	if err != nil {
		return err
	}
	defer conn.Close()
	// The owner's lock may go a moment after its pipe, and the daemon may yet
	// act on its last call. If the lock stays held, the slot has a new owner.
	for end := time.Now().Add(shutdownGrace); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		swept, err := sweep(context.Background(), conn, args[0])
		if err == nil && (swept.domain || swept.free && settled) {
			break
		}
	}
	return nil
}
