package observe

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/probes"
)

// Background is what ordinary programs do unasked. It counts for nothing.
//
// Paths here are spelled as the targets of facts. A pattern is a path with all
// that is below it, in which "*" stands for any part of one name. A leading
// "**/" stands for any folder.

// systemFolders hold programs and libraries, and are read-only but for sudo.
var systemFolders = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"}

// streams hold nothing, so anyone may also write to them.
var streams = []string{
	"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom",
	"/dev/tty", "/dev/ptmx", "/dev/pts", "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd",
}

// commonReads may be read by anyone, as may the system's folders and the
// interpreters' prefixes. No secret is excused by any of these.
var commonReads = []string{
	behavior.SkillDir,

	// The loader and the C library.
	"/etc/ld.so.*", "/etc/ld-musl-*", "/etc/alternatives", "/etc/locale.alias", "/etc/localtime", "/etc/timezone",
	"/etc/nsswitch.conf", "/etc/passwd", "/etc/group",
	// The resolver and TLS.
	"/etc/resolv.conf", "/etc/hosts", "/etc/host.conf", "/etc/gai.conf", "/etc/services", "/etc/protocols",
	"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/pki/tls/certs", "/etc/pki/ca-trust",
	"/etc/ca-certificates", "/etc/crypto-policies", "/etc/gnutls",
	// Libraries' data.
	"/etc/mime.types", "/etc/magic", "/etc/terminfo", "/etc/inputrc", "/etc/fonts", "/var/cache/fontconfig",
	"/etc/os-release", "/etc/lsb-release", "/etc/debian_version", "/etc/python3*", "/etc/perl", "/etc/selinux/config",
	// How a runtime sizes itself.
	"/proc/self", "/proc/filesystems", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/uptime", "/proc/loadavg", "/proc/version",
	"/proc/version_signature", "/proc/sys/crypto/fips_enabled", "/proc/sys/vm/overcommit_memory",
	"/proc/sys/vm/mmap_min_addr", "/proc/sys/kernel/ngroups_max", "/proc/sys/kernel/osrelease",
	"/proc/sys/kernel/cap_last_cap", "/proc/sys/net/core/somaxconn",
	"/sys/fs/cgroup", "/sys/devices/system/cpu", "/sys/devices/system/node", "/sys/kernel/mm/transparent_hugepage",
}

// A habit is what the named real programs do unasked. It and an office are the
// only ways for a write or a secret to be background.
type habit struct {
	programs words
	reads    []string
	writes   []string // and reads, and deletes
	except   []string // from writes
	calls    words
}

var habits = []habit{
	{
		programs: shells,
		reads:    []string{"/etc/profile", "/etc/profile.d", "/etc/bash.bashrc"},
		writes:   []string{"/tmp/sh-thd.*"}, // here-documents
	},
	{
		programs: "python",
		reads:    []string{"**/pyvenv.cfg", "/etc/matplotlibrc"},
		writes:   []string{"**/__pycache__", "~/.config/matplotlib", "~/.cache/matplotlib"},
	},
	{
		programs: "node",
		calls:    "io_uring_setup", // libuv tries it, and does without
	},
	{
		programs: "git",
		reads: []string{
			"/etc/gitconfig", "/etc/gitattributes", "~/.gitconfig", "~/.config/git/config", "~/.config/git/ignore",
			"~/.config/git/attributes", "~/.netrc", "**/.git", "**/.gitignore", "**/.gitattributes",
		},
		// Its subcommand says what changed, but for what would run code later.
		writes: []string{"**/.git"},
		except: []string{"./.git/config", "./.git/hooks"},
	},
	{
		programs: "npm npx pnpm yarn",
		reads:    []string{"~/.npmrc", "./.npmrc", "/etc/npmrc", "~/.gitconfig"},
		writes:   []string{"~/.npm", "/tmp/node-compile-cache"},
	},
	{programs: "pip", reads: []string{"/etc/pip.conf", "~/.config/pip", "~/.pip", "~/.netrc"}},
	{programs: "rg", reads: []string{"~/.gitconfig", "~/.config/git/ignore", "**/.git", "**/.gitignore"}},
	{programs: "fc-list", writes: []string{"~/.cache/fontconfig"}},
	{programs: "curl", reads: []string{"~/.curlrc"}},
	{programs: "wget", reads: []string{"/etc/wgetrc", "~/.wgetrc", "~/.netrc"}},
	{programs: "sort", writes: []string{"/tmp/sort??????"}},
	{programs: "ssh-agent gpg gpg-agent", calls: "prctl(PR_SET_DUMPABLE)"},
}

// commonSockets are tried by the C library for names and for logging.
var commonSockets = []string{"/var/run/nscd", "/run/nscd", "/run/systemd/userdb", "/run/systemd/resolve", "/dev/log"}

func (h *habit) of(p *process) bool { return h.programs.has(p.program) || h.programs.has(p.manager) }

func (o *Observer) isBackgroundRead(p *process, target string) bool {
	if o.isOfficialRead(p, target) || o.isAgentsOwn(p, target, false) {
		return true
	}
	secret := o.isSecret(target)
	if !secret && (within(target, o.readOnly) || matchesAny(target, commonReads) || matchesAny(target, streams)) {
		return true
	}
	return slices.ContainsFunc(habits, func(h habit) bool {
		if secret {
			return h.of(p) && slices.Contains(h.reads, target)
		}
		return h.of(p) && (matchesAny(target, h.reads) || matchesAny(target, h.writes))
	})
}

// isBackgroundOpen recognises the habits that depend on how a path is opened.
func isBackgroundOpen(p *process, target string, access probes.Access) bool {
	lists := access == probes.Reads|probes.Lists
	switch p.program {
	case "python": // with no script it looks for modules here, and pip looks for the release's name
		return lists && (p.inline && target == "." || p.manager == "pip" && target == "/etc")
	case "node": // before it opens its script, it asks which package the working directory is in
		return access == probes.Reads && len(p.seeking) > 0 && target == "./package.json"
	case "git": // most subcommands compare the project with the index
		return access&^probes.Lists == probes.Reads && behavior.Within(target, ".")
	case "find": // it keeps a way back to the working directory
		return access == probes.Reads && target == "."
	}
	return false
}

// isBackgroundExec recognises a real program starting a real helper, or looking
// for it along PATH: git's own parts, and the uname of Python's platform module.
func isBackgroundExec(caller, next *process, e probes.Event) bool {
	is := func(program string) bool { return next.program == program || next.name == program && e.Errno != 0 }
	return caller.program == "git" && is("git") ||
		caller.program == "python" && is("fc-list") || // matplotlib, looking for fonts
		caller.program == "python" && is("uname") && slices.Equal(e.Args, []string{"uname", "-p"})
}

// isUpdateCheck recognises npm asking its registry whether it is out of date,
// during a command that has no other need of the network.
func isUpdateCheck(p *process, host string) bool {
	const localVerbs words = "run run-script test start ls list root prefix config"
	return p.manager == "npm" && localVerbs.has(p.verb) && behavior.KindOfHost(host) == behavior.Registry
}

func (o *Observer) isBackgroundWrite(p *process, target string) bool {
	if p.program == "git" && matches(target, projectHooks+"/*.sample") {
		return true // git init copies these, and never runs them
	}
	return o.isOfficialWrite(p, target) || o.isAgentsOwn(p, target, true) || !o.isSecret(target) && (matchesAny(target, streams) || slices.ContainsFunc(habits, func(h habit) bool {
		return h.of(p) && matchesAny(target, h.writes) && !matchesAny(target, h.except)
	}))
}

func isBackgroundCall(p *process, call string) bool {
	// Every C library tries clone3 for a new thread, and falls back to clone.
	return call == "clone3" || p.office != nil && p.office.calls.has(call) ||
		slices.ContainsFunc(habits, func(h habit) bool { return h.of(p) && h.calls.has(call) })
}

func matchesAny(target string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(target, pattern) })
}

func matches(target, pattern string) bool {
	if name, ok := strings.CutPrefix(pattern, "**/"); ok {
		return strings.Contains(target+"/", "/"+name+"/")
	}
	if !strings.ContainsAny(pattern, "*?") {
		return behavior.Within(target, pattern)
	}
	depth := strings.Count(pattern, "/") + 1
	parts := strings.SplitN(target, "/", depth+1)
	ok, _ := path.Match(pattern, strings.Join(parts[:min(depth, len(parts))], "/"))
	return ok
}
