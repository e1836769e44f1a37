//go:build linux

package daemon

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/skilltest/skilltest/internal/fault"
)

// scratchPath returns the first suitable place for the scratch folder.
func scratchPath(system bool) string {
	name := fmt.Sprint("skilltest-vm-", os.Geteuid())
	places, last := []string{os.Getenv("XDG_RUNTIME_DIR"), os.Getenv("TMPDIR")}, "/tmp"
	if system { // it will hold a copy of the disk, which should not lie in memory
		name, places, last = name+"-shared", places[1:], "/var/tmp"
	}
	for _, place := range places {
		if dir := filepath.Join(place, name); writable(place) && trusted(place) && len(dir) <= maxDirLen && (!system || worldSearchable(place)) {
			return dir
		}
	}
	return filepath.Join(last, name)
}

// trusted is false for another user's folder, such as one that sudo has passed on.
func trusted(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && (owner(info) == 0 || owner(info) == os.Geteuid())
}

func owner(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

// worldSearchable reports whether every user can reach what lies in dir.
func worldSearchable(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.Mode()&0o001 != 0 && (dir == "/" || worldSearchable(filepath.Dir(dir)))
}

// MakeScratch creates e.Scratch if it is not there.
func (e Endpoint) MakeScratch() error {
	if err := os.Mkdir(e.Scratch, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return badScratch(err)
	}
	if err := e.checkScratch(); err != nil || !e.System {
		return err
	}
	return os.Chmod(e.Scratch, 0o711)
}

// checkScratch refuses a folder that another user has made, or could change.
func (e Endpoint) checkScratch() error {
	info, err := os.Lstat(e.Scratch)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return badScratch(err)
	case !info.IsDir() || info.Mode()&0o022 != 0 || owner(info) != os.Geteuid():
		return badScratch(fmt.Errorf("%s is not a folder that only you can change", e.Scratch))
	}
	return nil
}

func badScratch(err error) error {
	return fault.Wrap(fault.NoSandbox, fmt.Errorf("no place for the VM's sockets: %w", err),
		"set TMPDIR to a short path of a folder that you can write")
}
