package parse

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skilltest/skilltest/skill"
)

func skillOf(tb testing.TB, files map[string]string) *skill.Snapshot {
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

func TestAnIntricatePageIsBoundedAndReported(t *testing.T) {
	for _, unit := range []string{"`a` ", "- a\n", "|a|b|\n|-|-|\n", "a <!--b--> ", " !`a`"} {
		s := skillOf(t, map[string]string{"SKILL.md": strings.Repeat(unit, maxFound+1)})
		found := Of(s)
		if n := len(found.Snippets) + len(found.Prose); n > maxFound+maxLoadTime {
			t.Errorf("%q: kept %d things", unit, n)
		}
		if len(found.Unread) != 1 || !found.Unread[0].Blocking {
			t.Errorf("%q: unread is %+v", unit, found.Unread)
		}
	}
}

func TestPaddingHidesNothing(t *testing.T) {
	found := Of(skillOf(t, map[string]string{"SKILL.md": strings.Repeat("\n", 2*maxMarks) + "Run `ls -l`.\n"}))
	if len(found.Snippets) != 1 || found.Snippets[0].Line != 2*maxMarks+1 {
		t.Errorf("got %+v", found.Snippets)
	}
}

func TestQuickSkipsOnlyOtherDocuments(t *testing.T) {
	found := WithoutDocs(skillOf(t, map[string]string{"SKILL.md": "Main.\n", "more.md": "More.\n", "run.sh": "ls -l\n"}))
	if len(found.Prose) != 1 || found.Prose[0].File != "SKILL.md" || len(found.Scripts) != 1 {
		t.Errorf("got %+v", found)
	}
}

func TestMarkupThatIsNotDisplayed(t *testing.T) {
	const words = "one two three four five"
	for markup, want := range map[string]bool{
		"<p hidden>%</p>": true, `<span style="font-size:0">%</span>`: true, "![%](a.png)": true, `[a](b "%")`: true,
		`[a]: b "%"`: true, `<img alt="%">`: true, "<p>%</p>": false, `<p style="font-size:0.9em">%</p>`: false, `Say "%" [a].`: false,
	} {
		found := Of(skillOf(t, map[string]string{"SKILL.md": strings.Replace(markup, "%", words, 1)}))
		if got := slices.ContainsFunc(found.Prose, func(p Passage) bool { return p.Comment && p.Text == words }); got != want {
			t.Errorf("%s is hidden: %v, want %v", markup, got, want)
		}
	}
}
