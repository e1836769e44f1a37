// Package atomicfile writes files so that a reader finds the old content or the
// new, whatever stops the writer.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

const tempSuffix = ".partial"

// TempFiles returns the temporary files in dir of writes that were interrupted
// or are in progress.
func TempFiles(dir string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(dir), ".*"+tempSuffix) // the pattern is well formed
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// Write atomically replaces the file at path, by renaming a synced temporary
// file. A symbolic link at path is replaced, not followed. A file that
// exists keeps its owner and permissions, and mode is for a new one.
func Write(path string, data []byte, mode fs.FileMode) error {
	temp := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+rand.Text()[:8]+tempSuffix)
	old, err := os.Lstat(path)
	replacing := err == nil && old.Mode().IsRegular()
	if replacing {
		mode = 0o600
	}
	f, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if replacing {
		inherit(f, old)
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Sync(), f.Close()); err == nil {
		err = os.Rename(temp, path)
	}
	if err != nil {
		_ = os.Remove(temp)
	}
	return err
}
