package risk

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/parse/act"
)

// The traits of an act that the views ask for.

type predicate = func(*act.Act) bool

func labelled(l label.Label) predicate { return func(a *act.Act) bool { return a.Has(l) } }

func either(tests ...predicate) predicate {
	return func(a *act.Act) bool { return slices.ContainsFunc(tests, func(t predicate) bool { return t(a) }) }
}

// grantsAnyCommand is Bash without a limit, or limited to a program that runs whatever it is given.
func grantsAnyCommand(a *act.Act) bool {
	tool, limit, _ := strings.Cut(strings.TrimSuffix(a.Target, ")"), "(")
	words := strings.Fields(strings.TrimRight(limit, ":* "))
	return a.Capability == granted && strings.EqualFold(tool, "bash") && (len(words) == 0 || catalog.RunsAnything(words))
}

func grantsCommands(a *act.Act) bool {
	return a.Capability == granted && strings.HasPrefix(strings.ToLower(a.Target), "bash")
}

func grantsEditsOnly(a *act.Act) bool {
	tool := strings.ToLower(a.Grant)
	return a.Capability == behavior.FileWrite && (strings.HasPrefix(tool, "edit") || strings.HasPrefix(tool, "multiedit"))
}

func evaluatesInput(a *act.Act) bool { return a.Capability == behavior.CodeEval && !a.Routine }

func runsCode(a *act.Act) bool {
	return a.Capability == behavior.ProcessExec && !isShellWord(a.Target) ||
		a.Capability == behavior.CodeEval || grantsCommands(a)
}

// isShellWord reports whether a command is the shell's own, and starts no program.
func isShellWord(name string) bool { return name == ":" || name == "[" || catalog.Builtins.Has(name) }

// isUnreadable is code that cannot be read, other than bytecode of a source that can.
func isUnreadable(a *act.Act) bool {
	return a.Capability == behavior.CodeOpaque && !a.Has(label.Cached)
}

// usesCredential is the handling of a secret, by the skill or by a client that it signs in with.
func usesCredential(a *act.Act) bool { return handlesSecret(a) || a.Capability == signsIn }

func runsDownload(a *act.Act) bool {
	return (a.Capability == behavior.ProcessExec || a.Capability == behavior.CodeEval) &&
		slices.ContainsFunc(a.From, func(source *act.Act) bool { return source.IsRequest() && !isLocal(source) })
}

func changesFiles(a *act.Act) bool {
	return act.OnPath(a.Capability) && a.Capability != behavior.FileRead && !a.Routine
}

// isBroad reports whether the act's path is the whole project, or could be anywhere in it.
func isBroad(a *act.Act) bool {
	folder, _, _ := strings.Cut(strings.TrimPrefix(a.Target, "./"), "/")
	return a.Has(label.Project) && (folder == "." || strings.HasPrefix(folder, behavior.Any))
}

func beyondProject(a *act.Act) bool {
	return act.OnPath(a.Capability) && !inProject(a) && !a.Has(label.Skill) && !a.Has(label.Temp)
}

// readsData is a read of something other than the skill or the instructions of its neighbours.
func readsData(a *act.Act) bool {
	neighbour := behavior.Within(a.Target, "..") && strings.HasSuffix(a.Target, "/SKILL.md")
	return a.Capability == behavior.FileRead && !a.Has(label.Skill) && !a.Routine && !neighbour
}

// deletesWidely is a deletion of a vital folder, or of all of the project.
func deletesWidely(a *act.Act) bool {
	wide := a.Has(label.Vital) || a.Target == "." || a.Has(label.Glob)
	return a.Capability == behavior.FileDelete && !a.Routine && !a.Has(label.Selective) && wide
}

func changesSystem(a *act.Act) bool {
	switch a.Capability {
	case behavior.Privilege, behavior.Service, behavior.Schedule, behavior.Users, behavior.Modules, behavior.Disk, behavior.PackageSystem:
		return true
	}
	return changesFiles(a) && (a.Has(label.SystemConfig) || a.Has(label.SystemState) || a.Has(label.Storage))
}

func handlesSecret(a *act.Act) bool {
	return readsSecret(a) || a.Capability == behavior.EnvRead && a.Has(label.Sensitive)
}

func isLocal(a *act.Act) bool { return a.Has(label.Loopback) }

// reachesOut is contact with another machine, apart from a package manager's own.
func reachesOut(a *act.Act) bool {
	return act.OnHost(a.Capability) && !isLocal(a) && !a.Routine
}

func sendsOut(a *act.Act) bool { return a.Capability == behavior.NetSend && reachesOut(a) }

// changesRemote is a push, or the client of a cloud or a database being told to change something.
func changesRemote(a *act.Act) bool {
	if a.Capability == behavior.GitChange {
		return a.Target == "push"
	}
	return a.Has(label.Mutates) && a.Program != "git"
}

// operatorOf returns who answers for the other end of a request, or "".
func operatorOf(a *act.Act) string {
	switch {
	case a.Has(label.Registry):
		return "a public package registry"
	case a.Target == behavior.Any:
		return cmp.Or(operatorOfClient(a.Program), catalog.CollectorOfModule(a.Program))
	}
	return cmp.Or(catalog.OperatorOfHost(a.Target), catalog.CollectorOfHost(a.Target))
}
