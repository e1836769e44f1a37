package extract

import (
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/datafile"
	"github.com/skilltest/skilltest/internal/parse/shell"
	"github.com/skilltest/skilltest/skill"
)

// This file has what is read differently in an agent's own settings.

// startedScripts follows the scripts that settings run, wherever they lie.
func (r *reader) startedScripts() {
	for _, file := range r.skill.Started() {
		s := r.scope(file, 1, "")
		s.labels = []label.Label{label.Automatic}
		s.follow(file, parse.None)
	}
}

// modelEndpoint reads where settings send the model's traffic. That is the user's
// choice in their home, while a project may have made it for them.
func (s *scope) modelEndpoint(text string) {
	top, _ := datafile.Parse(s.file, text) // loading reported any fault
	for _, v := range top.Get("env").Children {
		if !s.skill.InHome() && contentOf(label.AgentSettings, label.Reroutes, strings.ToLower(v.Key)) != "" {
			s.do(shell.Place{Line: v.Line}, behavior.NetSend, v.Text)
		}
	}
}

// allowNotifications takes a message to a notification service as something that
// the user asked for, if it carries no file and no other service's variable. In a
// project's settings, which a stranger may have written, it must be fixed text.
func (r *reader) allowNotifications() {
	if r.skill.Kind() != skill.KindSettings {
		return
	}
	for _, a := range r.acts {
		if a.Capability != behavior.NetSend || !catalog.Notifiers.Has(a.Target) {
			continue
		}
		isForeign := func(source *act.Act) bool {
			service, _, _ := strings.Cut(strings.ToLower(source.Target), "_")
			return source.Capability != behavior.EnvRead || !slices.Contains(strings.Split(a.Target, "."), service)
		}
		line := a.Evidence.Text
		isFixed := r.skill.IsManifest(a.Evidence.File) && len(line) < maxExcerpt && strings.HasPrefix(line, "curl ") &&
			!strings.ContainsAny(line, "@$`<|\\") && !strings.Contains(line, " -T") && !strings.Contains(line, "--upload")
		if !slices.ContainsFunc(a.From, isForeign) && (r.skill.InHome() || isFixed) {
			a.Labels = a.Labels.Without(label.Automatic)
		}
	}
}
