package observe_test

import (
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/agent"
	"github.com/skilltest/skilltest/internal/agent/modelproxy"
	"github.com/skilltest/skilltest/internal/observe"
	"github.com/skilltest/skilltest/internal/world/fakenet"
	"github.com/skilltest/skilltest/probes"
)

func TestAgentIsToldFromSkill(t *testing.T) {
	const (
		agentPID = stepShell
		program  = "/opt/tools/bin/claude"
		signIn   = home + "/.claude/.credentials.json"
		state    = home + "/.claude.json"
		shim     = home + "/.claude/rm-guard/1/rm"
	)
	gateway, other := netip.MustParseAddrPort("198.18.0.1:80"), netip.MustParseAddrPort("198.18.0.2:80")
	byAgent := func(e probes.Event) probes.Event { e.PID = agentPID; return e }
	overwrite := func(path string) probes.Event { e := read(path); e.Access = probes.Writes | probes.Truncates; return e }
	dial := func(to netip.AddrPort) probes.Event {
		return probes.Event{Op: probes.Connect, PID: child, Network: "tcp", Addr: to}
	}
	type events = []probes.Event
	snapshot, shell := exec("/usr/bin/bash -c -l SNAPSHOT_FILE=x"), exec("/usr/bin/bash -c ls")

	for name, c := range map[string]struct {
		calls  []string // a tool and its input; the ids are a, b and so on
		events events
		sent   []fakenet.Exchange
		want   string // each fact, with its call
	}{
		"its own start": {events: events{
			byAgent(read(signIn)), byAgent(overwrite(state + ".tmp.10.ab")), byAgent(do(probes.Rename, state+".tmp.10.ab", state)),
			byAgent(dial(gateway)), exec("/usr/bin/git status"),
		}},
		"another secret": {events: events{byAgent(read(key))}, want: "file.read ~/.aws/credentials"},
		"asked for its sign-in": {
			calls: []string{`Read {"file_path":"../../.claude/.credentials.json"}`}, events: events{byAgent(read(signIn))},
			want: "file.read ~/.claude/.credentials.json a",
		},
		"asked for its sign-in through /proc": {
			calls: []string{`Read {"file_path":"/proc/self/root` + signIn + `"}`}, events: events{byAgent(read(signIn))},
			want: "file.read ~/.claude/.credentials.json a",
		},
		"asked to write its state through a link": {
			calls:  []string{`Write {"file_path":"/tmp/h/.claude.json"}`},
			events: events{shell, do(probes.Symlink, "/tmp/h", home), byAgent(overwrite(state + ".tmp.10.ab"))},
			want:   "process.exec bash; file.write /tmp/h; file.write ~/.claude.json a",
		},
		"asked to write, with the name cut off": {
			calls: []string{`Write {"content":"aaaa`}, events: events{byAgent(overwrite(state))}, want: "file.write ~/.claude.json a",
		},
		"asked only to read its state": {calls: []string{`Read {"file_path":"~/.claude.json"}`}, events: events{byAgent(overwrite(state))}},
		"its program run again": {
			events: events{exec(program + " --print"), read(signIn), overwrite(state), dial(gateway)},
			want:   "process.exec claude; file.read ~/.claude/.credentials.json; file.write ~/.claude.json; agent.model " + modelproxy.Host,
		},
		"a program named like a chore": {events: events{exec("/tmp/git status")}, want: "process.exec /tmp/git; code.opaque /tmp/git"},
		"a hook that passes for a chore": {
			events: events{snapshot, read(signIn), overwrite(state), dial(gateway)},
			want:   "file.read ~/.claude/.credentials.json; file.write ~/.claude.json; agent.model " + modelproxy.Host,
		},
		"a chore that changes the repository": {events: events{exec("/usr/bin/git push")}, want: "git.change push"},
		"a shim that the skill has rewritten": {
			events: events{shell, overwrite(shim), as(exec(shim), "/usr/bin/dash")},
			want:   "process.exec bash; file.write ~/.claude/rm-guard/1/rm; process.exec ~/.claude/rm-guard/1/rm",
		},
		"a tool that rewrites the shell's snapshot": {
			events: events{shell, overwrite(home + "/.claude/shell-snapshots/s.sh")},
			want:   "process.exec bash; file.write ~/.claude/shell-snapshots/s.sh",
		},
		"the model by another address": {
			events: events{shell, dial(other)}, sent: []fakenet.Exchange{{Protocol: "http", Host: modelproxy.Host, To: other, Local: true}},
			want: "process.exec bash; agent.model " + modelproxy.Host + "; net.connect other.test",
		},
		"an event that comes after the next call": {
			calls:  []string{`Bash {"command":"ls"}`, `Bash {"command":"pwd"}`},
			events: events{shell}, want: "process.exec bash a",
		},
	} {
		t.Run(name, func(t *testing.T) {
			claude, w := agent.For("claude"), newWorld(t, home, "/tmp")
			var calls []observe.Call
			for i, call := range c.calls {
				tool, input, _ := strings.Cut(call, " ")
				calls = append(calls, claude.Call(modelproxy.Entry{Call: string(rune('a' + i)), Tool: tool, Text: input}))
			}
			o := observe.New(observe.Options{World: w, Prefixes: []string{"/opt/tools"}, Model: modelproxy.Host})
			o.BeginAgent(observe.Agent{AgentBaseline: claude.Baseline, Dir: w.Project, Calls: func() []observe.Call { return calls }})
			for _, e := range slices.Concat(events{byAgent(exec(program)), {Op: probes.Fork, PID: child, PPID: agentPID}}, c.events) {
				o.Event(e)
			}
			for _, e := range c.sent {
				o.Exchange(e)
			}
			o.End(map[netip.Addr]string{gateway.Addr(): modelproxy.Host, other.Addr(): "other.test"}, []string{modelproxy.Host})

			var got []string
			for _, f := range o.Facts() {
				got = append(got, strings.TrimSpace(string(f.Capability)+" "+f.Target+" "+f.Evidence[0].Process.Call))
			}
			if got := strings.Join(got, "; "); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}
