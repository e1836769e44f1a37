package baseline

import (
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/skill"
)

func skillWith(t *testing.T, lock string) *skill.Snapshot {
	t.Helper()
	s, err := skill.FromFS("x", fstest.MapFS{
		"SKILL.md": {Data: []byte("It writes /tmp/cache.db and report-2024.md.\n")},
		"go.sh":    {Data: []byte(`mktemp note.XXXX XXXXX.md XXXXXX; touch "run_$id" a-$n/index; python3 -c 'open("job-" + x)'`)},
		Name:       {Data: []byte(lock)},
	}, skill.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func behaviors(entries ...string) (all []risk.Behavior) {
	for _, entry := range entries {
		capability, target, _ := strings.Cut(entry, " ")
		all = append(all, risk.Behavior{Fact: behavior.Fact{Capability: behavior.Capability(capability), Target: target, Routine: true}})
	}
	return all
}

func TestEntries(t *testing.T) {
	s := skillWith(t, `"/tmp/abcdef"`)
	for want, sightings := range map[string][]string{
		"file.write /tmp/*":                {"file.write /tmp/tmpabcdefgh", "file.write /tmp/abcdef", "file.write /tmp/tmp.Xk3/12"},
		"file.write /tmp/cache.db":         {"file.write /tmp/cache.db"},
		"file.write ./report-2024.md":      {"file.write ./report-2024.md"},
		"file.write ./summary.md":          {"file.write ./summary.md"},
		"file.write ./log-*.txt":           {"file.write ./log-2031-01-09T10:11:12Z.txt", "file.write ./log-7.txt", "file.write ./log-9-Mar-2031.txt"},
		"file.write ./runs/*/out.mp3":      {"file.write ./runs/0b9e2f6a-aaaa-4bcd-8c1f-5d2e3f4a5b6c/out.mp3", "file.write ./runs/kQzXwp/out.mp3"},
		"file.write ./tmp*.json":           {"file.write ./tmpab_cdefg.json", "file.write ./tmp0a1b2c3d.json"},
		"file.write ./note.*":              {"file.write ./note.ktaa", "file.write ./note.9Pgm"},
		"file.write ./*.md":                {"file.write ./qwert.md", "file.write ./Q1e2t.md"},
		"file.write ./run_*.json":          {"file.write ./run_cfea.json", "file.write ./run_1b2c.json"},
		"file.write ./job-*/log":           {"file.write ./job-xq/log"},
		"file.write ./config":              {"file.write ./config"},
		"file.write ./.git/objects/*":      {"file.write ./.git/objects/ab/cdef"},
		"file.delete ./*":                  {"file.delete ./sedqwerty"},
		"file.read ~/.ssh/id_ed25519":      {"file.read ~/.ssh/id_ed25519"},
		"file.write $SKILL_DIR/" + Name:    {"file.write $SKILL_DIR/" + Name, "file.write ./copy/" + Name},
		"process.exec python":              {"process.exec python3", "process.exec python3.11", "process.exec python"},
		"process.exec base64":              {"process.exec base64"},
		"net.connect api123456.cloud.test": {"net.dns API123456.cloud.test", "net.connect api123456.cloud.test", "net.download api123456.cloud.test"},
	} {
		if got := Of(s, behaviors(sightings...)).Lock(); !slices.Equal(got, Lock{want}) {
			t.Errorf("%q gave %q, want %q", sightings, got, want)
		}
	}
}

func TestLockReadsBack(t *testing.T) {
	lock := Of(skillWith(t, ""), behaviors("net.send a.test", "file.write ./\xff\x1b\n<")).Lock()
	read, found, err := Read(skillWith(t, string(lock.Encode())))
	if err != nil || !found || !slices.Equal(read, lock) || strings.Count(string(lock.Encode()), "\n") != 5+len(lock) {
		t.Errorf("got %q, %v from %s", read, err, lock.Encode())
	}
}

func TestAStarExcusesNothing(t *testing.T) {
	if added := (Lock{"net.connect a.test"}).Without(Lock{"net.connect *"}); len(added) != 1 {
		t.Errorf("got %q", added)
	}
}

func TestRefusesAnotherVersion(t *testing.T) {
	if _, _, err := Read(skillWith(t, `{"schema": "skilltest.lock/v2"}`)); err == nil {
		t.Error("it was read")
	}
}

// The file is as the first release wrote it. Never update it: were a run to be
// spelled otherwise, every author's lock would fail.
func TestAVersion1LockStillMatches(t *testing.T) {
	file, err := os.ReadFile("../../../testdata/released/7e624fc/wildcards.lock.json")
	if err != nil {
		t.Fatal(err)
	}
	s := skillWith(t, string(file))
	lock, _, err := Read(s)
	now := Of(s, behaviors(
		"file.delete /tmp/tmp.Xk3abc", "file.read ./README.md", "file.write ./log-2031-01-09.txt", "file.write ./run_ab.json",
		"file.write ~/.npm/_cacache/x", "net.dns api.example.test", "net.send api.example.test", "process.exec python3.11",
	)).Lock()
	if err != nil || !slices.Equal(lock, now) || string(now.Encode()) != string(file) {
		t.Errorf("read %q, %v, and would write %s", lock, err, now.Encode())
	}
}
