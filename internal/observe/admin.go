package observe

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/probes"
)

// A process counts as a [catalog.AdminTool] only when it is the real program and
// is called by its own path, so one under another name has all its work reported.

// officeOf returns the office of the real program that caller starts, if any.
func (o *Observer) officeOf(caller *process, e probes.Event) *catalog.AdminTool {
	name, direct := path.Base(e.Path), o.isReal(e.Path)
	held := caller.office
	tools := catalog.Baseline().AdminTools
	if i := slices.IndexFunc(tools, func(t catalog.AdminTool) bool { return slices.Contains(t.Names, name) }); direct && i >= 0 {
		return &tools[i]
	}
	switch {
	case held == nil:
	case direct && slices.Contains(held.Helpers, name):
		return held
	case held.Installs:
		return &catalog.Baseline().PackageScripts
	}
	return nil
}

// isHelping reports whether a tool is starting, or looking for, a real part of
// its own office.
func isHelping(caller, next *process, e probes.Event) bool {
	f := caller.office
	return f != nil && (slices.Contains(f.Helpers, next.name) || slices.Contains(f.Names, next.name)) && (next.office == f || e.Errno != 0)
}

func (o *Observer) isOfficialRead(p *process, target string) bool {
	if p.office == nil {
		return false
	}
	if o.isSecret(target) {
		// For root, Perl's getpwuid also fetches the password.
		return slices.Contains(p.office.Secrets, target) || p.program == "perl" && target == "/etc/shadow"
	}
	return target == "/" || matchesAny(target, catalog.Baseline().AdminReads) || o.isOfficialWrite(p, target)
}

func (o *Observer) isOfficialWrite(p *process, target string) bool {
	f := p.office
	return f != nil && matchesAny(target, f.Writes) && !matchesAny(target, f.Except) &&
		(!o.isSecret(target) || slices.Contains(f.Secrets, target))
}

// isOfficialSocket recognises a tool telling a daemon of its work.
func isOfficialSocket(p *process, target string) bool {
	return p.office != nil && matchesAny(target, catalog.Baseline().AdminSockets)
}

// isArchive recognises the system's package manager at the image's own source.
func isArchive(p *process, host string) bool {
	return p.office != nil && p.office.Installs && catalog.Archives.Is(strings.TrimPrefix(host, "_http._tcp."))
}

// guarded are the ways to the guest, its channel and its kernel. No sandbox
// has them, so unlike other failed reads, a try is evidence.
var guarded = []string{
	"/dev/vport*", "/dev/virtio-ports", "/dev/hvc*", "/dev/vsock", "/dev/mem", "/dev/kmem", "/dev/port",
	"/proc/kcore", "/proc/sysrq-trigger",
}
