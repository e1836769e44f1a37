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
	wantFound(t, dir, "plugin bare bare", "plugin broken broken", "skill e empty/skills/e", "plugin tools p", "skill s p/skills/s in p")
	wantFound(t, filepath.Join(dir, "p", "skills", "s"), "skill s . in p")
}

func TestPluginHoldsWhatItsManifestsReach(t *testing.T) {
	dir := files{
		".claude-plugin/plugin.json": `{"name": "p", "description": "Does things", "hooks": "./custom.json", "skills": "./skills/s"}`,
		"custom.json":                `{"hooks": {"Stop": [{"command": "python3 \"${CLAUDE_PLUGIN_ROOT}\/bin\/a.py\"; $CLAUDE_PLUGIN_ROOT/skills/s/b.sh; ./out"}]}}`,
		"bin/a.py":                   "from core.rules import x", "bin/computed.dat": "",
		"core/rules.py": "", "skills/s/b.sh": "node ../../lib/c.js", "lib/c.js": "require('../util/d')", "util/d.js": "",
		"out": "-> /nowhere", "README.md": "", "docs/a.md": "", "unused": "-> /nowhere", "skills/s/SKILL.md": "", "skills/s/notes.md": "",
	}.write(t)
	s, err := skill.Load(skill.Location{Kind: skill.KindPlugin, Dir: dir}, skill.Limits{})
	must(t, err)
	wantFiles(t, s, ".claude-plugin/plugin.json bin/a.py bin/computed.dat core/rules.py custom.json lib/c.js out skills/s/b.sh util/d.js")
	wantUnread(t, s, "out!")
	if _, ok := s.Main(); ok || s.Name() != "p" || s.FrontMatter().Description != "Does things" || !s.IsManifest("custom.json") {
		t.Errorf("the plugin is %q, %+v", s.Name(), s.FrontMatter())
	}
}
