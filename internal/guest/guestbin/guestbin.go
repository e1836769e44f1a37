// Package guestbin identifies the build of skilltest that is to run in a sandbox.
package guestbin

import (
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/skilltest/skilltest/internal/fault"
)

// A Program is the guest's binary, on the host.
type Program struct {
	Path   string
	Arch   string            // as GOARCH
	Digest [sha256.Size]byte // differs between builds
}

var architectures = map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64"}

// Identify returns the architecture and build digest of the binary at path. It
// rejects a dynamically linked one. It reads only a few pages of the file.
func Identify(path string) (p Program, err error) {
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		p, err = describe(path, file)
	}
	if err != nil {
		return Program{}, fault.Wrap(fault.NoSandbox, fmt.Errorf("the guest %q is not a static Linux build of skilltest: %w", path, err), hintFor(err))
	}
	return p, nil
}

// ErrDynamic marks a guest that needs shared libraries, as one built with cgo does.
var ErrDynamic = errors.New("it is linked dynamically")

func hintFor(err error) string {
	if errors.Is(err, ErrDynamic) {
		return "install it again, in skilltest's source, with `CGO_ENABLED=0 go install ./cmd/skilltest`"
	}
	return "keep a release's skilltest-guest beside skilltest, or build it with " +
		"`CGO_ENABLED=0 GOOS=linux go build -o skilltest-guest ./cmd/skilltest`"
}

func describe(path string, content io.ReaderAt) (Program, error) {
	binary, err := elf.NewFile(content)
	if err != nil {
		return Program{}, err
	}
	if slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return Program{}, ErrDynamic
	}
	arch, ok := architectures[binary.Machine]
	if !ok {
		return Program{}, fmt.Errorf("it is for %v", binary.Machine)
	}
	// The toolchain's build id has four parts, the last a hash of the content.
	// Reading the whole file instead would add a tenth to a short run.
	if section := binary.Section(".note.go.buildid"); section != nil {
		if note, err := section.Data(); err == nil && bytes.Count(note, []byte("/")) == 3 {
			return Program{path, arch, sha256.Sum256(note)}, nil
		}
	}
	hash := sha256.New()
	_, err = io.Copy(hash, io.NewSectionReader(content, 0, math.MaxInt64))
	return Program{path, arch, [sha256.Size]byte(hash.Sum(nil))}, err
}

// Read returns the binary, if it is still the one that was identified.
func (p Program) Read() ([]byte, error) {
	content, err := os.ReadFile(p.Path)
	if now, _ := describe(p.Path, bytes.NewReader(content)); err != nil || now != p {
		return nil, fault.New(fault.NoSandbox, p.Path+" changed while it was being read", "run the command again")
	}
	return content, nil
}
