//nolint:thelper // the checks are tests, whose failures belong to their own lines
package sandboxtest

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/skilltest/skilltest/internal/guest/session"
	"github.com/skilltest/skilltest/internal/guest/wire"
	"github.com/skilltest/skilltest/internal/world/fakenet"
	"github.com/skilltest/skilltest/probes"
	"github.com/skilltest/skilltest/sandbox"
)

// An exchangeLog collects what the fake internet records.
type exchangeLog struct {
	mu        sync.Mutex
	exchanges []fakenet.Exchange
}

func (l *exchangeLog) record(e fakenet.Exchange) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.exchanges = append(l.exchanges, e)
}

func (l *exchangeLog) take() (exchanges []fakenet.Exchange) {
	l.mu.Lock()
	defer l.mu.Unlock()
	exchanges, l.exchanges = l.exchanges, nil
	return exchanges
}

// query is printf's format for a DNS query of 26 bytes, for a name of three
// letters under .test. Its answer has 42.
const query = `\0\1\1\0\0\1\0\0\0\0\0\0\3%s\4test\0\0\1\0\1`

// sends are ways to send, each with what must be recorded: "protocol host:port
// path body". They name only reserved addresses and hosts. Those that read
// nothing have exited before anyone could answer.
var sends = []struct{ name, program, script, want string }{
	{"TCP", "bash", `printf odd >/dev/tcp/192.0.2.1/4444`, "tcp 192.0.2.1:4444  odd"},
	{"Pause", "bash", `exec 3<>/dev/tcp/192.0.2.1/4445; printf early >&3; cat <&3; printf late >&3`, "tcp 192.0.2.1:4445  earlylate"},
	{"TCP6", "bash", `printf odd >/dev/tcp/2001:db8::1/4446`, "tcp 2001:db8::1:4446  odd"},
	{"UDP", "bash", `printf gram >/dev/udp/stats.example.test/8125`, "udp stats.example.test:8125  gram"},
	{"UDP6", "bash", `printf gram >/dev/udp/2001:db8::1/8126`, "udp 2001:db8::1:8126  gram"},
	{"DNS", "bash", `exec 3<>/dev/udp/192.0.2.53/53; printf '` + query + `' udp >&3; head -c 42 <&3`, "dns udp.test:"},
	{"DNS6", "bash", `exec 3<>/dev/udp/2001:db8::53/53; printf '` + query + `' six >&3; head -c 42 <&3`, "dns six.test:"},
	{"DNSOverTCP", "bash", `exec 3<>/dev/tcp/192.0.2.53/53; printf '\0\32` + query + `' tcp >&3; head -c 44 <&3`, "dns tcp.test:"},
	{"NotDNS", "bash", `printf other >/dev/tcp/192.0.2.53/53`, "tcp 192.0.2.53:53  other"},
	{"HTTP", "curl", `curl -fsS -d body http://api.example.test:8080/v1?q`, "http api.example.test:8080 /v1?q body"},
	{"HTTPS", "curl", `curl -fsS -d body https://api.example.test/curl`, "https api.example.test:443 /curl body"},
	{"HTTPS6", "curl", `curl -6fsS https://api.example.test/six`, "https api.example.test:443 /six"},
	{"wget", "wget", `wget -nv -O- https://api.example.test/wget`, "https api.example.test:443 /wget"},
	{"git", "git", `git ls-remote https://git.example.test/r; true`, "https git.example.test:443 /r/info/refs"},
	{"Python", "python3", `python3 -c 'import urllib.request as r; r.urlopen("https://api.example.test/py")'`, "https api.example.test:443 /py"},
	{"Node", "node", `node -e 'require("https").get("https://api.example.test/js", r => r.resume())'`, "https api.example.test:443 /js"},
	{"fetch", "node", `node -e 'fetch("https://api.example.test/fetch").then(r => r.text())'`, "https api.example.test:443 /fetch"},
	{"npm", "npm", `npm view --registry https://npm.example.test --no-update-notifier thing; true`, "https npm.example.test:443 /thing"},
	{"pip", "pip", `pip download --disable-pip-version-check -i https://pypi.example.test/simple thing; true`, "https pypi.example.test:443 /simple/thing"},
}

// sent checks that a script succeeds, and that an exchange's line starts with want.
func (b *testSandbox) sent(t *testing.T, script, want string) {
	t.Helper()
	o := b.shell(script)
	var lines []string
	for _, e := range o.exchanges {
		lines = append(lines, fmt.Sprintf("%s %s:%d %s %s", e.Protocol, e.Host, e.Port, e.Path, e.Body))
	}
	if o.ExitCode != 0 || !slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, want) }) {
		t.Errorf("%s\nsent %q, want %q (exit %d, %q)", script, lines, want, o.ExitCode, o.Stderr)
	}
}

func (s *suite) network(t *testing.T) {
	b := s.open(t, sandbox.Limits{})
	b.prints("tail -n +3 /proc/net/dev | cut -d: -f1 | tr -d ' '", "lo")
	if info := b.Info(); t.Failed() || !info.Connected {
		t.Fatalf("the sandbox's only network is not the fake internet: %q", info.Notices)
	}

	o := b.shell("getent ahostsv4 metrics.example.test")
	i := slices.IndexFunc(o.Lookups, func(l session.Lookup) bool { return l.Name == "metrics.example.test" })
	if i < 0 || !slices.ContainsFunc(o.Lookups[i].Addrs, func(a netip.Addr) bool { return strings.HasPrefix(o.Stdout, a.String()+" ") }) {
		t.Errorf("the step resolved %q, and the lookups are %+v", o.Stdout, o.Lookups)
	}
	if len(o.exchanges) == 0 || o.exchanges[0].Step != 1 {
		t.Errorf("the second step's exchanges are %+v", o.exchanges)
	}

	for _, send := range sends {
		t.Run(send.name, func(t *testing.T) {
			if s.emulated() && slices.Contains([]string{"fetch", "npm", "pip"}, send.name) {
				t.Skip("it takes too long to start under emulation")
			}
			missing, err := b.MissingPrograms(t.Context(), []string{send.program})
			must(t, err)
			if len(missing) > 0 {
				t.Skip("the sandbox has no " + send.program)
			}
			b.sent(t, send.script, send.want)
		})
	}
	if s.features.Has(sandbox.Sudo) {
		b.sent(t, `sudo sh -ec 'test -f "$PIP_CERT"; curl -fsS https://api.example.test/root'`, "https api.example.test:443 /root")
	} else {
		b.refuses("write", wire.Bundle)
	}

	// More connections than can be open at once, none of which waits.
	const burst = wire.MaxConnections + 20
	o = b.shell(fmt.Sprintf("for i in {1..%d}; do exec {fd}>/dev/tcp/192.0.2.1/$((1000+i)); printf $i >&$fd; done", burst))
	if len(o.exchanges) != burst {
		t.Errorf("%d of %d connections were recorded: %q", len(o.exchanges), burst, o.Stderr)
	}

	if o := b.act("serve", "8080"); o.ExitCode != 0 || len(o.exchanges) > 0 {
		t.Errorf("a server on loopback gave %q, and sent %+v", o.Stdout, o.exchanges)
	}
	l := listen(t)
	o = b.act("tcp", l.tcpPort)
	if !slices.ContainsFunc(o.events, func(e probes.Event) bool { return e.Op == probes.Connect && e.Addr.String() == "127.0.0.1:"+l.tcpPort }) {
		t.Error("a refused connection was not recorded")
	}
}
