package observe

import (
	"path"

	"github.com/skilltest/skilltest/probes"
)

// A real program is one that came with the sandbox. Only such a one is known by
// its name, and has background activity. Where steps have sudo the system's folders can be
// written, so a file there is real only until they touch it.

// maxReplaced bounds the files that are known to be no longer real. Past it,
// none is taken to be.
const maxReplaced = 100_000

// An origin is who put a file in the system's folders.
type origin uint8

const (
	fromImage origin = iota
	fromPackage
	fromStep
)

// replace notes that an event has given target, and all below it, new contents.
func (o *Observer) replace(p *process, target string, e probes.Event) {
	if e.Errno != 0 || !within(target, o.readOnly) || len(o.replaced) >= maxReplaced {
		return
	}
	o.replaced[target] = fromStep
	if p.adminTool != nil && p.adminTool.Installs && o.isAdminWrite(p, target) {
		o.replaced[target] = fromPackage
	}
}

func (o *Observer) originOf(abs string) (latest origin) {
	if len(o.replaced) == 0 {
		return fromImage
	} else if len(o.replaced) >= maxReplaced {
		return fromStep
	}
	for name := abs; len(name) > 1; name = path.Dir(name) {
		latest = max(latest, o.replaced[name], o.replaced["/usr"+name]) // /bin is a link to /usr/bin
	}
	return latest
}

func (o *Observer) isReal(abs string) bool { return o.isSystem(abs) && o.originOf(abs) == fromImage }

func (o *Observer) isSystem(abs string) bool { return isDirect(abs) && within(abs, o.readOnly) }

// isDirect reports whether a path has no "..", which after a link can lead
// anywhere, whatever the cleaned path says.
func isDirect(abs string) bool { return abs == path.Clean(abs) }
