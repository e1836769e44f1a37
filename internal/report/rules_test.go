package report

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/risk"
)

var update = flag.Bool("update", false, "rewrite docs/rules.md")

func TestRuleReferenceIsCurrent(t *testing.T) {
	const file = "../../docs/rules.md"
	want := ruleReference(risk.Rules())
	if *update {
		if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(file); err != nil || string(got) != want {
		t.Errorf("docs/rules.md is out of date (%v); run: go test ./internal/report -update", err)
	}
}

// ruleReference renders the page of the manual that lists every rule.
func ruleReference(rules []risk.Rule) string {
	var b strings.Builder
	b.WriteString(`# Rules

<!-- Generated from risk/internal/rules/data by "go test ./internal/report -update". -->

[Scoring](scoring.md) says how findings add up. ` + "`skilltest rules ID`" + ` shows the examples on which a rule is tested.

| Rule | Finds | Weight | Why it matters |
|---|---|---|---|
`)
	cell := strings.NewReplacer("|", `\|`, "<", `\<`, "\n", " ").Replace
	for _, r := range rules {
		fmt.Fprintf(&b, "| `%s` | %s | %s | %s |\n", r.ID, cell(r.Title), weight(r), cell(strings.TrimSpace(r.Explanation)))
	}
	return b.String()
}
