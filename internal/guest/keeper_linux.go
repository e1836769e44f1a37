package guest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/wire"
	"github.com/skilltest/skilltest/probes/ptrace"
)

// A keeper is the guest's hold on the keeper process. It has one family at a time.
type keeper struct {
	socket  *os.File
	notices *wire.Conn[struct{}, notice]
	cgroup  *cgroup
}

func startKeeper(user User, group *cgroup) (*keeper, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	ours, theirs := os.NewFile(uintptr(ends[0]), "keeper"), os.NewFile(uintptr(ends[1]), "guest")
	cmd := &exec.Cmd{
		Path:        self,
		Args:        []string{"init", keepStage, withSudo(user)},
		Env:         []string{"GOMAXPROCS=1", "GODEBUG=asyncpreemptoff=1"}, // or the probe would see it signal PID 1
		Dir:         "/",
		ExtraFiles:  []*os.File{theirs, group.folder},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true, Cloneflags: unix.CLONE_NEWPID | unix.CLONE_NEWNS},
	}
	err = cmd.Start()
	theirs.Close()
	if err != nil {
		return nil, err
	}
	go cmd.Wait() //nolint:errcheck // its end shows on the socket
	k := &keeper{socket: ours, notices: wire.NewConn[struct{}, notice](ours), cgroup: group}
	_, err = k.next()
	return k, err
}

func (k *keeper) next() (syscall.WaitStatus, error) {
	n, err := k.notices.Receive()
	switch {
	case err != nil:
		return 0, fmt.Errorf("the steps' init has gone: %w", err)
	case n.Error != "":
		return 0, errors.New(n.Error)
	}
	return n.Status, nil
}

// start has the keeper start a launcher with these descriptors.
func (k *keeper) start(files []*os.File) (family, error) {
	var fds []int
	for _, f := range files {
		fds = append(fds, int(f.Fd()))
	}
	err := unix.Sendmsg(int(k.socket.Fd()), []byte{0}, unix.UnixRights(fds...), nil, unix.MSG_NOSIGNAL)
	runtime.KeepAlive(files)
	if err == nil {
		_, err = k.next()
	}
	if err != nil {
		return nil, err
	}
	f := &kept{ending: newEnding(), cgroup: k.cgroup}
	go f.follow(k)
	return f, nil
}

// A kept is a family that the keeper reaps. The guest lists and kills it by its
// cgroup, and so does not rely on the keeper for either.
type kept struct {
	*ending
	cgroup *cgroup
	lost   int // set before done is closed
}

func (f *kept) follow(k *keeper) {
	status, err := k.next()
	if err != nil {
		status = syscall.WaitStatus(unix.SIGKILL) // as is all in a namespace that loses its init
	}
	f.exit(status)
	if err == nil {
		_, err = k.next()
	}
	if err != nil {
		f.lost = 1
	}
	f.finish()
}

// Lost counts the keeper's end, which cuts a step short, so that the run cannot
// pass for a complete one.
func (f *kept) Lost() int {
	<-f.done
	return f.lost
}

func (f *kept) Kill() {
	f.unlessDone(func() { _ = f.cgroup.kill() }) // the host's patience bounds a failure
}

func (f *kept) Left() []ptrace.Process { return living(f.cgroup.members()) }
