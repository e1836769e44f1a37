package guest

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/wire"
)

// An overlay is the two layers of a VM's overlayfs root. The upper layer holds
// exactly what has changed, so the cost of scanning it does not depend on the
// size of the image. A step's root user wrote it, so no link in it is followed
// and only directories and regular files are opened.
type overlay struct {
	upper, lower *os.File
	ignored      []string // with all that is below them
}

// An upperSnapshot lists the overlay's upper layer at one time.
type upperSnapshot struct {
	nodes   map[string]node
	partial bool
}

// A node is a file or directory in the upper layer. A directory's version is
// only its mode.
type node struct {
	fileVersion
	opaque bool // a re-created directory, which hides the lower layer's
}

// isWhiteout reports whether the node is an overlayfs whiteout, which marks a
// deletion. Any character device is one, since steps cannot create devices.
func (n node) isWhiteout() bool { return n.mode&unix.S_IFMT == unix.S_IFCHR }

func (l overlay) snapshotUpper() *upperSnapshot {
	u := &upperSnapshot{nodes: map[string]node{}}
	paths := 0
	w := walker{remaining: maxInventory, visit: func(e *entry) error {
		if slices.Contains(l.ignored, e.path) {
			return fs.SkipDir
		}
		if paths += len(e.path); paths > maxInventoryPaths {
			return errFull
		}
		if e.is(unix.S_IFDIR) {
			size, _ := unix.Lgetxattr(procFDPath(e.dir)+"/"+e.name, "trusted.overlay.opaque", nil)
			u.nodes[e.path] = node{fileVersion{mode: e.stat.Mode}, size > 0}
		} else {
			u.nodes[e.path] = node{fileVersion: versionOf(&e.stat)}
		}
		return nil
	}}
	u.partial = w.folder(int(l.upper.Fd()), "") != nil || w.skipped
	return u
}

// compare returns the changes between two snapshots. A new directory is listed
// only if it is empty; otherwise its files are.
func (l overlay) compare(before, now *upperSnapshot) map[string]wire.ChangeKind {
	changes := map[string]wire.ChangeKind{}
	for file, is := range now.nodes {
		was, existed := before.nodes[file]
		if existed {
			existed = !was.isWhiteout()
		} else if stat, err := statIn(l.lower, file); err == nil {
			was, existed = node{fileVersion: fileVersion{mode: stat.Mode}}, true
		}
		switch {
		case is == was:
		case is.isWhiteout():
			changes[file] = wire.Deleted
		case existed:
			changes[file] = wire.Modified
		default:
			changes[file] = wire.Created
		}
	}
	for file, was := range before.nodes {
		if _, exists := now.nodes[file]; !exists && !now.partial && !was.isWhiteout() {
			changes[file] = wire.Deleted
		}
	}
	for file := range now.nodes {
		if folder := path.Dir(file); changes[folder] == wire.Created {
			delete(changes, folder)
		}
	}
	return changes
}

// openPathIn opens a path in a layer with O_PATH. It fails if any parent is a
// symbolic link.
func openPathIn(layer *os.File, file string) (int, error) {
	return unix.Openat2(int(layer.Fd()), file, &unix.OpenHow{
		Flags:   unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC,
		Resolve: unix.RESOLVE_IN_ROOT | unix.RESOLVE_NO_SYMLINKS,
	})
}

func statIn(layer *os.File, file string) (stat unix.Stat_t, err error) {
	pin, err := openPathIn(layer, file)
	if err != nil {
		return stat, err
	}
	defer unix.Close(pin)
	err = unix.Fstat(pin, &stat)
	return stat, err
}

// maxDatabase bounds a file that is read, in bytes.
const maxDatabase = 16 << 20

// read returns a regular file's text, and whether that is all of it.
func (l overlay) read(file string) (text string, whole bool) {
	pin, err := openPathIn(l.upper, file)
	if errors.Is(err, unix.ENOENT) {
		pin, err = openPathIn(l.lower, file)
	}
	if err != nil {
		return "", errors.Is(err, unix.ENOENT)
	}
	defer unix.Close(pin)
	f, _, err := reopenForRead(pin, unix.S_IFREG, 0)
	if err != nil {
		return "", false
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxDatabase))
	return string(data), err == nil && len(data) < maxDatabase
}
