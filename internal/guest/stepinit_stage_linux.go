package guest

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/wire"
	"github.com/skilltest/skilltest/internal/host/reexec"
)

// stepInitStage is the re-exec stage that runs as PID 1 of the steps'
// namespaces in a VM, where the guest itself is not visible. It starts each
// launcher and reaps its process tree. It holds no evidence, no nonce and no
// connection to the host.
var stepInitStage = reexec.Register("keep", runStepInit)

// The descriptors that the step init inherits.
const (
	guestFD  = 3 // a socket, on which a request is a launcher's descriptors
	cgroupFD = 4
)

// launcherFiles is how many descriptors a launcher starts with.
const launcherFiles = requestFD + 1

// An initMessage goes from the step init to the guest. The first says that it
// is ready. Each request then gets three: the launcher has started, it has
// exited, and its whole process tree has ended. A message with an Error is the
// last.
type initMessage struct {
	Error  string
	Status syscall.WaitStatus
}

// runStepInit is the step init's main function. It passes args on to each
// launcher.
func runStepInit(args []string) error {
	guest := wire.NewConn[initMessage, struct{}](os.NewFile(guestFD, "guest"))
	err := errors.Join(closeAllOnExec(), harden(), mountPseudoFilesystems(), blockPrlimit())
	if err == nil {
		err = guest.Send(initMessage{})
	}
	for err == nil {
		err = superviseLauncher(guest, args)
	}
	return errors.Join(err, guest.Send(initMessage{Error: err.Error()}))
}

// blockPrlimit keeps root in a step from changing the step init's resource
// limits. The init's extra capabilities already prevent tracing and
// rescheduling, but prlimit is allowed on any process whose real, effective and
// saved group IDs all match the caller's.
func blockPrlimit() error {
	const nogroup = 65534
	return syscall.Setresgid(0, 0, nogroup)
}

func superviseLauncher(guest *wire.Conn[initMessage, struct{}], args []string) error {
	files, err := receiveFiles()
	if err != nil {
		return fmt.Errorf("receiving a launcher's descriptors: %w", err)
	}
	c := launchCommand(files, args...)
	c.Sys.UseCgroupFD, c.Sys.CgroupFD = true, cgroupFD
	tree, err := startNamespaceTree(c)
	for _, f := range files {
		f.Close()
	}
	if err != nil {
		return err
	}
	err = errors.Join(guest.Send(initMessage{}), guest.Send(initMessage{Status: tree.Status()}))
	<-tree.Done()
	return errors.Join(err, guest.Send(initMessage{}))
}

func receiveFiles() (files []*os.File, err error) {
	const perFile = 4 // bytes
	control := make([]byte, unix.CmsgSpace(launcherFiles*perFile))
	_, size, _, _, err := unix.Recvmsg(guestFD, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
	if err != nil {
		return nil, err
	}
	messages, err := unix.ParseSocketControlMessage(control[:size])
	if err != nil || len(messages) != 1 {
		return nil, errors.Join(err, errors.New("there are none"))
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	for _, fd := range fds {
		files = append(files, os.NewFile(uintptr(fd), "launcher"))
	}
	return files, err
}
