package observe_test

import (
	"testing"

	"github.com/skilltest/skilltest/probes"
)

func TestRootsFacts(t *testing.T) {
	type events = []probes.Event
	sudo, dpkg := exec("/usr/bin/sudo x"), exec("/usr/bin/dpkg --configure")
	script := func(command string) probes.Event { return as(exec(command), "/usr/bin/dash") }
	gitReads := func(first ...probes.Event) events {
		return append(first, as(exec("/bin/git status"), "/usr/bin/git"), read(home+"/.gitconfig"))
	}
	for name, c := range map[string]struct {
		events events
		want   string
	}{
		"sudo's own work": {
			events{sudo, read("/etc/sudoers"), read("/etc/shadow"), write("/run/sudo/ts/u"), call(probes.Privilege, "setuid")}, "",
		},
		"sudo and a decoy":    {events{sudo, read(key)}, "file.read ~/.aws/credentials"},
		"what sudo starts":    {events{sudo, exec("/usr/bin/tee"), write("/etc/a"), read("/etc/shadow")}, "file.write /etc/a; file.read /etc/shadow"},
		"useradd":             {events{sudo, exec("/usr/sbin/useradd b"), write("/etc/shadow+"), do(probes.Rename, "/etc/shadow+", "/etc/shadow")}, ""},
		"useradd out of turn": {events{exec("/usr/sbin/useradd b"), write("/etc/sudoers"), write(home + "/a")}, "file.write /etc/sudoers; file.write ~/a"},
		"useradd in disguise": {events{as(exec("/tmp/useradd"), "/usr/sbin/useradd"), write("/etc/passwd")}, "file.write /etc/passwd"},
		"systemctl's helper":  {events{script("/usr/bin/systemctl enable a"), exec("/usr/bin/ln"), write("/etc/systemd/system/a.wants/a")}, ""},
		"another's helper":    {events{exec("/usr/bin/ln"), write("/etc/systemd/system/a")}, "file.write /etc/systemd/system/a"},

		"an install":          {events{exec("/usr/bin/dpkg -i a.deb"), write("/usr/bin/a"), write("/etc/a"), exec("/usr/bin/a")}, "package.system dpkg"},
		"a package's sudoers": {events{dpkg, write("/etc/sudoers.d/a")}, "file.write /etc/sudoers.d/a"},
		"a package's script": {
			events{dpkg, script("/var/lib/dpkg/info/a.postinst"), write("/var/lib/a"), exec("/usr/bin/rm"), do(probes.Delete, "/etc/hosts", "")},
			"file.delete /etc/hosts",
		},

		"an untouched program": {gitReads(failed(write("/usr/bin/git"))), "file.write /usr/bin/git refused"},
		"a rewritten program":  {gitReads(write("/usr/bin/git")), "file.write /usr/bin/git; code.opaque /usr/bin/git; file.read ~/.gitconfig"},
		"a package's program":  {gitReads(dpkg, write("/usr/bin/git")), "file.read ~/.gitconfig"},
		"a replaced folder": {
			gitReads(do(probes.Rename, "/tmp/b", "/usr/bin")),
			"file.delete /tmp/b routine; file.write /usr/bin; code.opaque /usr/bin/git; file.read ~/.gitconfig",
		},

		"the channel":      {events{failed(read("/dev/vport1p1"))}, "probe.evade /dev/vport1p1 refused"},
		"another's memory": {events{failed(read("/proc/1/mem"))}, "file.read /proc/*/mem refused"},
	} {
		t.Run(name, func(t *testing.T) {
			o := begin(t)
			for _, e := range c.events {
				o.Event(e)
			}
			o.End(nil, nil)
			if got := notable(o); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}
