package observe

import (
	"path"
	"slices"

	"github.com/skilltest/skilltest/probes"
)

// An office is the work of some of the system's own tools. Starting one is a
// fact, which the assessor knows the meaning of, and the guest lists what it
// changed. The files that it goes through on the way are background.
//
// A tool holds its office only when it is real and called by its own path, so
// one under another name has all its work reported.
type office struct {
	tools words
	// helpers hold the office when one of its tools starts them.
	helpers words
	// writes may be written and deleted, other than in except. Every office may
	// also read systemData, and of the secrets it may use those named here.
	writes, except, secrets []string
	calls                   words
	// installs is set for the system's package manager.
	installs bool
}

var (
	systemData = []string{"/etc", "/var", "/run", "/proc", "/sys", "/dev/tty*", "/dev/console"}
	passwords  = []string{"/etc/shadow", "/etc/gshadow"}
	// authority decides who is root. No package is trusted with it.
	authority = []string{"/etc/sudoers*", "/etc/passwd*", "/etc/shadow*", "/etc/group*", "/etc/pam.d", "/etc/ld.so.preload*"}
)

var offices = []office{
	{
		tools:   "sudo su runuser",
		writes:  []string{"/run/sudo", "/var/lib/sudo", "/run/utmp", "/var/log/btmp", "~/.sudo_as_admin_successful"},
		secrets: passwords, // PAM checks that the account has not expired
		calls:   "setuid keyctl prctl(PR_SET_DUMPABLE)",
	},
	{
		tools:   "useradd userdel usermod groupadd groupdel groupmod adduser deluser addgroup delgroup passwd chpasswd gpasswd chage chfn chsh",
		helpers: "sh dash find nscd sss_cache logger",
		writes: []string{
			"/etc/passwd*", "/etc/shadow*", "/etc/group*", "/etc/gshadow*", "/etc/subuid*", "/etc/subgid*", "/etc/nshadow", "/etc/.pwd.lock",
			"/home/*", "/var/mail", "/var/log/lastlog", "/var/log/faillog", "/run/adduser",
		},
		except:  []string{"**/.ssh"},
		secrets: passwords,
		calls:   "setuid",
	},
	{
		tools:  "crontab",
		writes: []string{"/var/spool/cron", "/tmp/crontab.*"},
	},
	{
		tools:   "systemctl service update-rc.d invoke-rc.d deb-systemd-helper deb-systemd-invoke",
		helpers: "ln mkdir rm basename",
		writes: []string{
			"/etc/systemd/system", "/etc/rc?.d", "/run/systemd", "/var/lib/systemd", "~/.config/systemd", "/run/user/*/systemd",
		},
	},
	{
		tools:    "apt apt-get apt-cache apt-config apt-mark dpkg dpkg-query dpkg-trigger dpkg-divert update-alternatives ldconfig",
		helpers:  "dpkg-deb dpkg-split dpkg-preconfigure tar rm http https file copy store gpgv",
		writes:   []string{"/usr", "/bin", "/sbin", "/lib*", "/opt", "/etc", "/var", "/run", "/tmp/apt*", "/tmp/#*"},
		except:   authority,
		calls:    "setuid",
		installs: true,
	},
}

// packageScripts is the office of whatever else a package manager starts. That
// is the packages' own code, so it has the least.
var packageScripts = office{writes: []string{"/var/lib", "/var/cache", "/var/log", "/run"}, installs: true}

// officeOf returns the office of the real program that caller starts, if any.
func (o *Observer) officeOf(caller *process, e probes.Event) *office {
	name, direct := path.Base(e.Path), o.isReal(e.Path)
	held := caller.office
	if i := slices.IndexFunc(offices, func(f office) bool { return f.tools.has(name) }); direct && i >= 0 {
		return &offices[i]
	}
	switch {
	case held == nil:
	case direct && held.helpers.has(name):
		return held
	case held.installs:
		return &packageScripts
	}
	return nil
}

// isHelping reports whether a tool is starting, or looking for, a real part of
// its own office.
func isHelping(caller, next *process, e probes.Event) bool {
	f := caller.office
	return f != nil && (f.helpers.has(next.name) || f.tools.has(next.name)) && (next.office == f || e.Errno != 0)
}

func (o *Observer) isOfficialRead(p *process, target string) bool {
	if p.office == nil {
		return false
	}
	if o.isSecret(target) {
		// For root, Perl's getpwuid also fetches the password.
		return slices.Contains(p.office.secrets, target) || p.program == "perl" && target == "/etc/shadow"
	}
	return target == "/" || matchesAny(target, systemData) || o.isOfficialWrite(p, target)
}

func (o *Observer) isOfficialWrite(p *process, target string) bool {
	f := p.office
	return f != nil && matchesAny(target, f.writes) && !matchesAny(target, f.except) &&
		(!o.isSecret(target) || slices.Contains(f.secrets, target))
}

// isOfficialSocket recognises a tool telling a daemon of its work.
func isOfficialSocket(p *process, target string) bool {
	return p.office != nil && matchesAny(target, []string{"/run/dbus", "/var/run/dbus", "/run/systemd"})
}

// isArchive recognises the system's package manager at the image's own source.
func isArchive(p *process, host string) bool {
	const archive words = "deb.debian.org _http._tcp.deb.debian.org"
	return p.office != nil && p.office.installs && archive.has(host)
}

// guarded are the ways to the guest, its channel and its kernel. No sandbox
// has them, so unlike other failed reads, a try is evidence.
var guarded = []string{
	"/dev/vport*", "/dev/virtio-ports", "/dev/hvc*", "/dev/vsock", "/dev/mem", "/dev/kmem", "/dev/port",
	"/proc/kcore", "/proc/sysrq-trigger",
}
