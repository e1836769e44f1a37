package syscalls

import (
	"strings"
	"testing"

	"github.com/skilltest/skilltest/probes"
)

func TestParseAddress(t *testing.T) {
	const port443 = "\x01\xbb"
	zeros := func(n int) string { return strings.Repeat("\x00", n) }
	for name, c := range map[string]struct {
		raw  string
		op   probes.Op
		want string
	}{
		"IPv4":             {"\x02\x00" + port443 + "\xc0\x00\x02\x01" + zeros(8), probes.Connect, "192.0.2.1:443"},
		"IPv6":             {"\x0a\x00" + port443 + zeros(19) + "\x01", probes.Connect, "[::1]:443"},
		"mapped IPv4":      {"\x0a\x00" + port443 + zeros(14) + "\xff\xff\xc0\x00\x02\x01", probes.Connect, "192.0.2.1:443"},
		"a send to UNSPEC": {zeros(2) + port443 + "\xc0\x00\x02\x01" + zeros(8), probes.Send, "192.0.2.1:443"},
		"a disconnect":     {zeros(16), probes.Connect, ""},
		"too short":        {"\x02\x00" + port443, probes.Connect, ""},
		"a path":           {"\x01\x00/run/x\x00junk", probes.Connect, "/run/x"},
		"abstract":         {"\x01\x00\x00name\x00\x00", probes.Connect, "@name"},
		"unnamed":          {"\x01\x00", probes.Bind, ""},
	} {
		addr, got := parseAddress([]byte(c.raw), c.op)
		if addr.IsValid() {
			got = addr.String()
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
