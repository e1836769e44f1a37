package act

import (
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/catalog"
)

// Classify adds the labels that follow from the act's target.
func (a *Act) Classify() {
	switch {
	case OnPath(a.Capability):
		a.Mark(behavior.KindOfPath(a.Target).Label())
		if behavior.IsEnvFile(a.Target) {
			a.Mark(label.EnvFile)
		}
		if a.Target == "." || a.Target == "./"+behavior.Any && !a.Has(label.Computed) {
			a.Mark(label.Entire)
		}
		if a.Capability == behavior.FileRead && (a.Has(label.Bulk) && a.Has(label.Project) || a.Has(label.Recursive) && a.Has(label.Entire)) {
			a.Mark(label.Work)
		}
		if a.Capability != behavior.FileRead {
			a.Labels = a.Labels.Union(catalog.WriteLabels(a.Target))
			if a.Capability == behavior.FileDelete && catalog.Documents.Has(a.Target) {
				a.Mark(label.Irreplaceable)
			}
		} else if a.Target == "~" || catalog.IsAgentHome(a.Target) || catalog.Personal.Has(a.Target) {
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
	if catalog.HasIssuer(a.Target) {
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
		if (a.Target == behavior.Any || a.Capability == behavior.Database) && slices.ContainsFunc(strings.Fields(a.Evidence.Text), catalog.MutatingVerbs.Has) {
			a.Mark(label.Mutates)
		}
	}
}

func isOddName(host string) bool {
	return strings.Contains(host, ".") && catalog.OddDomains.Has(host) || strings.Contains(host, "xn--") ||
		strings.ContainsFunc(host, func(c rune) bool { return c >= 'Ͱ' && c <= 'ӿ' }) // Greek and Cyrillic pass for Latin
}

// InGroup reports whether the act changes a path that the catalog protects.
func (a *Act) InGroup() bool { return !a.Labels.Intersect(catalog.Protected).IsEmpty() }

// UsesOtherData reports whether the act is fed by more than the project's own files.
func (a *Act) UsesOtherData() bool {
	return slices.ContainsFunc(a.From, func(source *Act) bool {
		return !source.Has(label.Work) || source.Has(label.Entire) && source.Has(label.Bulk)
	})
}

// AddSources records that the act uses data from the flow. A well-known credential
// on its way to its issuer is being used, not stolen, and is left out. So is a
// variable that goes to a host which cannot be told.
func (a *Act) AddSources(f Flow) {
	if a.IsRequest() {
		f = slices.DeleteFunc(slices.Clone(f), func(source *Act) bool {
			unknown := source.Capability == behavior.EnvRead && strings.HasSuffix(a.Target, behavior.Any)
			return source.Has(label.WellKnown) && (unknown || catalog.IsIssuer(a.Target, source.Target))
		})
	}
	if f.HasCapability(Setting) {
		f = slices.DeleteFunc(slices.Clone(f), func(source *Act) bool { return source.Capability == Setting })
	}
	a.From = a.From.With(f)
}
