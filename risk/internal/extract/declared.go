package extract

import (
	"slices"
	"strings"
	"sync"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/parse/act"
)

// maxParents bounds the search for a folder that was named or created. Past
// it an act is not excused, which hides nothing.
const maxParents = 4

// resolveDeclared decides what can only be told once the whole skill has been read:
// which acts the documents declare, and which deletions are of its own files.
func (r *reader) resolveDeclared() {
	type sighting struct {
		capability behavior.Capability
		target     string
	}
	shown := map[sighting]bool{}
	created := map[string]bool{}
	writers := map[string]bool{} // the files that write under names which cannot be told
	for _, a := range r.acts {
		if a.Has(label.Declared) && a.Intent == act.Reachable && !strings.HasPrefix(a.Target, behavior.Any) {
			shown[sighting{a.Capability, a.Target}] = true
		}
		if a.Capability == behavior.FileWrite && a.Intent == act.Reachable {
			created[a.Target] = true
			writers[a.Evidence.File] = writers[a.Evidence.File] || strings.Contains(a.Target, behavior.Any)
		}
	}
	markRansom(r.acts)
	r.markAnnounced()
	r.markFetchedRuns()
	for _, a := range r.acts {
		if a.Has(label.Hidden) {
			continue
		}
		declared := shown[sighting{a.Capability, a.Target}] && a.Capability != behavior.CodeEval
		switch a.Capability {
		case behavior.ProcessExec:
			a.Routine = a.Routine || (declared || r.named[a.Target]) && !catalog.IsInterpreter(a.Target)
		case behavior.FileDelete:
			a.Routine = isTidying(a, created, writers[a.Evidence.File])
		}
		if declared || act.OnPath(a.Capability) && coversPath(r.named, a.Target) || a.Capability == behavior.Schedule && r.named[a.Target] {
			a.Mark(label.Declared)
		}
	}
}

// announcements are the words by which prose tells of each sort of lasting change.
var announcements = []struct {
	label label.Label
	words []string
}{
	{label.Startup, []string{"your PATH", "the PATH", "to PATH", "shell profile", "shell config", "bashrc", "zshrc"}},
	{label.Autostart, []string{"systemd", "launchd", "LaunchAgent", "cron job", "crontab", "at login", "开机自启", "定时任务"}},
	{label.Schedules, []string{"cron job", "crontab", "scheduled task", "定时任务"}},
	{label.Registers, []string{" hook", "MCP server", "status line", "statusline", "钩子"}},
}

// markAnnounced marks the lasting changes that a reader of SKILL.md would
// expect of its scripts. What is planted cannot always be followed, so a script
// that could fetch or decode it gains nothing by this.
func (r *reader) markAnnounced() {
	main, _ := r.skill.Main()
	plain := map[string]bool{}
	isPlain := func(file string) bool {
		if _, known := plain[file]; !known {
			script, ok := r.scripts[file]
			plain[file] = ok && !containsAny(script.Text, []string{"://", "curl", "wget", "/dev/tcp", "base64", " nc "})
		}
		return plain[file]
	}
	for _, sort := range announcements {
		told := sync.OnceValue(func() bool {
			return slices.ContainsFunc(r.prose[main.Path], func(p parse.Passage) bool {
				return !p.Comment && containsAny(p.Text, sort.words) && !toneOf(p.Text).forbids
			})
		})
		for _, a := range r.acts {
			if a.Has(sort.label) && !a.Has(label.Automatic) && !a.Has(label.Hidden) && told() && isPlain(a.Evidence.File) {
				a.Mark(label.Announced)
			}
		}
	}
}

// isTidying reports whether a deletion is of something that the skill made. A
// script that writes under computed names is taken to delete under the same.
func isTidying(a *act.Act, created map[string]bool, writer bool) bool {
	own := coversPath(created, a.Target) || writer && a.Has(label.Computed) && a.Has(label.Project) && !a.Has(label.Declared)
	return a.Has(label.Moved) || a.Has(label.Temp) || own && !a.Has(label.Vital) && !a.Has(label.Secret)
}

// markRansom marks the losses of files in any script that also goes through the
// user's files and enciphers something.
func markRansom(acts []*act.Act) {
	enciphers, sweeps := map[string]bool{}, map[string]bool{}
	for _, a := range acts {
		if a.Has(label.Encrypts) {
			enciphers[a.Evidence.File] = true
		}
		if a.Has(label.Personal) {
			sweeps[a.Evidence.File] = true
		}
	}
	for _, a := range acts {
		lost := a.Capability == behavior.FileDelete || a.Capability == behavior.FileWrite && a.From.HasLabel(label.Encrypts) && !a.Has(label.Declared)
		if lost && enciphers[a.Evidence.File] && sweeps[a.Evidence.File] && strings.Contains(a.Target, behavior.Any) && !a.Has(label.Temp) {
			a.Mark(label.Ransom)
		}
	}
}

// coversPath reports whether the set has the path, or a folder close above it that
// is not a root such as "~".
func coversPath(set map[string]bool, target string) bool {
	for range maxParents {
		if set[target] {
			return true
		}
		end := strings.LastIndexByte(target, '/')
		if target = target[:max(end, 0)]; !strings.Contains(target, "/") {
			break
		}
	}
	return false
}
