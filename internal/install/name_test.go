package install

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFolderFor(t *testing.T) {
	for name, want := range map[string]string{
		"pdf-tools": "pdf-tools", "My Skill": "my-skill", "../../x": "x", `a\b/c`: "a-b-c", ".git": "git", "-rf": "rf",
		"a\x1b[2Jb": "a-2jb", "NUL": "skill-nul", "com1.txt": "skill-com1.txt", "a:b": "a-b", "x. ": "x", "comb": "comb",
		strings.Repeat("a", 63) + ".b": strings.Repeat("a", 63),
	} {
		if got := folderFor(name); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
	if folderFor("笔记") == folderFor("文档") {
		t.Error("names in another script share a folder")
	}
}

func TestNoNameSteers(t *testing.T) {
	plain := regexp.MustCompile(`^[a-z0-9_]([a-z0-9._-]{0,62}[a-z0-9_])?$`)
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.OneOf(rapid.String(), rapid.StringMatching(`([./\\ -]|nul|COM1|a)*`)).Draw(t, "name")
		if got := folderFor(name); !plain.MatchString(got) || isDevice(got) {
			t.Fatalf("got %q", got)
		}
	})
}
