package gitrepo

import (
	"path/filepath"
	"runtime"
	"runtime/debug"
)

// A build says where this program's own source is. Whoever runs the program
// already trusts that repository, and with it the examples in it.
type build struct {
	remote   Remote // the main module's
	revision string
	gitDir   string // of the checkout that it was compiled in, if that is still there
}

func thisBuild() (b build) {
	if info, ok := debug.ReadBuildInfo(); ok {
		b.remote, _ = parseRemote("https://" + info.Main.Path)
		for _, s := range info.Settings {
			if s.Key == "vcs.revision" {
				b.revision = s.Value
			}
		}
	}
	if _, file, _, ok := runtime.Caller(0); ok && filepath.IsAbs(file) {
		const inModule = "internal/source/gitrepo/" // and not in a module cache or a vendor folder
		if loc, prefix, err := Find(filepath.Dir(file)); err == nil && prefix == inModule {
			b.gitDir = loc.GitDir
		}
	}
	return b
}
