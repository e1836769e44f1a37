package extract

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/datafile"
	"github.com/skilltest/skilltest/internal/parse/ir"
	"github.com/skilltest/skilltest/internal/parse/shell"
)

// A text of contents.txt flows like any other data, as an [act.Setting], through
// variables, pipes and files until it is written where it has an effect.

// settingsIn returns a source for each row of contents.txt that the text fits.
func settingsIn(text string) (f act.Flow) {
	text = squeeze(text)
	for _, rule := range contentRules() {
		if containsAny(text, rule.texts) {
			f = f.With(act.Flow{{Capability: act.Setting, Target: rule.path.String(), Labels: label.Of(rule.path, rule.gains)}})
		}
	}
	return f
}

// storeSettings labels a write for the settings that take effect in its file, and
// remembers them for a copy of the file.
func (s *scope) storeSettings(write *act.Act, settings act.Flow) {
	if len(settings) == 0 {
		return
	}
	for _, rule := range contentRules() {
		if write.Has(rule.path) && slices.ContainsFunc(settings, func(a *act.Act) bool { return a.Labels == label.Of(rule.path, rule.gains) }) {
			write.Mark(rule.gains)
		}
	}
	if file := s.fileOf(write); file != (fileID{}) {
		s.settings[file] = s.settings[file].With(settings)
	}
}

// ownSettings returns the settings in one of the skill's data files or public keys.
func (s *scope) ownSettings(target string) act.Flow {
	name, own := strings.CutPrefix(target, behavior.SkillDir+"/")
	if !own || !datafile.Is(name) && path.Ext(name) != ".pub" {
		return nil
	}
	file := fileID{target: target, script: name}
	settings, known := s.settings[file]
	if !known {
		f, _ := s.skill.File(name)
		text, _ := f.Text()
		settings = settingsIn(text)
		s.settings[file] = settings
	}
	return settings
}

// editors put text from their arguments into what they print or write.
var editors = []string{"jq", "yq", "tomlq", "dasel", "sed", "awk", "gawk", "perl", "add-member"}

// editedSettings returns the settings that a command's own words put in its output.
func editedSettings(name string, args []shell.Word) act.Flow {
	configures := len(args) > 2 && args[1].Text == "config"
	if !configures && !slices.Contains(editors, name) {
		return nil
	}
	return settingsIn(spellWords(args[1:]))
}

// Entry implements [powershell.System].
func (*scope) Entry(key, value string) act.Flow { return settingsIn(key + "=" + value) }

// printedSettings returns the settings in what a program inside a command prints.
func (s *scope) printedSettings(p *ir.Program) (f act.Flow) {
	if s.pinned == 0 {
		return nil
	}
	settingsOf := sync.OnceValue(func() func(ir.Value) act.Flow { return s.programSettings(p) })
	for _, call := range p.Calls {
		if slices.Contains([]string{"print", "sys.stdout.write", "console.log", "process.stdout.write"}, call.Name) {
			f = f.With(settingsOf()(call.Arg(0)))
		}
	}
	return f
}

// programSettings returns a function that gives the settings which a value holds.
func (s *scope) programSettings(p *ir.Program) func(ir.Value) act.Flow {
	var all act.Flow
	entries := map[label.Set][]int{}
	p.Entries(func(i int, text string) bool {
		if !s.descend(&s.budget.strings, len(text), limitStrings) {
			return false
		}
		for _, setting := range settingsIn(text) {
			all, entries[setting.Labels] = all.With(act.Flow{setting}), append(entries[setting.Labels], i)
		}
		return true
	})
	holds := make([]func(ir.Value) bool, len(all))
	for i, setting := range all {
		holds[i] = p.Holding(entries[setting.Labels])
	}
	return func(v ir.Value) (f act.Flow) {
		for _, one := range v.Alternatives() {
			f = f.With(settingsIn(one.Text))
		}
		for i := range all {
			if holds[i](v) {
				f = f.With(all[i : i+1])
			}
		}
		return f
	}
}
