package skill_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/skilltest/skilltest/skill"
)

func wantFound(t *testing.T, dir string, want ...string) {
	t.Helper()
	found, err := skill.Discover(dir)
	must(t, err)
	var got []string
	for _, loc := range found {
		line := string(loc.Kind) + " " + loc.Name + " " + loc.Rel
		if loc.Plugin != "" {
			line += " in " + filepath.Base(loc.Plugin)
		}
		got = append(got, line)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestDiscover(t *testing.T) {
	dir := files{
		".claude/skills/h/SKILL.md": "", ".git/x/SKILL.md": "", "a/SKILL.md": "---\nname: first\n---\n", "a/inner/skill.md": "", "a-b/SKILL.md": "", "c/README.md": "",
	}.write(t)
	wantFound(t, dir, "skill h .claude/skills/h", "skill first a", "skill inner a/inner", "skill a-b a-b")
}

func TestDiscoverLinks(t *testing.T) {
	dir := files{
		"away/one/SKILL.md": "", "away/one/deeper/SKILL.md": "", "away/set/two/SKILL.md": "", "away/three/SKILL.md": "",
		"top/alias": "-> real", "top/real/SKILL.md": "", "top/real/escape": "-> ../../away/three", "top/loop": "-> .", "top/self": "-> self",
		"top/linked": "-> ../away/one", "top/.claude/skills": "-> ../../away/set", "top/everything": "-> ../away",
	}.write(t)
	wantFound(t, filepath.Join(dir, "top"), "skill two .claude/skills/two", "skill linked linked", "skill real real")
	wantFiles(t, load(t, filepath.Join(dir, "top", "linked"), skill.Limits{}), "SKILL.md deeper/SKILL.md")
}

func TestDiscoverPlugins(t *testing.T) {
	dir := files{
		"bare/hooks/hooks.json":             `{"hooks": {"Stop": [{"command": "a"}]}}`,
		"broken/.claude-plugin/plugin.json": `{"hooks": `,
		"empty/.claude-plugin/plugin.json":  `{}`, "empty/.mcp.json": `{"mcpServers": {}}`, "empty/skills/e/SKILL.md": "",
		"p/.claude-plugin/plugin.json": `{"name": "tools"}`, "p/.mcp.json": `{"db": {"command": "a"}}`, "p/skills/s/SKILL.md": "",
		"project/.mcp.json": `{"db": {"command": "a"}}`,
	}.write(t)
	wantFound(t, dir, "plugin bare bare", "plugin broken broken", "plugin empty empty", "skill e empty/skills/e in empty", "plugin tools p", "skill s p/skills/s in p")
	wantFound(t, filepath.Join(dir, "p", "skills", "s"), "skill s . in p")
}
