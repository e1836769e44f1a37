//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

// inherit gives f the owner, group and permissions of the file that it replaces.
// If it cannot have that group, its own group gets no access.
func inherit(f *os.File, old fs.FileInfo) {
	mode := old.Mode().Perm()
	if stat, ok := old.Sys().(*syscall.Stat_t); ok && f.Chown(int(stat.Uid), int(stat.Gid)) != nil && f.Chown(-1, int(stat.Gid)) != nil {
		mode &^= 0o070
	}
	_ = f.Chmod(mode) // some file systems have no modes; f was made private
}
