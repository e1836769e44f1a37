package released

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/install/ledger"
	"github.com/skilltest/skilltest/internal/testenv"
)

// wantText checks that an output has some words, however its lines are broken.
func wantText(t *testing.T, out []byte, want string) {
	t.Helper()
	if !strings.Contains(strings.Join(strings.Fields(string(out)), " "), want) {
		t.Errorf("%q is missing from:\n%s", want, out)
	}
}

// restorePlugin installs the plugin with the release's records of it, and returns its folder.
func (u user) restorePlugin() string {
	u.t.Helper()
	dir, state := u.home+"/.claude/plugins/cache/kit/harbour/1.0.0", u.home+"/.local/state/skilltest/installed"
	testenv.Must(u.t, os.CopyFS(dir, os.DirFS(release+"/plugin")))
	testenv.Must(u.t, os.MkdirAll(state, 0o700))
	saved, _ := filepath.Glob(release + "/approved-plugin/state/installed/*")
	for _, file := range saved {
		doc := bytes.ReplaceAll(read(u.t, file), []byte("/home/user"), []byte(u.home))
		name := fmt.Sprintf("%s/%.12x.json", state, sha256.Sum256([]byte(roundTrip[ledger.Record](u.t, doc).Dir)))
		testenv.Must(u.t, os.WriteFile(name, doc, 0o600))
	}
	return dir
}

func TestPluginRecordCoversOnlyHooks(t *testing.T) {
	u := newUser(t)
	u.dir = t.TempDir() // a project without skills
	dir := u.restorePlugin()
	out := u.run(0, "installed", "--json")
	if len(documents(t, out)) != 1 || bytes.Contains(out, []byte("changedFiles")) {
		t.Errorf("want one plugin, with no changes:\n%s", out)
	}
	wantFields(t, out, `.installed.state="partial"`)
	wantText(t, u.run(0, "installed"), "the approval covered only its hooks and servers, and skills one by one; --approve renews it")
	wantText(t, u.run(0, "installed", "harbour"), "skilltest installed harbour --approve")

	// What the records did cover is still watched.
	for _, file := range []string{"hooks/hello.sh", "skills/greet/SKILL.md"} {
		was := read(t, dir, file)
		testenv.Must(t, os.WriteFile(dir+"/"+file, append(was, '\n'), 0o644))
		out = u.run(20, "installed", "--json")
		wantFields(t, out, `.installed.state="changed"`, fmt.Sprintf(".installed.changedFiles.0.path=%q", file))
		testenv.Must(t, os.WriteFile(dir+"/"+file, was, 0o644))
	}

	wantFields(t, u.run(0, "installed", "--approve", "--json"), `.installed.state="approved"`)
	testenv.Must(t, os.WriteFile(dir+"/README.md", []byte("Edited.\n"), 0o644))
	wantFields(t, u.run(20, "installed", "--json"), `.installed.changedFiles.0.path="README.md"`)
}

func TestPluginAttestationSaysWhatItCovered(t *testing.T) {
	u := newUser(t)
	verify := func(code int, name, report string, more ...string) []byte {
		return u.run(code, append([]string{"attest", "verify", "plugin", "--key", "attestation/throwaway-key.pub",
			"--attestation", "attestation/" + name + ".intoto.jsonl", "--report", "reports/" + report}, more...)...)
	}
	wantText(t, verify(20, "harbour", "scan-plugin.json"), "covered only the plugin's hooks and servers")
	wantFields(t, verify(20, "harbour", "scan-plugin.json", "--json"), ".valid=false", ".coversOnlyHooks=true")
	wantText(t, verify(20, "greet", "scan-plugin-skill.json"), "covered only the skill greet")
	verify(0, "greet", "scan-plugin-skill.json", "--skill", "greet")
}

func TestDiffAgainstPluginReport(t *testing.T) {
	u := newUser(t)
	wantText(t, u.run(0, "diff", "reports/scan-plugin.json", "plugin"), "read only the plugin's hooks and servers")
	wantFields(t, u.run(0, "diff", "reports/scan-plugin.json", "plugin", "--json"), ".old.coversOnlyHooks=true")
}
