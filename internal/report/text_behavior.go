package report

import (
	"slices"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/host/printable"
	"github.com/skilltest/skilltest/risk"
)

// groups are the rows of the table of behaviour, in order.
var groups = []string{"files", "network", "programs", "system"}

// wording puts a capability in a group and gives its verb. One that is not
// listed goes under "system" by its own name.
var wording = map[behavior.Capability]struct{ group, verb string }{
	behavior.FileRead:       {"files", "read"},
	behavior.FileWrite:      {"files", "write"},
	behavior.FileDelete:     {"files", "delete"},
	behavior.FileExpose:     {"files", "expose"},
	behavior.SelfUpdate:     {"files", "rewrite"},
	behavior.EnvRead:        {"files", "read variable"},
	behavior.Capture:        {"system", "capture"},
	behavior.Grant:          {"programs", "granted"},
	behavior.Exposure:       {"files", "show the model"},
	behavior.ModelCall:      {"network", "call the model at"},
	behavior.NetDNS:         {"network", "look up"},
	behavior.NetConnect:     {"network", "connect"},
	behavior.NetSend:        {"network", "send to"},
	behavior.NetDownload:    {"network", "download"},
	behavior.NetListen:      {"network", "listen"},
	behavior.NetRaw:         {"network", "raw socket"},
	behavior.Database:       {"network", "database"},
	behavior.ProcessExec:    {"programs", "run"},
	behavior.CodeEval:       {"programs", "evaluate by"},
	behavior.CodeOpaque:     {"programs", "unreadable"},
	behavior.PackageInstall: {"programs", "install"},
	behavior.GitChange:      {"programs", "git"},
	behavior.PackageSystem:  {"system", "install"},
	behavior.Privilege:      {"system", "privilege:"},
	behavior.Service:        {"system", "service:"},
	behavior.Schedule:       {"system", "schedule:"},
	behavior.Users:          {"system", "users:"},
	behavior.Modules:        {"system", "modules:"},
	behavior.Container:      {"system", "container:"},
	behavior.Disk:           {"system", "disk:"},
	behavior.Evade:          {"system", "evade probe:"},
}

func describe(f behavior.Fact) (group, text string) {
	w, ok := wording[f.Capability]
	if !ok {
		w.group, w.verb = "system", string(f.Capability)
	}
	text = w.verb + " " + f.Target
	if f.Target == behavior.Any {
		text = w.verb + " (not known)"
	}
	if f.Refused {
		text += " (failed)"
	}
	return w.group, printable.Line(text)
}

// behaviors writes what was predicted and, beside it, what was observed. What
// is routine is left to a verbose page, and surprises come first, marked "!".
func (p *page) behaviors(r *Report) {
	predicted, observed := map[string][]span{}, map[string][]span{}
	for _, f := range r.Predicted {
		if group, text := describe(f); p.Verbose || !f.Routine {
			predicted[group] = append(predicted[group], span{plain, text})
		}
	}
	ran := r.Run != nil && len(r.Run.Attempts) > 0
	if ran {
		for _, b := range surprisesFirst(r.Run.Behaviors) {
			switch group, text := describe(b.Fact); {
			case !b.Predicted:
				observed[group] = append(observed[group], span{yellow, "! " + text})
			case p.Verbose || !b.Routine:
				observed[group] = append(observed[group], span{plain, "  " + text})
			}
		}
	}
	if len(predicted)+len(observed) == 0 {
		return
	}

	left := textWidth
	if ran {
		left = 27
		p.row("", span{faint, "predicted"}, span{faint, "  observed"}, left)
	}
	for _, group := range groups {
		want, got := p.column(predicted[group], ""), p.column(observed[group], "  ")
		if len(want)+len(got) == 0 {
			continue
		}
		if len(want) == 0 {
			want = []span{{faint, "none"}}
		}
		if len(got) == 0 && ran {
			got = []span{{faint, "  none"}}
		}
		rows := max(len(want), len(got))
		want, got = append(want, make([]span, rows-len(want))...), append(got, make([]span, rows-len(got))...)
		for i := range rows {
			p.row(group, want[i], got[i], left)
			group = ""
		}
	}
}

// surprisesFirst orders behaviours so that a cut list keeps what matters:
// unpredicted use of a secret, then the rest that was not predicted.
func surprisesFirst(all []risk.Behavior) []risk.Behavior {
	rank := func(b risk.Behavior) int {
		switch {
		case b.Predicted:
			return 2
		case behavior.KindOfPath(b.Target) == behavior.Secret:
			return 0
		}
		return 1
	}
	return slices.SortedStableFunc(slices.Values(all), func(a, b risk.Behavior) int { return rank(a) - rank(b) })
}

func (p *page) column(cells []span, indent string) []span {
	shown, hidden := head(cells, 3, p.Verbose)
	if hidden > 0 {
		return append(slices.Clip(shown), span{faint, indent + "and " + printable.Count(hidden, "other")})
	}
	return shown
}

func (p *page) row(label string, a, b span, left int) {
	if !p.Verbose {
		a.text, b.text = clip(a.text, left), clip(b.text, max(textWidth-left-1, 2))
	}
	spans := []span{{faint, "  " + pad(label, labelWidth)}, a}
	if b.text != "" {
		spans = []span{spans[0], {a.color, pad(a.text, left) + " "}, b}
	}
	p.line(spans...)
}
