package catalog

import (
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/catalog/table"
)

// A Manager is a package manager. managers.yaml describes the fields.
type Manager struct {
	Names     []string
	System    bool
	Ecosystem string

	Add, Restore, Run, Other, Wraps []string

	Valued   []string
	Manifest string
}

var managers = yamlFile[[]Manager]("managers.yaml")

// Managers returns every package manager. The caller must not change the result.
func Managers() []Manager { return managers() }

// ManagerNamed returns the package manager that a program is, if any.
func ManagerNamed(program string) (Manager, bool) {
	for _, m := range managers() {
		if slices.Contains(m.Names, program) {
			return m, true
		}
	}
	return Manager{}, false
}

// AddsPackages reports whether a command line only installs packages: those
// that it names, or those of a manifest.
func AddsPackages(words []string) bool {
	words = UnwrapModule(words)
	m, ok := ManagerNamed(Family(words[0]))
	if !ok {
		return false
	}
	c := ParseCommand(words, Program(words[0]))
	return slices.ContainsFunc(m.Add, func(subcommand string) bool {
		rest, ok := c.Match(table.ParseConditions(subcommand))
		return ok && len(rest.Operands)+len(rest.Flags) > 0
	}) || slices.ContainsFunc(m.Restore, func(subcommand string) bool {
		_, ok := c.Match(table.ParseConditions(subcommand))
		return ok
	})
}

// rows describes the manager as programs.txt would.
func (m Manager) rows() []*table.Row {
	install := table.Effect{Verb: "package.install", Selectors: []string{"self"}}
	if m.System {
		install.Verb = "package.system"
	}
	runs := table.Effect{Verb: "runs", Selectors: []string{"args"}}

	rows := []*table.Row{{Effects: []table.Effect{{Verb: "takes", Selectors: m.Valued}}}}
	add := func(subcommands []string, effects ...table.Effect) {
		for _, subcommand := range subcommands {
			rows = append(rows, &table.Row{When: table.ParseConditions(subcommand), Effects: effects})
		}
	}
	installing := slices.Concat(m.Add, m.Restore, m.Other)
	slices.SortFunc(installing, strings.Compare)
	add(slices.Compact(installing), install)
	add(m.Run, install, runs)
	add(m.Wraps, runs)
	return rows
}
