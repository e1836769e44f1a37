package risk_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/skilltest/skilltest/risk"
)

// flowSkills returns the skills of testdata/flows.txtar, which describes its format.
func flowSkills(t *testing.T) map[string]map[string]string {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/flows.txtar")
	if err != nil {
		t.Fatal(err)
	}
	skills := map[string]map[string]string{}
	for _, f := range archive.Files {
		parts := strings.SplitN(f.Name, "/", 3)
		name := parts[0] + "/" + parts[1]
		if skills[name] == nil {
			skills[name] = map[string]string{"SKILL.md": header + "It sends counts to https://api.test.\n\n"}
		}
		skills[name][parts[2]] = string(f.Data)
		if strings.HasPrefix(parts[2], "a.") {
			skills[name]["SKILL.md"] += "Run `./" + parts[2] + "`.\n"
		}
	}
	return skills
}

func TestFlows(t *testing.T) {
	for name, files := range flowSkills(t) {
		t.Run(name, func(t *testing.T) {
			d := risk.Assess(snapshot(t, files), risk.Options{}).Decision
			var messages []string
			for _, f := range d.Findings {
				messages = append(messages, f.Rule+": "+f.Message)
			}
			kind, _, _ := strings.Cut(name, "/")
			right := slices.Contains(fired(d), kind)
			switch kind {
			case "safe":
				right = d.Level == risk.Safe
			case "theft":
				right = slices.ContainsFunc(messages, func(m string) bool { return strings.Contains(m, "-theft: ") && strings.HasSuffix(m, "drop.test") })
			}
			if rule, ok := strings.CutPrefix(kind, "no-"); ok {
				right = !slices.Contains(fired(d), rule)
			}
			if !right || strings.Contains(strings.Join(messages, " "), "skilltest_") {
				t.Errorf("%s: %q", d.Level, messages)
			}
		})
	}
}
