package risk

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
)

func TestRulesVersionCoversAllRuleData(t *testing.T) {
	if v := RulesVersion(); !regexp.MustCompile(`^[0-9a-f]{16}@\S+$`).MatchString(v) {
		t.Errorf("the version is %q", v)
	}
	onDisk := fstest.MapFS{}
	err := fs.WalkDir(os.DirFS("."), "internal", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() || path.Ext(name) == ".go" || strings.Contains(name, "/testdata/") {
			return err
		}
		data, err := os.ReadFile(name)
		onDisk[name] = &fstest.MapFile{Data: data}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if digestOf(onDisk) != digestOf(ruleData) {
		t.Fatal("ruleData leaves out a data file below internal")
	}
	for name, f := range onDisk {
		f.Data[0]++
		if digestOf(onDisk) == digestOf(ruleData) {
			t.Errorf("a change to %s keeps the version", name)
		}
		f.Data[0]--
	}
}
