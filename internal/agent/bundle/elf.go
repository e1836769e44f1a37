package bundle

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
)

var errNoFile = errors.New("is not a regular file")

// The dynamic loaders and shared libraries that every sandbox has.
var (
	loaders   = []string{"/lib64/ld-linux-x86-64.so.2", "/lib/ld-linux-aarch64.so.1"}
	libraries = []string{
		"ld-linux-x86-64", "ld-linux-aarch64", "libc", "libm", "libdl", "libpthread", "librt", "libutil", "libresolv",
		"libgcc_s", "libstdc++", "libz",
	}
)

// checkSelfContained returns nil if the file is a Linux executable that needs
// no library which a sandbox lacks. The error is a predicate, such as "is not a
// Linux program", for the caller to put after the file's name. A sandbox always
// has the host's architecture.
func checkSelfContained(path string) error {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return errNoFile
	}
	file, err := elf.Open(path)
	if errors.Is(err, os.ErrPermission) {
		return errors.New("cannot be read")
	} else if err != nil {
		return errors.New("is not a Linux program")
	}
	defer file.Close()
	if file.OSABI != elf.ELFOSABI_NONE && file.OSABI != elf.ELFOSABI_LINUX {
		return errors.New("is not a Linux program")
	}
	if file.Machine != map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}[runtime.GOARCH] {
		return fmt.Errorf("is not built for %s", runtime.GOARCH)
	}
	for _, p := range file.Progs {
		if p.Type != elf.PT_INTERP {
			continue
		}
		text, _ := io.ReadAll(io.LimitReader(p.Open(), 256)) // a short one is unknown
		if loader := string(bytes.TrimRight(text, "\x00")); !slices.Contains(loaders, loader) {
			return fmt.Errorf("needs the loader %q, which a sandbox lacks", loader)
		}
	}
	needed, err := file.ImportedLibraries()
	if err != nil {
		return fmt.Errorf("is damaged: %w", err)
	}
	for _, library := range needed {
		if name, _, _ := strings.Cut(library, ".so"); !slices.Contains(libraries, name) {
			return fmt.Errorf("needs the library %q, which a sandbox may lack", library)
		}
	}
	return nil
}
