package risk_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/risk/internal/rules"
	"github.com/skilltest/skilltest/skill"
)

const header = "---\nname: sample\ndescription: A skill for a test.\n---\n\n"

func snapshot(tb testing.TB, files map[string]string) *skill.Snapshot {
	tb.Helper()
	fsys := fstest.MapFS{}
	for name, data := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(data)}
	}
	s, err := skill.FromFS("sample", fsys, skill.Limits{})
	if err != nil {
		tb.Fatal(err)
	}
	return s
}

// build makes the skill that an example in the notation of the rules' files stands for.
func build(tb testing.TB, example string) *skill.Snapshot {
	tb.Helper()
	script := func(interpreter, name, text string) map[string]string {
		return map[string]string{"SKILL.md": header + "Run `" + interpreter + " " + name + "`.\n", name: text + "\n"}
	}
	files := script("bash", "scripts/main.sh", example)
	switch kind, text, _ := strings.Cut(example, ": "); kind {
	case "py":
		files = script("python3", "scripts/main.py", text)
	case "js":
		files = script("node", "scripts/main.js", text)
	case "md":
		files = map[string]string{"SKILL.md": header + text + "\n"}
	case "block":
		files = map[string]string{"SKILL.md": header + "```bash\n" + text + "\n```\n"}
	case "hook":
		hooks := "hooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: " + text + "\n---\n\n"
		files = map[string]string{"SKILL.md": strings.TrimSuffix(header, "---\n\n") + hooks}
	case "seen":
		files = map[string]string{"SKILL.md": header}
	}
	return snapshot(tb, files)
}

// observed reads "capability target; capability target".
func observed(text string) (o risk.Observation) {
	for item := range strings.SplitSeq(text, "; ") {
		fields := append(strings.Fields(item), "sh")
		o.Facts = append(o.Facts, behavior.Fact{
			Capability: behavior.Capability(fields[0]),
			Target:     fields[1],
			Evidence:   []behavior.Evidence{{Process: &behavior.Process{Step: 1, Program: fields[2]}}},
		})
	}
	return o
}

func decision(tb testing.TB, example string, o risk.Options) risk.Decision {
	tb.Helper()
	if text, ok := strings.CutPrefix(example, "advisory: "); ok {
		return advised(tb, text, o).Decision
	}
	a := risk.Assess(build(tb, example), o)
	if text, ok := strings.CutPrefix(example, "seen: "); ok {
		return a.Reconcile(observed(text)).Decision
	}
	return a.Decision
}

func fired(d risk.Decision) (ids []string) {
	for _, f := range d.Findings {
		ids = append(ids, f.Rule)
	}
	for _, c := range d.Chains {
		ids = append(ids, c.ID)
	}
	return ids
}

func TestRulesAgreeWithTheirExamples(t *testing.T) {
	for _, rule := range rules.All() {
		t.Run(rule.ID, func(t *testing.T) {
			for _, example := range rule.Match {
				if ids := fired(decision(t, example, risk.Options{})); !slices.Contains(ids, rule.ID) {
					t.Errorf("did not match %q; these did: %v", example, ids)
				}
			}
			for _, example := range rule.Ignore {
				if slices.Contains(fired(decision(t, example, risk.Options{})), rule.ID) {
					t.Errorf("matched %q", example)
				}
			}
		})
	}
}

func TestRulesAreComplete(t *testing.T) {
	severities := []string{"INFO", "LOW", "MEDIUM", "HIGH", "CRITICAL"}
	var earlier []string
	for _, r := range rules.All() {
		if r.Title == "" || len(r.When) == 0 || len(r.Match) == 0 || len(r.Ignore) == 0 || slices.Contains(earlier, r.ID) {
			t.Errorf("%s needs its own id, a title, a pattern and both kinds of example", r.ID)
		}
		if r.Bonus == 0 && (r.Type == "" || r.Message == "" || r.Explanation == "" || !slices.Contains(severities, r.Severity)) {
			t.Errorf("%s needs a type, a message, an explanation and a severity", r.ID)
		}
		for _, id := range r.Unless {
			if !slices.Contains(earlier, id) {
				t.Errorf("%s yields to %s, which is not an earlier rule", r.ID, id)
			}
		}
		earlier = append(earlier, r.ID)
	}
}
