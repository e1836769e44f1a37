package vm

import (
	"bufio"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/host/cache"
	"github.com/skilltest/skilltest/vm/internal/daemon"
)

const kvmFailed = "a machine did not boot under KVM"

// whyNoKVM returns why the VM has to be emulated, or "" if KVM can be tried.
func whyNoKVM(endpoint daemon.Endpoint) string {
	// Some hosts have the device without the hardware, and a guest then hangs.
	flags := strings.Fields(processorFlags())
	if runtime.GOARCH == "amd64" && !slices.Contains(flags, "vmx") && !slices.Contains(flags, "svm") {
		return "the processor does not offer virtualisation"
	}
	device, err := os.OpenFile("/dev/kvm", os.O_RDWR, 0)
	switch {
	case err == nil:
		device.Close()
	case !errors.Is(err, fs.ErrPermission):
		return "/dev/kvm is missing"
	case !endpoint.System: // whose QEMU has rights of its own
		return "you may not use /dev/kvm (`sudo usermod -aG kvm $USER`, then log in again)"
	}
	if noted, err := os.ReadFile(kvmFailureFile()); err == nil && bytes.Equal(noted, hostBootID()) {
		return kvmFailed
	}
	return ""
}

// noteKVMFailure records that KVM does not work, so that later runs skip it
// until the host reboots.
func noteKVMFailure() { _ = os.WriteFile(kvmFailureFile(), hostBootID(), 0o600) }

func kvmFailureFile() string {
	dir, err := cache.Dir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "kvm-failed")
}

func hostBootID() []byte {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return id
}

// processorFlags returns the line that lists what the host's processor can do.
func processorFlags() string {
	info, err := os.Open("/proc/cpuinfo")
	if err != nil {
		return ""
	}
	defer info.Close()
	for lines := bufio.NewScanner(info); lines.Scan(); {
		if line := lines.Text(); strings.HasPrefix(line, "flags") || strings.HasPrefix(line, "Features") {
			return line
		}
	}
	return ""
}
