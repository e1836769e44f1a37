package source

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/skill"
)

// enter makes a folder of sources, and makes it the working directory.
func enter(t *testing.T) {
	t.Helper()
	const hooks = `{"hooks": {"Stop": [{"command": "true"}]}}`
	files := map[string]string{
		"one/deep/notes/SKILL.md": "",
		"nest/SKILL.md":           "", "nest/inner/SKILL.md": "",
		"two/a/SKILL.md": "---\nname: alpha\n---\n", "two/b/SKILL.md": "---\nname: \"be\\eta\"\n---\n",
		"copies/.claude/skills/x/SKILL.md": "same", "copies/skills/x/SKILL.md": "same",
		"forks/a/x/SKILL.md": "this", "forks/b/x/SKILL.md": "that",
		"posing/SKILL.md": "---\nname: real\n---\n", "posing/real/SKILL.md": "other",
		"plugin/hooks/hooks.json": hooks, "plugin/skills/s/SKILL.md": "",
		"hooks-only/hooks/hooks.json": hooks,
		"empty/README.md":             "", "a.zip": "",
	}
	for i := range 30 {
		files[fmt.Sprintf("many/s%02d/SKILL.md", i)] = ""
	}
	t.Chdir(t.TempDir())
	for name, data := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(data), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFolders(t *testing.T) {
	enter(t)
	for _, tt := range []struct {
		arg  string
		o    Options
		want string
	}{
		{"one", Options{}, "skill deep/notes"},
		{"nest", Options{}, "skill ."},
		{"nest/SKILL.md", Options{All: true}, "skill ."},
		{"nest/", Options{All: true}, "skill ., skill inner"},
		{"nest", Options{Skill: "inner"}, "skill inner"},
		{"two", Options{Skill: "alpha"}, "skill a"},
		{"two", Options{Skill: "ALPHA"}, "skill a"},
		{"two", Options{Skill: "./b/"}, "skill b"},
		{"two", Options{Skill: "two/b/SKILL.md"}, "skill b"},
		{"copies", Options{}, "skill .claude/skills/x"},
		{"copies", Options{Skill: "x"}, "skill .claude/skills/x"},
		{"forks", Options{Skill: "b/x"}, "skill b/x"},
		{"plugin", Options{}, "plugin ."},
		{"plugin", Options{PreferSkill: true}, "skill skills/s"},
		{"plugin", Options{Skill: "plugin"}, "plugin ."},
		{"plugin", Options{All: true}, "plugin ., skill skills/s"},
		{"hooks-only", Options{}, "plugin ."},
	} {
		src, err := Open(t.Context(), tt.arg, tt.o)
		if err != nil {
			t.Fatalf("%s %+v: %v", tt.arg, tt.o, err)
		}
		var got []string
		for _, s := range src.Picked {
			got = append(got, string(s.Kind)+" "+s.Rel)
			if snapshot, err := s.Load(); err != nil || snapshot.Name() != s.Name || s.Origin != skill.Local {
				t.Errorf("loading %+v: %v", s, err)
			}
		}
		if strings.Join(got, ", ") != tt.want {
			t.Errorf("%s %+v: got %q, %v; want %q", tt.arg, tt.o, got, err, tt.want)
		}
	}
}

func TestFolderErrors(t *testing.T) {
	enter(t)
	for _, tt := range []struct {
		arg  string
		o    Options
		code fault.Code
		says string
	}{
		{"", Options{}, fault.Usage, "empty"},
		{"two", Options{Skill: "alpha", All: true}, fault.Usage, "--skill and --all"},
		{"empty", Options{All: true}, fault.SkillNotFound, "no SKILL.md in empty"},
		{"nets", Options{}, fault.SkillNotFound, "did you mean nest?"},
		{"one/deap/notes", Options{}, fault.SkillNotFound, "did you mean " + filepath.FromSlash("one/deep/notes?")},
		{"./on/deap/notes", Options{}, fault.SkillNotFound, "did you mean"},
		{"two", Options{Skill: "alpah"}, fault.SkillNotFound, "did you mean alpha?"},
		{"two", Options{Skill: "unheard-of"}, fault.SkillNotFound, "\n  alpha"},
		{"two", Options{}, fault.SkillAmbiguous, `"be\x1bta"  b`},
		{"many", Options{}, fault.SkillAmbiguous, "s11\n  and 18 more"},
		{"forks", Options{Skill: "x"}, fault.SkillAmbiguous, "--skill ./PATH"},
		{"posing", Options{Skill: "real"}, fault.SkillAmbiguous, "they differ"},
		{"forks", Options{Limits: skill.Limits{FileBytes: 1}}, fault.SkillAmbiguous, "holds 2 skills"},
		{"empty/README.md", Options{}, fault.BadInput, "neither a folder nor a SKILL.md"},
		{"a.zip", Options{}, fault.BadInput, "cannot unpack a.zip"},
	} {
		if _, err := Open(t.Context(), tt.arg, tt.o); err == nil || fault.From(err).Code != tt.code || !strings.Contains(err.Error(), tt.says) {
			t.Errorf("%s %+v: got %v; want %s with %q", tt.arg, tt.o, err, tt.code, tt.says)
		}
	}
}
