package machine_test

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/skilltest/skilltest/images"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/probes"
	"github.com/skilltest/skilltest/sandbox"
	"github.com/skilltest/skilltest/vm/internal/boot"
	"github.com/skilltest/skilltest/vm/internal/machine"
)

var must = testenv.Must

func bootFiles(tb testing.TB) boot.Files {
	tb.Helper()
	testenv.Sandbox(tb)
	if runtime.GOARCH != "amd64" {
		tb.Skip("these tests know only QEMU's x86 machine")
	}
	testenv.Program(tb, "qemu-system-x86_64")
	if built, _ := images.List(); len(built) == 0 {
		testenv.Missing(tb, "the image is not built; run: skilltest image build")
	}
	files, err := boot.Ensure(tb.Context(), boot.Options{Guest: testenv.Binary(tb)})
	must(tb, err)
	return files
}

// A qemu is an emulated machine with no libvirt, and the driver of just that one.
type qemu struct {
	channel *os.File
	monitor io.Writer
	console string
	cmd     *exec.Cmd
}

func startQEMU(tb testing.TB, files boot.Files, extra ...string) *qemu {
	tb.Helper()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC|syscall.SOCK_NONBLOCK, 0)
	must(tb, err)
	theirs := os.NewFile(uintptr(ends[1]), "channel")
	defer theirs.Close()
	q := &qemu{channel: os.NewFile(uintptr(ends[0]), "channel"), console: filepath.Join(tb.TempDir(), "console")}

	args := append(strings.Fields(`-machine q35,accel=tcg,sata=off,smbus=off -m 1G -nodefaults -display none -no-reboot -monitor stdio
		-global migration.store-global-state=off
		-chardev socket,id=host,fd=3 -device virtio-serial-pci -device virtserialport,chardev=host,name=`+machine.Channel),
		"-serial", "file:"+q.console, "-drive", "if=virtio,format=raw,readonly=on,file="+files.Disk,
		"-kernel", files.Kernel, "-initrd", files.Initramfs, "-append", files.Cmdline)
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute) // ends a test that would hang
	q.cmd = exec.CommandContext(ctx, "qemu-system-x86_64", append(args, extra...)...)
	q.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	q.cmd.ExtraFiles, q.cmd.Stderr = []*os.File{theirs}, tb.Output()
	q.monitor, err = q.cmd.StdinPipe()
	must(tb, err)
	must(tb, q.cmd.Start())
	tb.Cleanup(func() {
		cancel()
		_, _ = q.Close()
		if tb.Failed() {
			tb.Logf("console:\n%s", q.got())
		}
	})
	return q
}

func (q *qemu) got() []byte {
	console, _ := os.ReadFile(q.console)
	return console
}

// save writes the machine's state and ends it. It returns the arguments that restore it.
func (q *qemu) save(tb testing.TB) []string {
	tb.Helper()
	state := filepath.Join(tb.TempDir(), "state")
	_, err := io.WriteString(q.monitor, "stop\nmigrate_set_parameter max-bandwidth 10G\nmigrate \"exec:cat >'"+state+"'\"\nquit\n")
	must(tb, err)
	must(tb, q.cmd.Wait())
	return []string{"-incoming", "exec:cat '" + state + "'"}
}

func (q *qemu) Name() string                                    { return "qemu" }
func (q *qemu) Check(context.Context) (sandbox.Features, error) { return q.Features(), nil }
func (q *qemu) Features() sandbox.Features                      { return sandbox.Sudo }
func (q *qemu) Scope() (probes.Scope, bool)                     { return probes.Scope{}, false }
func (q *qemu) Stream() io.ReadWriteCloser                      { return q.channel }

func (q *qemu) Start(_ context.Context, spec sandbox.Spec) (sandbox.Instance, error) {
	return q, machine.Wake(q.channel, time.Now(), spec.Limits)
}

// Close hangs up, and waits for the machine to power itself off.
func (q *qemu) Close() (sandbox.Death, error) {
	q.channel.Close()
	err := q.cmd.Wait()
	return sandbox.Death{Cause: machine.ExitReason(q.got())}, err
}
