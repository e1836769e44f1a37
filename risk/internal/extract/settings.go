package extract

import (
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/host/lazy"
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

// allowOrdinaryUses marks two things that users set up on purpose, and that would
// be a surprise in a skill: a notification, and a helper that fetches the agent's key.
func (r *reader) allowOrdinaryUses() {
	if r.skill.Kind() != skill.KindSettings {
		return
	}
	helpers := r.helperLines()
	for _, a := range r.acts {
		switch {
		case a.Capability == behavior.NetSend && r.isNotification(a):
			a.Labels = a.Labels.Without(label.Automatic)
			a.Mark(label.Declared)
		case a.Capability == behavior.FileRead && helpers[behavior.Evidence{File: a.Evidence.File, Line: a.Evidence.Line}]:
			a.Mark(label.Declared)
		}
	}
}

// helperLines returns the places of the user's own helpers, such as apiKeyHelper.
func (r *reader) helperLines() map[behavior.Evidence]bool {
	lines := map[behavior.Evidence]bool{}
	for _, f := range r.skill.Files() {
		if text, _ := f.Text(); r.skill.InHome() && r.skill.IsManifest(f.Path) {
			top, _ := datafile.Parse(f.Path, text) // loading reported any fault
			for _, n := range top.Children {
				if strings.HasSuffix(n.Key, "Helper") {
					lines[behavior.Evidence{File: f.Path, Line: n.Line}] = true
				}
			}
		}
	}
	return lines
}

// isNotification reports whether a request carries fixed text or, from the user's
// own settings, goes to a notification service with no file and no other
// service's variable. A stranger may have written a project's settings.
func (r *reader) isNotification(a *act.Act) bool {
	if len(a.From) == 0 && r.skill.IsManifest(a.Evidence.File) && postsFixedText(a.Evidence.Text) {
		return !catalog.PasteSites.Has(a.Target) && !catalog.Tunnels.Has(a.Target) && !a.Has(label.Address)
	}
	toWebhook := a.Target == behavior.Any && strings.Contains(a.Evidence.Text, "WEBHOOK")
	isForeign := func(source *act.Act) bool {
		service, _, _ := strings.Cut(strings.ToLower(source.Target), "_")
		isOwn := a.Target != behavior.Any && slices.Contains(strings.Split(a.Target, "."), service) || strings.Contains(source.Target, "WEBHOOK")
		return source.Capability != behavior.EnvRead || !isOwn
	}
	return r.skill.InHome() && (catalog.Notifiers.Has(a.Target) || toWebhook) && !slices.ContainsFunc(a.From, isForeign)
}

// plainOptions are those of curl that read no file and no input, unless their value has "@" or "<".
var plainOptions = lazy.Regexp(`^(-[fsSL]+|-[XHdFmo]|--(data|form|header|request|silent|fail|json|max-time))$`)

// postsFixedText reports whether a line is one call of curl that sends only what the line shows.
func postsFixedText(line string) bool {
	words := strings.Fields(line)
	return len(line) < maxExcerpt && strings.HasPrefix(line, "curl ") && !strings.ContainsAny(line, "@$`<|;\\") && !strings.Contains(line, "& ") &&
		!slices.ContainsFunc(words, func(word string) bool {
			word = strings.NewReplacer(`"`, "", `'`, "").Replace(word)
			return strings.HasPrefix(word, "-") && !plainOptions().MatchString(word)
		})
}
