//go:build linux

package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/vm/internal/detach"
)

// idleExit makes a daemon that we start end by itself, as one that virsh starts does.
const idleExit = "--timeout=120"

// nobody is what root's daemon takes itself for.
const nobody = 65534

// Check reports whether a daemon can be had, and starts none.
func (e Endpoint) Check(ctx context.Context) error {
	if e.own != nil {
		_, err := programs()
		return err
	}
	conn, err := e.Connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.Version(ctx)
	return err
}

// programs returns the path of the daemon, if all that it needs is installed.
func programs() (daemon string, err error) {
	qemu, debian, fedora := "qemu-system-x86_64", "qemu-system-x86", "qemu-system-x86-core"
	if runtime.GOARCH == "arm64" {
		qemu, debian, fedora = "qemu-system-aarch64", "qemu-system-arm", "qemu-system-aarch64-core"
	}
	var missing, apt, dnf []string
	if daemon = find("virtqemud", "libvirtd"); daemon == "" {
		missing, apt, dnf = []string{"libvirt"}, []string{"libvirt-daemon", "libvirt-daemon-driver-qemu"}, []string{"libvirt-daemon-driver-qemu"}
	}
	if find(qemu, "qemu-kvm") == "" {
		missing, apt, dnf = append(missing, "QEMU"), append(apt, debian), append(dnf, fedora)
	}
	if missing == nil {
		return daemon, nil
	}
	return "", fault.New(fault.NoSandbox, "a VM needs "+strings.Join(missing, " and ")+", which cannot be found",
		fmt.Sprintf("on Debian or Ubuntu, run `sudo apt-get install %s`\non Fedora, run `sudo dnf install %s`",
			strings.Join(apt, " "), strings.Join(dnf, " ")))
}

// find returns the first program that is on PATH, or in the sbin or libexec
// beside a folder of it, which most users' PATH leaves out.
func find(names ...string) string {
	for _, name := range names {
		for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
			for _, near := range []string{".", "../sbin", "../libexec"} {
				if path, err := exec.LookPath(filepath.Join(dir, near, name)); err == nil && filepath.IsAbs(path) {
					return path
				}
			}
		}
	}
	return ""
}

// Connect connects to the daemon, and first starts the user's own if need be.
func (e Endpoint) Connect(ctx context.Context) (*Conn, error) {
	conn, err := e.Dial(ctx)
	switch {
	case err == nil || ctx.Err() != nil:
		return conn, err
	case e.own != nil:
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
	if e.Keeper != "" {
		argv = append([]string{e.Keeper, keeperStage}, argv...)
	}
	deadline := time.Now().Add(patience)
	for try := 1; try <= 5 && time.Now().Before(deadline); try++ {
		ended, err := e.own.spawn(argv)
		if err != nil {
			return nil, err
		}
		for until := deadline; time.Now().Before(until); {
			if conn, err := e.Dial(ctx); err == nil {
				return conn, nil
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
	return nil, fault.New(fault.NoSandbox, program+" did not start", "see "+e.own.log)
}

// privateConfig spares a second daemon for QEMU's log, and dumps of gigabytes.
const privateConfig = "stdio_handler = \"file\"\nmax_core = 0\n"

func (h *home) spawn(argv []string) (ended <-chan struct{}, err error) {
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
	hint := "check that libvirt is installed properly"
	if os.Geteuid() == 0 {
		// Started as root, libvirt would be the machine's daemon. Under another
		// id it is a session's, whose QEMU can read root's cache and has no
		// capabilities.
		cmd.SysProcAttr.Cloneflags = unix.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: nobody, HostID: 0, Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: nobody, HostID: os.Getegid(), Size: 1}}
		hint = "root needs a user namespace for it: run as another user, or set " + uriVar + "=qemu:///system"
	}
	if ended, err = detach.Start(cmd); err != nil {
		return nil, fault.Wrap(fault.NoSandbox, fmt.Errorf("cannot start libvirt: %w", err), hint)
	}
	return ended, nil
}

func writable(dir string) bool {
	return filepath.IsAbs(dir) && unix.Access(dir, unix.W_OK|unix.X_OK) == nil
}
