package boot

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/guest/guestbin"
	"github.com/skilltest/skilltest/internal/host/cache"
)

const initramfsFile = "initramfs.cpio"

// An initramfs is made again in a moment, and each new build leaves one behind.
var initramfses = store{"vm-initramfs", time.Hour}

func identify(path string) (guestbin.Program, error) {
	guest, err := guestbin.Identify(path)
	if err == nil && guest.Arch != runtime.GOARCH {
		err = fault.New(fault.NoSandbox, fmt.Sprintf("the guest %q is for %s, and the VM for %s", path, guest.Arch, runtime.GOARCH),
			"build one with `CGO_ENABLED=0 GOOS=linux GOARCH="+runtime.GOARCH+" go build ./cmd/skilltest`")
	}
	return guest, err
}

// ensureInitramfs returns the kernel's modules with the guest as init. It is not
// compressed: an emulated processor would take seconds to undo that.
func ensureInitramfs(ctx context.Context, kernel cache.Entry, guest guestbin.Program) (cache.Entry, error) {
	return initramfses.ensure(ctx, key(kernel.Files[modulesFile].Digest, string(guest.Digest[:])), nil, func(dir string) error {
		binary, err := guest.Read()
		if err != nil {
			return err
		}
		modules, err := kernel.Open(modulesFile)
		if err != nil {
			return err
		}
		defer modules.Close()
		var archive cpio
		if archive, err = io.ReadAll(modules); err != nil {
			return err
		}
		archive.add("init", modeFile|0o755, binary)
		archive.add("TRAILER!!!", 0, nil)
		return os.WriteFile(filepath.Join(dir, initramfsFile), archive, 0o600)
	})
}

// A cpio is an archive in the "newc" format, the one that the kernel unpacks.
type cpio []byte

const (
	modeDir  = 0o040000
	modeFile = 0o100000
)

// add appends a file that belongs to root.
func (c *cpio) add(name string, mode int, data []byte) {
	*c = append(*c, "070701"...)
	// Inode, mode, owner, group, links, time, size, two devices, name's size, checksum.
	for _, field := range []int{0, mode, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(name) + 1, 0} {
		*c = fmt.Appendf(*c, "%08x", field)
	}
	for _, part := range [][]byte{[]byte(name + "\x00"), data} {
		*c = append(*c, part...)
		*c = append(*c, make([]byte, -len(*c)&3)...)
	}
}
