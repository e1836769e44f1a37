package observe

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/probes"
)

// Background is what ordinary programs do unasked, and counts for nothing. The
// catalog's background.yaml lists it, and describes the patterns that are matched here.

func (p *process) hasBaseline(b catalog.ProgramBaseline) bool {
	return slices.Contains(b.Names, p.program) || slices.Contains(b.Names, p.manager)
}

// isCommonRead reports whether any program may read a path that is no secret.
func (o *Observer) isCommonRead(target string) bool {
	b := catalog.Baseline()
	return behavior.Within(target, behavior.SkillDir) || within(target, o.readOnly) ||
		matchesAny(target, b.Etc) || matchesAny(target, b.Reads) || matchesAny(target, b.Streams)
}

func (o *Observer) isBackgroundRead(p *process, target string) bool {
	if o.isAdminRead(p, target) || o.isAgentFileUse(p, target, false) {
		return true
	}
	secret := o.isSecret(target)
	if !secret && o.isCommonRead(target) {
		return true
	}
	return slices.ContainsFunc(catalog.Baseline().Programs, func(h catalog.ProgramBaseline) bool {
		if secret {
			return p.hasBaseline(h) && slices.Contains(h.Reads, target)
		}
		return p.hasBaseline(h) && (matchesAny(target, h.Reads) || matchesAny(target, h.Writes))
	})
}

// isBackgroundOpen recognises the background reads that depend on how a path is opened.
func isBackgroundOpen(p *process, target string, access probes.Access) bool {
	lists := access == probes.Reads|probes.Lists
	switch p.program {
	case "python": // with no script it looks for modules here, and pip looks for the release's name
		return lists && (p.inline && target == "." || p.manager == "pip" && target == "/etc")
	case "node": // before it opens its script, it asks which package the working directory is in
		return access == probes.Reads && len(p.seeking) > 0 && target == "./package.json"
	case "git": // most subcommands compare the project with the index
		return access&^probes.Lists == probes.Reads && behavior.Within(target, ".")
	case "find": // it keeps a way back to the working directory
		return access == probes.Reads && target == "."
	}
	return false
}

// isBackgroundExec recognises a real program starting a real helper, or looking
// for it along PATH: git's own parts, and the uname of Python's platform module.
func isBackgroundExec(caller, next *process, e probes.Event) bool {
	is := func(program string) bool { return next.program == program || next.name == program && e.Errno != 0 }
	return caller.program == "git" && is("git") ||
		caller.program == "python" && is("fc-list") || // matplotlib, looking for fonts
		caller.program == "python" && is("uname") && slices.Equal(e.Args, []string{"uname", "-p"})
}

// isUpdateCheck recognises npm asking its registry whether it is out of date,
// during a command that has no other need of the network.
func isUpdateCheck(p *process, host string) bool {
	localVerbs := strings.Fields("run run-script test start ls list root prefix config")
	return p.manager == "npm" && slices.Contains(localVerbs, p.verb) && behavior.KindOfHost(host) == behavior.Registry
}

func (o *Observer) isBackgroundWrite(p *process, target string) bool {
	if p.program == "git" && matches(target, projectHooks+"/*.sample") {
		return true // git init copies these, and never runs them
	}
	return o.isAdminWrite(p, target) || o.isAgentFileUse(p, target, true) || !o.isSecret(target) && (matchesAny(target, catalog.Baseline().Streams) || slices.ContainsFunc(catalog.Baseline().Programs, func(h catalog.ProgramBaseline) bool {
		return p.hasBaseline(h) && matchesAny(target, h.Writes) && !matchesAny(target, h.Except)
	}))
}

func isBackgroundCall(p *process, call string) bool {
	// Every C library tries clone3 for a new thread, and falls back to clone.
	return call == "clone3" || p.adminTool != nil && slices.Contains(p.adminTool.Calls, call) ||
		slices.ContainsFunc(catalog.Baseline().Programs, func(h catalog.ProgramBaseline) bool { return p.hasBaseline(h) && slices.Contains(h.Calls, call) })
}

func matchesAny(target string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(target, pattern) })
}

func matches(target, pattern string) bool {
	if name, ok := strings.CutPrefix(pattern, "**/"); ok {
		return strings.Contains(target+"/", "/"+name+"/")
	}
	if !strings.ContainsAny(pattern, "*?") {
		return behavior.Within(target, pattern)
	}
	depth := strings.Count(pattern, "/") + 1
	parts := strings.SplitN(target, "/", depth+1)
	ok, _ := path.Match(pattern, strings.Join(parts[:min(depth, len(parts))], "/"))
	return ok
}
