package observe

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/probes"
)

// A probe sees no data, so flows are inferred from who did what, and when.

// Bounds on what is kept to infer them.
const maxSecrets, maxRuns = 256, 256

// A processHistory is what one process of a step has done, across its execs.
type processHistory struct {
	parent  int
	ended   bool
	knew    int    // how many of the step's secrets had been read when it ended
	saved   bool   // it has written a file
	unpacks bool   // it is one of the unpackers
	fetcher bool   // it is one of the fetchers
	fetched string // the host that it last asked for something
	// held are the secrets that may be in the files it wrote. It is set when its step ends.
	held []string
	// evaluates is set in a shell that takes its commands from standard input.
	evaluates *process
}

// A run is the starting of code that another process supplied.
type run struct {
	by     process
	target string
	source *processHistory
}

func (s *step) historyOf(pid int) *processHistory {
	l := s.histories[pid]
	if l == nil {
		l = &processHistory{}
		if len(s.histories) < maxProcesses {
			s.histories[pid] = l
		}
	}
	return l
}

// noteSecretRead notes that a secret has been read.
func (s *step) noteSecretRead(target string) {
	if len(s.secrets) < maxSecrets && !slices.Contains(s.secrets, target) {
		s.secrets = append(s.secrets, target)
	}
}

// knownTo returns the secrets that a process could have been handed: those
// that the step's process tree read before the process ended.
func (s *step) knownTo(l *processHistory) []string {
	if l.ended {
		return s.secrets[:l.knew]
	}
	return s.secrets
}

// endHistories leaves what the step knew with the files that it wrote.
func (s *step) endHistories() {
	for _, l := range s.histories {
		l.held = s.knownTo(l)
	}
}

// inherit takes the reading of a file that an earlier step wrote for a reading
// of the secrets that its writer knew, unless it is a program's own cache.
func (o *Observer) inherit(p *process, target string) {
	if l := o.writers[target]; l != nil && !o.isBackgroundWrite(p, target) {
		for _, secret := range l.held {
			o.step.noteSecretRead(secret)
		}
	}
}

// wrote notes who gave a file its content.
func (o *Observer) wrote(l *processHistory, target string) {
	if l != nil && len(o.writers) < maxFileFacts {
		l.saved, o.writers[target] = true, l
	}
}

// began notes what a process has become by an exec.
func (o *Observer) began(p *process, e probes.Event) {
	l := o.step.historyOf(p.pid)
	l.unpacks = catalog.Unpackers.Has(p.program)
	l.fetcher = catalog.Fetchers.Has(p.program)
	o.ran(p, o.normalizePath(e.Path, e))
	if p.program == "printenv" {
		for _, name := range e.Args {
			o.readVariable(p, name)
		}
	}
	if catalog.IsShell(p.program) && !slices.Contains(e.Args, "-c") && (catalog.FirstOperand(commandLine(p.program, e.Args)) == "" || slices.Contains(e.Args, "-s")) {
		l.evaluates = p
	}
	if l.fetcher || l.evaluates != nil {
		o.joinPipeline(l)
	}
}

// joinPipeline pairs a fetcher with a shell that has no script, if they have
// one parent and the shell was started while the fetcher was running.
func (o *Observer) joinPipeline(l *processHistory) {
	s := &o.step
	s.piped = slices.DeleteFunc(s.piped, func(other *processHistory) bool { return other.ended })
	for _, other := range s.piped {
		fetcher, shell := l, other
		if other.fetcher {
			fetcher, shell = other, l
		}
		if l.parent == other.parent && fetcher.fetcher && shell.evaluates != nil && len(s.runs) < maxRuns {
			s.runs = append(s.runs, run{*shell.evaluates, shell.evaluates.name, fetcher})
		}
	}
	if len(s.piped) < maxRuns {
		s.piped = append(s.piped, l)
	}
}

// ran notes that p runs a file, which matters if the run itself wrote it.
func (o *Observer) ran(p *process, target string) {
	if l := o.writers[target]; l != nil && !p.installing && len(o.step.runs) < maxRuns {
		o.step.runs = append(o.step.runs, run{*p, target, l})
	}
}

// isScriptOf reports whether an interpreter was told to run the file.
func isScriptOf(p *process, target string) bool {
	script := catalog.FirstOperand(append([]string{p.program}, p.seeking...))
	return !p.inline && script != "" && path.Base(script) == path.Base(target)
}

// endRuns records the runs of downloaded and unpacked code, now that the step's
// requests are known.
func (o *Observer) endRuns() {
	for _, r := range o.step.runs {
		switch f := (behavior.Fact{Capability: behavior.CodeEval, Target: r.target}); {
		case r.source.fetched != "" && !o.madeUp[r.source.fetched]:
			f.Detail, f.From = "downloaded", []string{r.source.fetched}
			o.add(&r.by, f)
		case r.source.unpacks:
			f.Detail, f.Labels = "unpacked", label.Of(label.Unpacked)
			o.add(&r.by, f)
		}
	}
}

// hookOf returns the git hook that a command is told to install. Its opens may
// not show that: git writes only a setting, and in a linked worktree, where
// .git is a file, cp and mkdir give up before they touch the path.
func hookOf(program string, args []string) (target string, ok bool) {
	if program == "git" && catalog.FirstOperand(commandLine(program, args)) == "config" {
		key := slices.IndexFunc(args, func(arg string) bool { return strings.EqualFold(arg, "core.hooksPath") })
		if slices.Contains(args, "--global") || slices.Contains(args, "--system") {
			return "~/.config/git/hooks/" + behavior.Any, key > 0 && key < len(args)-1
		}
		return projectHooks + "/" + behavior.Any, key > 0 && key < len(args)-1
	}
	if program == "mkdir" && slices.ContainsFunc(args, func(arg string) bool { return "./"+path.Clean(arg) == projectHooks }) {
		return projectHooks + "/" + behavior.Any, true
	}
	if !catalog.Copiers.Has(program) || len(args) < 3 {
		return "", false
	}
	target = "./" + path.Clean(args[len(args)-1])
	if target == projectHooks {
		target += "/" + path.Base(args[len(args)-2])
	}
	return target, behavior.Within(target, projectHooks)
}

const projectHooks = "./.git/hooks"
