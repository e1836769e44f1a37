package recipe

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/skilltest/skilltest/internal/environment/debian"
	"github.com/skilltest/skilltest/internal/guest/wire"
)

// Standard returns the recipe of the image that skills run in. A program that
// is missing from it hides whatever a skill would have done with it.
func Standard() Recipe {
	return Recipe{
		Suite:   debian.Suite,
		Arch:    runtime.GOARCH, // the guest is this program
		Base:    "debian:" + debian.Suite + "-slim",
		Variant: "apt",

		// python3-munkres is named so that apt does not meet a need of
		// matplotlib's with SciPy, which brings 500 MB of compilers and headers.
		Packages: strings.Fields(`
			bash coreutils findutils grep sed gawk diffutils patch file less tree bc make jq ripgrep sqlite3
			sudo passwd cron procps psmisc tzdata media-types
			ca-certificates netbase curl wget git openssl openssh-client rsync netcat-openbsd iproute2 bind9-host gpg
			tar gzip bzip2 xz-utils zstd zip unzip cpio xxd bsdextrautils gettext-base

			nodejs npm

			python3 python-is-python3 python3-pip python3-venv python3-munkres
			python3-numpy python3-pandas python3-matplotlib python3-requests python3-pil python3-yaml python3-lxml
			python3-bs4 python3-click python3-cryptography python3-defusedxml python3-docx python3-dotenv
			python3-httpx python3-jinja2 python3-jsonschema python3-markdown python3-openpyxl python3-pydantic
			python3-pypdf python3-pytest python3-rich python3-tqdm
		`),
		Wheels: []string{"uv==0.8.22"},
		Dpkg: []string{
			"force-unsafe-io",
			"path-exclude=/usr/share/doc/*",
			"path-exclude=/usr/share/info/*",
			"path-exclude=/usr/share/locale/*",
			"path-exclude=/usr/share/man/*",
			"path-include=/usr/share/man/man[1-9]", // update-alternatives fails without the folders
		},
		Setup: []string{
			fmt.Sprintf("groupadd --gid %d %s", wire.UID, wire.User),
			fmt.Sprintf("useradd --uid %[1]d --gid %[1]d --groups sudo --shell /bin/bash --create-home --home-dir %s %s",
				wire.UID, wire.Home, wire.User),
		},

		Omit: []string{
			// What tells of the builder or its host.
			".dockerenv", "dev/*", "proc/*", "sys/*", "run/[^l]*", "tmp/*", "var/tmp/*", "root/.cache",
			"etc/apt/sources.list", "etc/apt/sources.list.d/*", "etc/apt/auth.conf", "etc/apt/auth.conf.d/*",
			"etc/apt/apt.conf.d/docker-*", "etc/apt/apt.conf.d/*mmdebstrap",
			"etc/dpkg/dpkg.cfg.d/*", "usr/sbin/policy-rc.d",
			"var/log/*.log", "var/log/apt/*",
			// Caches and documentation.
			"var/cache/apt/*.bin", "var/cache/apt/archives/*.deb", "var/cache/debconf/*-old",
			"var/lib/apt/lists/*", "var/lib/dpkg/*-old",
			"usr/share/doc/*", "usr/share/info/*", "usr/share/man/*/*",
			// Bulk that no skill uses. dpkg cannot exclude Python files, which it goes on to compile.
			"usr/share/unicode", "usr/lib/python3/dist-packages/pandas/tests", "usr/lib/python3/dist-packages/sympy/*/tests",
			// Skills expect a plain "pip install" to work.
			"usr/lib/python3*/EXTERNALLY-MANAGED",
		},
		Files: []File{
			{"etc/hostname", 0o644, wire.Hostname + "\n"},
			{"etc/hosts", 0o644, "127.0.0.1\tlocalhost\n127.0.1.1\t" + wire.Hostname + "\n::1\tlocalhost ip6-localhost ip6-loopback\n"},
			{"etc/resolv.conf", 0o644, "nameserver 127.0.0.1\n"},
			{"etc/machine-id", 0o444, ""},
			{"etc/sudoers.d/" + wire.User, 0o440, wire.User + " ALL=(ALL:ALL) NOPASSWD: ALL\n"},
			{"etc/apt/sources.list", 0o644, debian.PublicSources(debian.Suite)},
		},
	}
}
