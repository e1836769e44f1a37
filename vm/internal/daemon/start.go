//go:build linux

package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/digitalocean/go-libvirt"
	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/vm/internal/detach"
)

// idleExit makes a daemon that we start end by itself, as one that virsh starts does.
const idleExit = "--timeout=120"

// nobody is the user ID that root's daemon has in its user namespace.
const nobody = 65534

// Connect connects to the daemon, and first starts the user's own if need be.
func (e Endpoint) Connect(ctx context.Context) (*Conn, error) {
	conn, err := e.Dial(ctx)
	switch {
	case err == nil || ctx.Err() != nil || answered(err):
		return conn, err
	case e.session != nil:
		return e.start(ctx)
	case errors.Is(err, os.ErrPermission):
		return nil, fault.Wrap(fault.NoSandbox, err, "run `sudo usermod -aG libvirt $USER` and log in again, or unset "+uriVar)
	}
	return nil, fault.Wrap(fault.NoSandbox, err, "start that daemon (`sudo systemctl start libvirtd`), or unset "+uriVar)
}

// start starts a daemon and connects. One that ends at once may have lost to
// another that is just starting or just ending, so it is given a few tries.
func (e Endpoint) start(ctx context.Context) (*Conn, error) {
	program, err := programs()
	if err != nil {
		return nil, err
	}
	argv := []string{program, idleExit}
	if e.Supervisor != "" {
		argv = append([]string{e.Supervisor, supervisorStage}, argv...)
	}
	deadline := time.Now().Add(callTimeout)
	for try := 1; try <= 5 && time.Now().Before(deadline); try++ {
		ended, err := e.session.spawn(argv)
		if err != nil {
			return nil, err
		}
		for until := deadline; time.Now().Before(until); {
			if conn, err := e.Dial(ctx); err == nil || answered(err) {
				return conn, err
			}
			select {
			case <-ctx.Done():
				return nil, context.Cause(ctx)
			case <-ended:
				ended, until = nil, time.Now().Add(time.Duration(try)*200*time.Millisecond)
			case <-time.After(10 * time.Millisecond):
			}
		}
	}
	return nil, fault.New(fault.NoSandbox, program+" did not start", "see "+e.session.log)
}

// privateConfig spares a second daemon for QEMU's log, and dumps of gigabytes.
const privateConfig = "stdio_handler = \"file\"\nmax_core = 0\n"

func (h *sessionDirs) spawn(argv []string) (ended <-chan struct{}, err error) {
	if h.private {
		dir := filepath.Join(h.config, "libvirt")
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, "qemu.conf"), []byte(privateConfig), 0o600)); err != nil {
			return nil, err
		}
	}
	log, err := os.Create(h.log)
	if err != nil {
		return nil, err
	}
	defer log.Close()

	cmd := detach.Command(argv[0], argv[1:]...)
	cmd.Stderr = log
	// The daemon outlives this run, so it gets none of the run's secrets.
	cmd.Env = []string{"XDG_RUNTIME_DIR=" + h.runtime, "XDG_CONFIG_HOME=" + h.config, "XDG_CACHE_HOME=" + h.cache}
	for _, name := range []string{"PATH", "HOME", "USER", "LOGNAME", "LANG"} {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	unprivileged(cmd.SysProcAttr)
	if ended, err = detach.Start(cmd); err != nil {
		return nil, fault.Wrap(fault.NoSandbox, fmt.Errorf("cannot start libvirt: %w", err), "check that libvirt is installed properly")
	}
	return ended, nil
}

// unprivileged reports whether the caller is root, and if so sets attr to run
// the process as nobody in a new user namespace. libvirt run as root would act
// as the system daemon. This way it is a session daemon, whose QEMU can read
// root's cache and has no capabilities.
func unprivileged(attr *syscall.SysProcAttr) bool {
	if os.Geteuid() != 0 {
		return false
	}
	attr.Cloneflags = unix.CLONE_NEWUSER
	attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: nobody, HostID: 0, Size: 1}}
	attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: nobody, HostID: os.Getegid(), Size: 1}}
	return true
}

// answered reports whether a daemon is there, though it refused or kept silent.
func answered(err error) bool {
	_, refused := errors.AsType[libvirt.Error](err)
	return refused || errors.Is(err, errNoAnswer)
}

func writable(dir string) bool {
	return filepath.IsAbs(dir) && unix.Access(dir, unix.W_OK|unix.X_OK) == nil
}
