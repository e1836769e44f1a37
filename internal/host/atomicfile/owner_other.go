//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

// inherit does nothing here, where a new file takes its access from its folder.
func inherit(*os.File, fs.FileInfo) {}
