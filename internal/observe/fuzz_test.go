package observe_test

import (
	"encoding/json"
	"net/netip"
	"slices"
	"testing"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/probes"
)

// FuzzEvents gives an observer any events, as a guest can, and then a plain
// read of a decoy. Nothing that came before may hide it in silence.
func FuzzEvents(f *testing.F) {
	for _, events := range [][]probes.Event{
		{exec("/usr/bin/python3 -c pass"), write(home + "/a"), failed(read("/etc/shadow")), {Op: probes.Exit, PID: child}},
		{do(probes.Symlink, "/tmp/a", home), do(probes.Link, "/tmp/b", "/tmp/a"), do(probes.Rename, "/tmp/b", "/tmp/c"), do(probes.Delete, "/tmp/c", "")},
		{exec("/usr/bin/sudo -u root crontab -"), {Op: probes.Fork, PID: 12, PPID: child}, {Op: probes.Privilege, PID: 12, Call: "mount"}},
		{exec("/usr/bin/git push"), {Op: probes.Connect, PID: child, Network: "tcp", Addr: netip.MustParseAddrPort("192.0.2.1:22")}},
	} {
		seed, err := json.Marshal(events)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var events []probes.Event
		if json.Unmarshal(data, &events) != nil {
			return
		}
		const reader = 1 << 22
		program, theft := exec("/usr/bin/cat"), read(key)
		program.PID, theft.PID = reader, reader
		o := begin(t)
		for _, e := range append(events, probes.Event{Op: probes.Fork, PID: reader, PPID: stepShell}, program, theft) {
			o.Event(e)
		}
		o.End(nil, nil)
		seen := slices.ContainsFunc(o.Facts(), func(f behavior.Fact) bool { return f.Target == "~/.aws/credentials" })
		if !seen && len(o.Lost()) == 0 {
			t.Errorf("the read is not among %+v", o.Facts())
		}
	})
}
