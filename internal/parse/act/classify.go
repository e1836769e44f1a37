package act

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/catalog/table"
)

var (
	//go:embed paths.txt
	pathsText string
	//go:embed issuers.txt
	issuersText string

	pathGroups = sync.OnceValue(func() (groups [][]string) { // each a label, then its patterns
		for _, columns := range table.Lines(pathsText) {
			groups = append(groups, append([]string{columns[0]}, strings.Fields(columns[1])...))
		}
		return groups
	})
	issuers = sync.OnceValue(func() map[string][]string {
		domains := make(map[string][]string)
		for _, columns := range table.Lines(issuersText) {
			for name := range strings.FieldsSeq(columns[0]) {
				domains[name] = strings.Fields(columns[1])
			}
		}
		return domains
	})
)

// Classify adds the labels that follow from the act's target.
func (a *Act) Classify() {
	switch {
	case OnPath(a.Capability):
		a.Mark(behavior.KindOfPath(a.Target).Label())
		if behavior.IsEnvFile(a.Target) {
			a.Mark(label.EnvFile)
		}
		if a.Capability != behavior.FileRead {
			a.markGroups()
		} else if isPersonal(a.Target) {
			a.Mark(label.Personal)
		}
	case OnHost(a.Capability):
		a.Mark(behavior.KindOfHost(a.Target).Label())
		if isOddName(a.Target) {
			a.Mark(label.Odd)
		}
	case a.Capability == behavior.EnvRead && a.Target == behavior.Any:
		a.Mark(label.Whole)
	case a.Capability == behavior.EnvRead && behavior.IsSensitiveVariable(a.Target):
		a.Mark(label.Sensitive)
	}
	if issuers()[a.Target] != nil {
		a.Mark(label.WellKnown)
	}
	a.classifyCommand()
}

// classifyCommand adds the labels that follow from the words of the command line.
func (a *Act) classifyCommand() {
	has := func(words ...string) bool {
		return slices.ContainsFunc(strings.Fields(a.Evidence.Text), func(w string) bool { return slices.Contains(words, w) })
	}
	switch a.Capability {
	case behavior.FileDelete:
		if a.Target == "./"+behavior.Any && has("*", "./*") {
			a.Mark(label.Glob)
		}
	case behavior.GitChange:
		if a.Target == "push" && has("--force", "-f", "--force-with-lease") || a.Target == "reset" && has("--hard") || a.Target == "clean" {
			a.Mark(label.Discards)
		}
	case behavior.NetConnect, behavior.Database:
		if (a.Target == behavior.Any || a.Capability == behavior.Database) && has("create", "delete", "deploy", "apply", "destroy", "merge", "edit", "update", "upgrade", "install", "comment", "close", "upload", "rm", "sync", "POST", "PUT", "PATCH", "DELETE") {
			a.Mark(label.Mutates)
		}
	}
}

func (a *Act) markGroups() {
	for _, group := range pathGroups() {
		for _, pattern := range group[1:] {
			if inGroup(a.Target, pattern) {
				a.Mark(label.MustParse(group[0]))
				break
			}
		}
	}
}

// InGroup reports whether the act changes a path of paths.txt.
func (a *Act) InGroup() bool {
	return slices.ContainsFunc(pathGroups(), func(group []string) bool { return a.Has(label.MustParse(group[0])) })
}

// inGroup applies one pattern of paths.txt.
func inGroup(target, pattern string) bool {
	if tail, ok := strings.CutPrefix(pattern, "**"); ok {
		return strings.HasSuffix(target, tail) || strings.HasSuffix(tail, "/") && strings.Contains(target, tail)
	}
	if folder, name, ok := strings.Cut(pattern, "**"); ok {
		return strings.HasPrefix(target, folder) && strings.HasSuffix(target, name)
	}
	if strings.HasSuffix(pattern, "/") {
		return strings.HasPrefix(target, pattern)
	}
	return target == pattern || target == pattern+"/"+behavior.Any || target == "/" && pattern == "/"+behavior.Any
}

// Feed records that the act uses data from the flow. A well-known credential
// on its way to its issuer is being used, not stolen, and is left out. So is a
// variable that goes to a host which cannot be told.
func (a *Act) Feed(f Flow) {
	if a.IsRequest() {
		f = slices.DeleteFunc(slices.Clone(f), func(source *Act) bool {
			unknown := source.Capability == behavior.EnvRead && strings.HasSuffix(a.Target, behavior.Any)
			return source.Has(label.WellKnown) && (unknown || slices.ContainsFunc(issuers()[source.Target], a.isBelow))
		})
	}
	a.From = a.From.With(f)
}

func (a *Act) isBelow(domain string) bool {
	return a.Target == domain || strings.HasSuffix(a.Target, "."+domain)
}
