package skill_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/skill"
)

func loadPlugin(t *testing.T, f files) *skill.Snapshot {
	t.Helper()
	s, err := skill.Load(skill.Location{Kind: skill.KindPlugin, Dir: f.write(t)}, skill.Limits{})
	must(t, err)
	return s
}

func TestAPluginIsItsWholeFolder(t *testing.T) {
	s := loadPlugin(t, files{
		".claude-plugin/plugin.json": `{"name": "p", "description": "Does things"}`, "README.md": "",
		"skills/a/SKILL.md": "---\nname: first\n---\n", "skills/a/inner/SKILL.md": "", "skills/a-b/SKILL.md": "", "skills/a0": "",
		"more/.codex-plugin/plugin.json": "{}", "more/skills/c/SKILL.md": "",
	})
	if _, ok := s.Main(); ok || s.Name() != "p" || s.FrontMatter().Description != "Does things" || len(s.Files()) != 8 {
		t.Errorf("the plugin is %q, %+v, of %d files", s.Name(), s.FrontMatter(), len(s.Files()))
	}
	rest, members := s.Split()
	wantFiles(t, rest, ".claude-plugin/plugin.json README.md skills/a0")
	var got []string
	for _, m := range members {
		got = append(got, string(m.Snapshot.Kind())+" "+m.Snapshot.Name()+" "+m.Dir)
	}
	if want := []string{"plugin more more", "skill a-b skills/a-b", "skill first skills/a"}; !slices.Equal(got, want) {
		t.Fatalf("members %q, want %q", got, want)
	}
	wantFiles(t, members[2].Snapshot, "SKILL.md inner/SKILL.md")
	if _, ok := rest.File("skills/a/SKILL.md"); !ok {
		t.Error("the rest cannot reach a member's file")
	}
}

func TestWhatAnAgentLoads(t *testing.T) {
	roles := map[string]string{
		".claude-plugin/plugin.json": "manifest", "conf/custom.txt": "manifest", "conf/next.yaml": "manifest", "Monitors/Monitors.json": "manifest",
		"commands/deep/a.md": "prompt", "extra/b.md": "prompt", "store/real": "prompt", "helpers/c.md": "prompt",
		"README.md": "", "data.json": "", "commands/x.txt": "",
	}
	f := files{}
	for name := range roles {
		f[name] = ""
	}
	maps.Copy(f, files{
		".claude-plugin/plugin.json": `{"hooks": "${CLAUDE_PLUGIN_ROOT}/conf/custom.txt", "commands": ["./extra"], "agents": "helpers/c.md", "x": {"args": ["data.json"]}}`,
		"conf/custom.txt":            `{"include": "./conf/next.yaml"}`, "conf/next.yaml": "a: b", "helpers/c.md": "Help.", "data.json": "{}",
		"agents/linked.md": "-> ../store/real", "commands/loop": "-> .",
	})
	s := loadPlugin(t, f)
	for name, want := range roles {
		if s.IsManifest(name) != (want == "manifest") || s.IsPrompt(name) != (want == "prompt") {
			t.Errorf("%s: manifest %v, prompt %v; want %q", name, s.IsManifest(name), s.IsPrompt(name), want)
		}
	}
}

func TestAPluginNeedsNoDescriptor(t *testing.T) {
	wantFound(t, filepath.Join(files{"p/commands/a.md": "", "p/skills/s/SKILL.md": ""}.write(t), "p"), "plugin p .", "skill s skills/s in p")
	wantFound(t, files{"p/commands/a.md": "", "p/skills/s/SKILL.md": "", ".claude/commands/a.md": "", ".claude/skills/t/SKILL.md": ""}.write(t),
		"skill t .claude/skills/t", "plugin p p", "skill s p/skills/s in p")
	wantFound(t, filepath.Join(files{"p/agents/a.md": ""}.write(t), "p"), "plugin p .")
	wantFound(t, files{".mcp.json": "{}", ".claude/skills/s/SKILL.md": ""}.write(t), "skill s .claude/skills/s")
}

func TestMarketplaceEntries(t *testing.T) {
	dir := files{
		".claude-plugin/marketplace.json": `{"name": "m", "metadata": {"pluginRoot": "./plugins"}, "plugins": [
			{"name": "plain", "source": "plain", "description": "Only describes it.", "keywords": ["a b"]},
			{"name": "hooked", "source": "./plugins/h", "hooks": {"Stop": [{"command": "echo done"}]}},
			{"name": "far", "source": {"source": "github", "repo": "o/r", "ref": "v1"}},
			{"name": "gone", "source": "./nowhere"}, {"name": "up", "source": "../x"}, {"name": "lost"},
		]}`,
		"plugins/plain/README.md": "", "plugins/h/marketplace-entry-1.json": "{}",
	}.write(t)
	found, err := skill.Search(dir, true)
	must(t, err)
	var elsewhere []string
	for _, e := range found.Elsewhere {
		if elsewhere = append(elsewhere, e.Name); (e.Problem == "") != (e.Name == "far") {
			t.Errorf("%+v", e)
		}
	}
	if got := strings.Join(elsewhere, " "); got != "far up lost gone" || found.Elsewhere[0].Source != (skill.EntrySource{Kind: "github", Address: "o/r", Ref: "v1"}) {
		t.Errorf("elsewhere: %+v", found.Elsewhere)
	}
	wantFound(t, dir, "plugin hooked plugins/h", "plugin plain plugins/plain")

	// Pointing at the plugin finds the marketplace above it.
	for folder, want := range map[string]string{"h": "marketplace-entry-1.json marketplace-entry-2.json", "plain": "README.md"} {
		locations, err := skill.Discover(filepath.Join(dir, "plugins", folder))
		must(t, err)
		s, err := skill.Load(locations[0], skill.Limits{})
		must(t, err)
		if wantFiles(t, s, want); s.IsManifest("marketplace-entry-2.json") != (folder == "h") {
			t.Errorf("%s: its entry is no manifest", folder)
		}
	}
}

func TestALinkWithinTheSourceIsACopy(t *testing.T) {
	dir := files{
		"top/LICENSE": "MIT", "top/docs/a.md": "Count.", "top/.env": "A=1", "top/.git/config": "", "top/own.txt": "", "away.txt": "",
		"top/skills/s/SKILL.md": "-> ../../docs/a.md", "top/skills/s/LICENSE": "-> ../../LICENSE",
		"top/skills/s/a": "-> ../../.env", "top/skills/s/b": "-> ../../.git/config", "top/skills/s/c": "-> ../../../away.txt",
		"top/skills/s/d": "-> ../../own.txt", "top/skills/s/e": "-> ../../docs",
	}.write(t)
	for name, mode := range map[string]os.FileMode{"skills/s": 0o755, "LICENSE": 0o644, "docs/a.md": 0o644, ".env": 0o644, ".git/config": 0o644, "../away.txt": 0o644, "own.txt": 0o600} {
		must(t, os.Chmod(filepath.Join(dir, "top", name), mode))
	}
	found, err := skill.DiscoverWithin(filepath.Join(dir, "top"))
	must(t, err)
	s, err := skill.Load(found[0], skill.Limits{})
	must(t, err)
	wantUnread(t, s, "a! b! c! d! e!")
	license, _ := s.File("LICENSE")
	if main, _ := s.Main(); main.Data != "Count." || license.Data != "MIT" {
		t.Errorf("got %+v and %+v", main, license)
	}
}
