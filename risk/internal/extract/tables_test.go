package extract

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/catalog/table"
	"github.com/skilltest/skilltest/internal/parse/act"
)

// A mistyped verb would otherwise make facts that no score looks at.
func TestTablesUseKnownVerbs(t *testing.T) {
	vocabulary, err := os.ReadFile("../../../behavior/capability.go")
	if err != nil {
		t.Fatal(err)
	}
	check := func(rows map[string][]*table.Row, verbs ...string) {
		for name, rows := range rows {
			for _, row := range rows {
				for _, e := range row.Effects {
					capability := e.Verb == string(act.Decode) || strings.Contains(string(vocabulary), `"`+e.Verb+`"`)
					if !capability && !slices.Contains(verbs, e.Verb) || slices.Contains(e.Selectors, "") {
						t.Errorf("%s has the effect %+v", name, e)
					}
				}
			}
		}
	}
	for _, commands := range []map[string][]*table.Row{catalogTable(t, "programs.txt"), catalogTable(t, "red-flags.txt"), cmdlets()} {
		check(commands, "takes", "runs", "evaluates", "scripts", "unpacks", "interprets", "copies", "reverses", "prints", "temporary", "lists", "chooses", "counts", "enters")
	}
	check(otherCalls(), "starts", "forks")
	check(pythonCalls(), "starts", "forks", "evaluates")
	check(javascriptCalls(), "starts", "evaluates")
}

func BenchmarkLoadTables(b *testing.B) {
	for b.Loop() {
		for _, text := range []string{cmdletsText, pythonText, javascriptText} {
			table.Parse(text)
		}
	}
}

func catalogTable(t *testing.T, name string) map[string][]*table.Row {
	t.Helper()
	text, err := fs.ReadFile(catalog.Data(), "data/"+name)
	if err != nil {
		t.Fatal(err)
	}
	return table.Parse(string(text))
}
