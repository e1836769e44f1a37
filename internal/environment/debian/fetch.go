package debian

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// CanFetch returns what the host lacks for Fetch, or nil.
func CanFetch() error {
	for _, program := range []string{"apt-get", "apt-cache", "dpkg-deb"} {
		if _, err := exec.LookPath(program); err != nil {
			return errors.New(program + " is not installed")
		}
	}
	if _, err := os.Stat(Keyring); err != nil {
		return errors.New("debian-archive-keyring is not installed")
	}
	return nil
}

// fetchConfig gives apt a root of its own, so that it needs no privilege, runs
// none of the host's hooks and knows only the given sources.
const fetchConfig = `
Dir "%s";
Dir::State::status "/dev/null";
APT::Architecture "%[2]s";
APT::Architectures "%[2]s";
APT::Sandbox::User "root";
APT::Update::Error-Mode "any";
Acquire::Languages "none";
`

// Fetch writes, as a tar archive, the files of the package that a metapackage
// stands for. apt checks it against the archive's signature. Nothing of it is
// installed or run. Fetch works in the folder scratch, which it makes and removes.
func (a Apt) Fetch(ctx context.Context, scratch, arch, metapackage string, archive io.Writer) error {
	defer os.RemoveAll(scratch)
	for _, dir := range []string{"etc/apt/apt.conf.d", "etc/apt/preferences.d", "var/lib/apt/lists/partial", "var/cache/apt/archives/partial"} {
		if err := os.MkdirAll(filepath.Join(scratch, dir), 0o700); err != nil {
			return err
		}
	}
	config := filepath.Join(scratch, "apt.conf")
	if err := errors.Join(
		os.WriteFile(config, []byte(a.Config+fmt.Sprintf(fetchConfig, scratch, arch)), 0o600),
		os.WriteFile(filepath.Join(scratch, "etc/apt/sources.list"), []byte(a.Sources), 0o600),
	); err != nil {
		return err
	}
	run := func(stdout io.Writer, argv ...string) error {
		var stderr bytes.Buffer
		cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
		cmd.Dir, cmd.Stdout, cmd.Stderr = scratch, stdout, &stderr
		cmd.Env = append(os.Environ(), "APT_CONFIG="+config, "LC_ALL=C")
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("%s: %w: %s", argv[0], err, WithoutPasswords(strings.TrimSpace(stderr.String())))
		}
		return nil
	}

	if err := run(nil, "apt-get", "update"); err != nil {
		return err
	}
	var depends strings.Builder
	if err := run(&depends, "apt-cache", "depends", "--important", metapackage); err != nil {
		return err
	}
	var name string
	if _, err := fmt.Sscanf(depends.String(), metapackage+"\n Depends: %s", &name); err != nil {
		return fmt.Errorf("%s stands for no package: %w", metapackage, err)
	}
	if err := run(nil, "apt-get", "download", name); err != nil {
		return err
	}
	children, err := os.ReadDir(scratch)
	for _, child := range children {
		if strings.HasSuffix(child.Name(), ".deb") {
			return run(archive, "dpkg-deb", "--fsys-tarfile", child.Name())
		}
	}
	return errors.Join(fmt.Errorf("apt-get did not download %s", name), err)
}
