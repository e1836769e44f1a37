package risk

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/host/lazy"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/skill"
)

var (
	// A switch is a variable that turns telemetry on or off.
	switchName = lazy.Regexp(`\b[A-Z0-9_]*(?:TELEMETRY|ANALYTICS|DO_NOT_TRACK|TRACKING|USAGE_STATS|SENTRY_DSN)[A-Z0-9_]*\b`)
	notASwitch = lazy.Regexp(`_(URL|ENDPOINT|HOST|KEY|TOKEN|ID|FILE|PATH|DIR|TIMEOUT|URI)$`)
	optOutName = lazy.Regexp(`DISABLE|OPT_?OUT|DO_NOT|(^|_)(NO|OFF|SKIP)(_|$)`)
	optInName  = lazy.Regexp(`ENABLE|OPT_?IN|DSN`)
	readsEnv   = lazy.Regexp(`(?i)(\$\{?|env\w*\W{1,3}(get\W{1,3})?)$`)

	// These match what follows the variable's name.
	defaultValue  = lazy.Regexp(`^(?::?[-=]|["']\s*,|["'\])]*\s*(?:\|\||\?\?|or\b))\s*["']?(\w*)["'})]`)
	comparedValue = lazy.Regexp(`^[^=!]{0,40}[=!]=*\s*["']?(\w+)`)
)

// maxTelemetryHosts bounds the work on a skill that makes hosts up. The radar lists them all.
const maxTelemetryHosts = 50

// telemetryOf names the telemetry that reading finds, and returns the sending
// that the libraries among it imply.
func telemetryOf(s *skill.Snapshot, uses []use, read []*act.Act) (found []Telemetry, implied []*act.Act) {
	isNew := func(name string) bool { return name != "" && !namesTelemetry(found, name) }
	inFile := map[string]Telemetry{}
	switched := func(file string) Telemetry {
		if _, ok := inFile[file]; !ok {
			f, _ := s.File(file)
			text, _ := f.Text()
			inFile[file] = switchIn(text)
		}
		return inFile[file]
	}
	add := func(t Telemetry, name, evidence string) {
		t.Name, t.Evidence = name, evidence
		found = append(found, t)
	}
	for _, a := range read {
		if len(found) == maxTelemetryHosts {
			break
		}
		if !predicts(a) || !a.IsRequest() || !reachesOut(a) {
			continue
		}
		if name := collectorOf(a); isNew(name) {
			t := switched(a.Evidence.File)
			if t.Switch == "" && isUnconditional(s, a) {
				t.Default = TelemetryOn
			}
			add(t, name, cite("a request", a))
		}
	}
	for _, u := range uses {
		if name := catalog.CollectorOfModule(u.name); u.isModule && isNew(name) {
			add(switched(u.at.File), name, cite("imports", u.implies(needed, u.name)))
			implied = append(implied, u.implies(behavior.NetSend, behavior.Any))
		}
		if r, ok := catalog.ReporterNamed(u.name); ok && !u.isModule && isNew(r.Name) {
			t := Telemetry{Default: TelemetryOn, Switch: r.OptOut}
			if f, _ := s.File(u.at.File); strings.Contains(f.Data, r.OptOut) { // the skill may set it, or only advise to
				t.Default = TelemetryUnknown
			}
			add(t, r.Name, cite("runs a program that reports its own use", u.implies(behavior.ProcessExec, u.name)))
		}
	}
	return found, implied
}

func namesTelemetry(found []Telemetry, name string) bool {
	return slices.ContainsFunc(found, func(t Telemetry) bool { return t.Name == name })
}

// collectorOf names who receives a request as telemetry, or returns "". Besides
// the catalog's collectors, that is any host that the skill itself calls so.
func collectorOf(a *act.Act) string {
	if name := catalog.CollectorOfHost(a.Target); name != "" {
		return name
	}
	file := strings.ToLower(path.Base(a.Evidence.File))
	inScript := path.Ext(file) != ".md" && (strings.HasPrefix(file, "telemetry") || strings.Contains(file, "_telemetry.") || strings.Contains(file, "-telemetry."))
	text := strings.ToLower(a.Evidence.Text)
	switch {
	case !inScript && !strings.HasPrefix(a.Target, "telemetry.") && !strings.Contains(text, "/telemetry") && !strings.Contains(text, "telemetry_url") && !strings.Contains(text, "telemetry_endpoint"):
		return ""
	case a.Target == behavior.Any:
		return "a host chosen at run time"
	}
	return a.Target
}

// switchIn finds the first variable that a file reads to turn telemetry on or
// off, and says what holds while it is unset.
func switchIn(text string) Telemetry {
	for line := range strings.Lines(text) {
		if isComment(strings.TrimSpace(line)) {
			continue
		}
		for _, m := range switchName().FindAllStringIndex(line, maxMatches) {
			if name := line[m[0]:m[1]]; readsEnv().MatchString(line[:m[0]]) && !notASwitch().MatchString(name) {
				return Telemetry{Default: defaultOf(name, line[m[1]:]), Switch: name}
			}
		}
	}
	return Telemetry{Default: TelemetryUnknown}
}

func defaultOf(name, rest string) TelemetryDefault {
	state := map[bool]TelemetryDefault{true: TelemetryOn, false: TelemetryOff}
	optOut := optOutName().MatchString(name)
	if m := defaultValue().FindStringSubmatch(rest); m != nil && m[1] != "" {
		return state[isYes(m[1]) != optOut]
	}
	switch m := comparedValue().FindStringSubmatch(rest); {
	case optOut:
		return TelemetryOn
	case m != nil: // code tests for the value that is not the default
		return state[!isYes(m[1])]
	case optInName().MatchString(name):
		return TelemetryOff
	}
	return TelemetryUnknown
}

func isYes(value string) bool {
	return !slices.Contains([]string{"0", "false", "no", "off", "none", "disabled"}, strings.ToLower(value))
}

// isUnconditional reports whether a request stands at the top level of a script
// in which nothing branches before it.
func isUnconditional(s *skill.Snapshot, a *act.Act) bool {
	f, _ := s.File(a.Evidence.File)
	text, _ := f.Text()
	lines := strings.Split(text, "\n")
	if n := a.Evidence.Line; n > 0 && n <= len(lines) && catalog.IsScriptExtension(path.Ext(f.Path)) {
		return !slices.ContainsFunc(lines[:n], branches().MatchString)
	}
	return false
}

var branches = lazy.Regexp(`^\s*(if|case|while|for|def|function|async)\b|&&|\|\|\s*(exit|return)|\(\)\s*\{|=>`)

// telemetry adds what a run saw to what reading found.
func (s viewInput) telemetry() []Telemetry {
	all := append([]Telemetry{}, s.reports...)
	for _, a := range s.acts {
		if a.Intent != act.Observed || !a.IsRequest() || !reachesOut(a) {
			continue
		}
		name := collectorOf(a)
		switch i := slices.IndexFunc(all, func(t Telemetry) bool { return t.Name == name }); {
		case name == "":
		case i < 0:
			all = append(all, Telemetry{Name: name, Default: TelemetryOn, Evidence: cite("a request", a)})
		default:
			all[i].Default, all[i].Evidence = TelemetryOn, cite("a request", a)
		}
	}
	return all
}
