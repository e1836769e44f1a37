package released

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/install/ledger"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/probes"
	"github.com/skilltest/skilltest/sandbox"
	"github.com/skilltest/skilltest/sandbox/worktree"
)

const release = "../../../testdata/released/7e624fc"

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	testenv.Must(t, err)
	return data
}

// A user has a scratch home, and works in a copy of the release's files.
type user struct {
	t         *testing.T
	home, dir string
}

func newUser(t *testing.T) user {
	t.Helper()
	home, err := filepath.EvalSymlinks(t.TempDir())
	testenv.Must(t, err)
	u := user{t, home, t.TempDir()}
	testenv.Must(t, os.CopyFS(u.dir, os.DirFS(release)))
	return u
}

// run runs skilltest, wants that exit code, and returns its standard output.
func (u user) run(code int, args ...string) []byte {
	u.t.Helper()
	cmd := exec.CommandContext(u.t.Context(), testenv.Binary(u.t), args...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = u.dir, &stderr
	cmd.Env = []string{
		"HOME=" + u.home, "PATH=/usr/bin:/bin", "TMPDIR=" + u.home,
		// Never the machine's own engine or daemon.
		"DOCKER_HOST=unix://" + u.home + "/none", "LIBVIRT_DEFAULT_URI=qemu+unix:///system?socket=" + u.home + "/none",
	}
	out, err := cmd.Output()
	if cmd.ProcessState.ExitCode() != code {
		u.t.Fatalf("skilltest %s: %v, want exit code %d\n%s%s", strings.Join(args, " "), err, code, out, &stderr)
	}
	return out
}

// wantFields checks the JSON values at some paths of a document, each given as
// a line of the form that leaves returns.
func wantFields(t *testing.T, doc []byte, want ...string) {
	t.Helper()
	got := leaves("", doc)
	for _, field := range want {
		if !slices.Contains(got, field) {
			t.Errorf("%s is missing or has changed", field)
		}
	}
}

// leaves returns a line such as `.decision.level="SAFE"` for each scalar, empty
// list and empty object in a JSON document.
func leaves(path string, doc json.RawMessage) (lines []string) {
	var object map[string]json.RawMessage
	var list []json.RawMessage
	var text *string
	switch {
	case json.Unmarshal(doc, &object) == nil && len(object) > 0:
		for key, value := range object {
			lines = append(lines, leaves(path+"."+key, value)...)
		}
	case json.Unmarshal(doc, &list) == nil && len(list) > 0:
		for i, value := range list {
			lines = append(lines, leaves(fmt.Sprint(path, ".", i), value)...)
		}
	case json.Unmarshal(doc, &text) == nil && text != nil:
		lines = []string{fmt.Sprintf("%s=%q", path, *text)}
	default:
		lines = []string{path + "=" + string(bytes.TrimSpace(doc))}
	}
	return lines
}

// roundTrip decodes doc as today's type, and checks that encoding the result
// gives back every value. New fields may appear.
func roundTrip[T report.Report | ledger.Record | eventLine](t *testing.T, doc []byte) (value T) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(doc))
	decoder.DisallowUnknownFields()
	testenv.Must(t, decoder.Decode(&value))
	again, err := json.Marshal(&value)
	testenv.Must(t, err)
	wantFields(t, again, leaves("", doc)...)
	return value
}

// documents splits a report, or the several that --all writes.
func documents(t *testing.T, data []byte) (docs []json.RawMessage) {
	t.Helper()
	for decoder := json.NewDecoder(bytes.NewReader(data)); decoder.More(); {
		var doc json.RawMessage
		testenv.Must(t, decoder.Decode(&doc))
		docs = append(docs, doc)
	}
	return docs
}

func TestReports(t *testing.T) {
	for _, tt := range []struct {
		file  string
		code  int
		shows []string
	}{
		{"scan-skill.json", 0, []string{"tides", "SAFE"}},
		{"scan-all.jsonl", 0, []string{"harbour", "greet", "SAFE"}},
		{"scan-plugin.json", 0, []string{"harbour", "SAFE"}},
		{"run.json", 20, []string{"leaky", "CRITICAL", "~/.aws/credentials", "collect.example.test"}},
		{"verify.json", 0, []string{"tides", "scripts/tides.sh"}},
	} {
		t.Run(tt.file, func(t *testing.T) {
			u, file := newUser(t), "reports/"+tt.file
			saved := read(t, release, file)
			for _, doc := range documents(t, saved) {
				roundTrip[report.Report](t, doc)
			}
			if got := u.run(tt.code, "report", file, "--json"); !bytes.Equal(got, saved) {
				t.Errorf("the JSON has changed on the way:\n%s", got)
			}
			for _, format := range []string{"text", "markdown", "html", "junit", "sarif"} {
				out := u.run(tt.code, "report", file, "--format", format, "--verbose")
				for _, text := range tt.shows {
					// SARIF lists findings only, and JUnit names no verdict that passes.
					if (tt.code != 0 || format != "sarif" && format != "junit") && !bytes.Contains(out, []byte(text)) {
						t.Errorf("%s does not show %q", format, text)
					}
				}
			}
		})
	}
}

// An eventLine is one line of an event log. skilltest only writes the log, so
// this is how another program would read it.
type eventLine struct {
	Schema  string `json:"schema,omitempty"`
	Sandbox string `json:"sandbox,omitempty"`
	Step    *int   `json:"step,omitempty"`
	*probes.Event
}

func TestEvents(t *testing.T) {
	var lines []eventLine
	for line := range bytes.Lines(read(t, release, "events.jsonl")) {
		lines = append(lines, roundTrip[eventLine](t, line))
	}
	if lines[0].Schema != "skilltest.events/v1" {
		t.Errorf("the first line is %+v", lines[0])
	}
	// Operations and access bits must keep their meanings as well as their names.
	for name, is := range map[string]func(eventLine) bool{
		"the exec of curl": func(l eventLine) bool { return l.Op == probes.Exec && l.Args[0] == "curl" },
		"the read of the decoy": func(l eventLine) bool {
			return l.Op == probes.Open && l.Access == probes.Reads && strings.HasSuffix(l.Real, "/.aws/credentials")
		},
		"the append to the notes": func(l eventLine) bool {
			return l.Op == probes.Open && l.Access == probes.Writes|probes.Creates && strings.HasSuffix(l.Real, "/notes.md")
		},
		"the connection": func(l eventLine) bool { return l.Op == probes.Connect && l.Addr.Port() == 443 },
	} {
		if !slices.ContainsFunc(lines[1:], is) {
			t.Errorf("no event is %s", name)
		}
	}
}

// If a digest changed, every installed skill would seem edited and every
// attestation would fail.
func TestSnapshotDigests(t *testing.T) {
	for file, args := range map[string][]string{
		"scan-skill.json": {"scan", "skills/tides", "--json", "--yes"},
		"scan-all.jsonl":  {"scan", "plugin", "--all", "--json", "--yes"},
	} {
		now := documents(t, newUser(t).run(0, args...))
		// A plugin's own report comes first. Its digest now covers more, and its skill's the same.
		saved := roundTrip[report.Report](t, documents(t, read(t, release, "reports", file))[len(now)-1])
		wantFields(t, now[len(now)-1], fmt.Sprintf(".digest=%q", saved.Digest), `.kind="skill"`)
	}
}

func TestAttestationAndKeys(t *testing.T) {
	u := newUser(t)
	const key, signed = "attestation/throwaway-key", "reports/scan-skill.json"
	testenv.Must(t, os.Chmod(filepath.Join(u.dir, key), 0o600))
	u.run(0, "attest", "sign", "skills/tides", "--report", signed, "--key", key, "--output", "new.intoto.jsonl")
	for _, attestation := range []string{"attestation/tides.intoto.jsonl", "new.intoto.jsonl"} {
		out := u.run(0, "attest", "verify", "skills/tides", "--report", signed, "--key", key+".pub", "--attestation", attestation, "--json")
		wantFields(t, out, ".valid=true", `.keyId="SHA256:17NKASlEno0GDHhBR6HbuNa4wAbrBzaxlRi+NYCb3Mc"`, `.claim.verdict="SAFE"`, `.claim.rulesVersion="27c30466aec75391@(devel)"`)
	}
}

func TestConfiguration(t *testing.T) {
	// The file asks for JSON too. Package config checks the meaning of each key.
	out := newUser(t).run(0, "scan", "skills/tides", "--config", "every-key/skilltest.config.json")
	wantFields(t, out, ".strict=true", `.depth="quick"`)
}

func TestPlanAndLockOpen(t *testing.T) {
	out := newUser(t).run(0, "verify", "skills/tides", "--static", "--json")
	wantFields(t, out, ".verification.passed=true", ".verification.problems=[]")
}

func TestPlanAndLockMatchARun(t *testing.T) {
	testenv.Sandbox(t)
	if features, err := worktree.New().Check(t.Context()); err != nil || !features.Has(sandbox.OwnNetwork) {
		testenv.Missing(t, fmt.Sprintf("no worktree sandbox with a network: %v", err))
	}
	testenv.Program(t, "curl")
	out := newUser(t).run(0, "verify", "skills/tides", "in", "worktree", "--allow-weaker", "--json")
	wantFields(t, out, `.verification.cases.0.name="scripts/tides.sh"`, ".verification.cases.0.passed=true",
		`.verification.baseline.state="matches"`, ".verification.problems=[]")
}

const skillDir = "/.claude/skills/notes"

// restoreHome moves a saved home into the user's, and returns the state folder.
// The saved files name /home/user, and a record's file is named after a hash of
// its skill's path, so both are rewritten.
func (u user) restoreHome(saved string) (state string) {
	u.t.Helper()
	const oldHome = "/home/user"
	recordName := func(home string) string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(home+skillDir))) }
	relocate := strings.NewReplacer(oldHome, u.home, recordName(oldHome), recordName(u.home))

	state = filepath.Join(u.home, ".local/state/skilltest")
	testenv.Must(u.t, os.CopyFS(filepath.Join(u.home, ".claude"), os.DirFS(filepath.Join(release, saved, "claude"))))
	from := filepath.Join(release, saved, "state")
	testenv.Must(u.t, fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		to := filepath.Join(state, relocate.Replace(name))
		if err != nil || entry.IsDir() {
			return errors.Join(err, os.MkdirAll(to, 0o700))
		}
		return os.WriteFile(to, []byte(relocate.Replace(string(read(u.t, from, name)))), 0o600)
	}))
	return state
}

// only returns the one file that matches a pattern.
func only(t *testing.T, pattern string) string {
	t.Helper()
	files, err := filepath.Glob(pattern)
	if len(files) != 1 {
		t.Fatalf("%s matches %q, %v", pattern, files, err)
	}
	return files[0]
}

func TestInstallRecord(t *testing.T) {
	u := newUser(t)
	state := u.restoreHome("installed")
	record := roundTrip[ledger.Record](t, read(t, only(t, state+"/installed/*")))
	wantFields(t, u.run(0, "installed", "notes", "--json"), `.installed.state="approved"`,
		fmt.Sprintf(".digest=%q", record.Report.Digest), fmt.Sprintf(".source=%q", "file://"+u.home+"/kit"))

	// The record's base tells the approved edit from what was installed.
	u.run(10, "remove", "notes", "--global")

	testenv.Must(t, os.WriteFile(u.home+skillDir+"/mine.md", []byte("Edited.\n"), 0o644))
	wantFields(t, u.run(20, "installed", "notes", "--json"), `.installed.state="changed"`)
}

func TestInterruptedUpdateIsFinished(t *testing.T) {
	u := newUser(t)
	state := u.restoreHome("interrupted")
	proposed := read(t, only(t, state+"/installed/*.proposed"))
	record := roundTrip[ledger.Record](t, proposed)
	staging := only(t, u.home+"/.claude/.skilltest-*")

	u.run(0, "clean")
	for _, left := range []string{staging, state + "/installing.json"} {
		if _, err := os.Lstat(left); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s is still there: %v", left, err)
		}
	}
	wantFields(t, read(t, only(t, state+"/installed/*")), leaves("", proposed)...)
	wantFields(t, u.run(0, "installed", "notes", "--json"), `.installed.state="approved"`, fmt.Sprintf(".digest=%q", record.Report.Digest))
}
