package docker

import (
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/skilltest/skilltest/internal/fault"
)

// A program is the guest's binary, on the host.
type program struct {
	path   string
	arch   string // as GOARCH
	digest [sha256.Size]byte
}

var architectures = map[elf.Machine]string{elf.EM_X86_64: "amd64", elf.EM_AARCH64: "arm64"}

func identify(path string) (program, error) {
	unusable := func(why error) (program, error) {
		return program{}, fault.Wrap(fault.NoSandbox, fmt.Errorf("the guest %q is not a static Linux build of skilltest: %w", path, why),
			"build one with `CGO_ENABLED=0 GOOS=linux go build ./cmd/skilltest`")
	}
	file, err := os.Open(path)
	if err != nil {
		return unusable(err)
	}
	defer file.Close()
	binary, err := elf.NewFile(file)
	if err != nil {
		return unusable(err)
	}
	if slices.ContainsFunc(binary.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return unusable(errors.New("it is linked dynamically"))
	}
	arch, ok := architectures[binary.Machine]
	if !ok {
		return unusable(fmt.Errorf("it is for %v", binary.Machine))
	}
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return unusable(err)
	}
	return program{path: path, arch: arch, digest: [sha256.Size]byte(hash.Sum(nil))}, nil
}

// fits refuses emulation, under which neither seccomp nor ptrace works.
func (p program) fits(engineArch string) error {
	if p.arch == engineArch {
		return nil
	}
	return fault.New(fault.NoSandbox, fmt.Sprintf("the guest is built for %s, and the Docker engine runs on %s", p.arch, engineArch),
		"use an engine on "+p.arch+", or a build of skilltest for "+engineArch)
}
