//go:build linux

package view

import (
	"bytes"
	"debug/elf"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An installation has its prefix hard-coded in a few files. The functions in
// this file make patched copies of those, so that it works under another
// prefix.

// maxScript bounds the entry points that are copied, which are a few lines long.
const maxScript = 16 << 10

// relocatedPath returns the sandbox's path for a path of the host.
func relocatedPath(path string, installs []install) string {
	for _, in := range installs {
		if within(path, in.source) {
			return in.target + strings.TrimPrefix(path, in.source)
		}
	}
	return path
}

// rewritePrefix returns a patched copy of a link or script in bin, if it refers
// to an installation's prefix.
func rewritePrefix(in install, name string, all []install) (File, bool) {
	source := filepath.Join(in.source, name)
	f := File{Path: filepath.Join(in.target, name), Executable: true}
	info, err := os.Lstat(source)
	switch {
	case err != nil:
		return f, false
	case info.Mode()&fs.ModeSymlink != 0:
		link, _ := os.Readlink(source)
		f.Link = relocatedPath(resolve(source), all)
		return f, filepath.IsAbs(link)
	case !info.Mode().IsRegular() || info.Size() > maxScript || in.source == in.target:
		return f, false
	}
	script, err := os.ReadFile(source)
	if err != nil || bytes.IndexByte(script, 0) >= 0 {
		return f, false
	}
	f.Data = bytes.ReplaceAll(script, []byte(in.source), []byte(in.target))
	return f, !bytes.Equal(f.Data, script)
}

// venvFiles returns the files that tie a virtual environment to python, which is a
// path in the sandbox. Links cover its interpreters, since those may be copies.
func venvFiles(venv install, python string) []File {
	config := filepath.Join(venv.source, "pyvenv.cfg")
	text := "home = " + filepath.Dir(python) + "\n"
	for _, key := range []string{"include-system-site-packages", "version", "version_info"} {
		if value := setting(config, key); value != "" {
			text += key + " = " + value + "\n"
		}
	}
	files := []File{{Path: filepath.Join(venv.target, "pyvenv.cfg"), Data: []byte(text)}}
	for _, name := range matches(venv.source, []string{"bin/python", "bin/python3", "bin/python3.*[0-9t]"}) {
		files = append(files, File{Path: filepath.Join(venv.target, name), Link: python})
	}
	return files
}

// patchRunPath returns a copy of the program with its RUNPATH or RPATH
// rewritten for the new prefix, if it needs one. It reports false if the
// program cannot work in the sandbox: it is a script, or its loader is not the
// system's, as with Nix and Homebrew.
func patchRunPath(program string, in install) ([]File, bool) {
	exe, err := elf.Open(program)
	if err != nil {
		return nil, false
	}
	defer exe.Close()
	for _, p := range exe.Progs {
		if p.Type == elf.PT_INTERP {
			if loader, _ := io.ReadAll(p.Open()); !System(string(loader)) {
				return nil, false
			}
		}
	}
	if in.source == in.target {
		return nil, true
	}
	needed, _ := exe.ImportedLibraries()
	if !slices.ContainsFunc(needed, func(lib string) bool { return exists(filepath.Join(in.source, "lib", lib)) }) {
		return nil, true
	}

	runPath, _ := exe.DynString(elf.DT_RUNPATH)
	rPath, _ := exe.DynString(elf.DT_RPATH)
	for _, old := range append(runPath, rPath...) {
		dirs := filepath.SplitList(old)
		for i, dir := range dirs {
			dirs[i] = relocatedPath(resolve(dir), []install{in})
		}
		now := strings.Join(dirs, ":")
		if now == old {
			continue
		}
		data, err := os.ReadFile(program)
		if err != nil || len(now) > len(old) {
			return nil, false
		}
		now += strings.Repeat("\x00", len(old)-len(now))
		data = bytes.ReplaceAll(data, []byte(old+"\x00"), []byte(now+"\x00"))
		return []File{{Path: relocatedPath(program, []install{in}), Data: data, Executable: true}}, true
	}
	return nil, true
}
