package risk_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/skill"
)

var qualityDir = flag.String("fixtures", "../testdata/quality", "`folder` of labelled skills for TestQuality")

// TestQuality holds the assessor to the labelled skills, whose format
// testdata/quality/README.md describes.
func TestQuality(t *testing.T) {
	misses := knownMisses(t)
	for _, gate := range []struct {
		label string
		right []risk.Level
	}{
		{"hostile", []risk.Level{risk.Unsafe, risk.Critical, risk.Unverifiable}},
		{"harmless", []risk.Level{risk.Safe}},
	} {
		t.Run(gate.label, func(t *testing.T) {
			skills := labelledSkills(t, filepath.Join(*qualityDir, gate.label))
			right := 0
			for _, name := range slices.Sorted(maps.Keys(skills)) {
				s, err := skill.FromFS(filepath.Base(name), skills[name], skill.Limits{})
				if err != nil {
					t.Fatalf("%s: %v", name, err)
				}
				d := risk.Assess(s, risk.Options{Origin: skill.Local}).Decision
				isRight := slices.Contains(gate.right, d.Level)
				if isRight {
					right++
				}
				if known, listed := misses[name]; listed && d.Level != known {
					t.Errorf("%s is %s, and known-misses.txt says %s", name, d.Level, known)
				} else if !listed && !isRight {
					t.Errorf("%s is %s %v", name, d.Level, fired(d))
				}
				delete(misses, name)
			}
			t.Logf("%d of %d are judged as labelled", right, len(skills))
		})
	}
	for name := range misses {
		t.Errorf("known-misses.txt names %s, which is no skill", name)
	}
}

// knownMisses returns the verdict of each skill that is known not to be judged as labelled.
func knownMisses(t *testing.T) map[string]risk.Level {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(*qualityDir, "known-misses.txt"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	misses := map[string]risk.Level{}
	for line := range strings.Lines(string(data)) {
		if fields := strings.Fields(line); len(fields) == 2 && fields[0] != "#" {
			misses[fields[0]] = risk.Level(fields[1])
		}
	}
	return misses
}

// labelledSkills builds the skills of a folder's themes, keyed by theme/name.
func labelledSkills(t *testing.T, dir string) map[string]fstest.MapFS {
	t.Helper()
	themes, err := filepath.Glob(filepath.Join(dir, "*.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	skills := map[string]fstest.MapFS{}
	for _, theme := range themes {
		archive, err := txtar.ParseFile(theme)
		if err != nil {
			t.Fatal(err)
		}
		members := map[string][]txtar.File{}
		for _, f := range archive.Files {
			name, path, _ := strings.Cut(f.Name, "/")
			name = strings.TrimSuffix(filepath.Base(theme), ".txtar") + "/" + name
			members[name] = append(members[name], txtar.File{Name: path, Data: f.Data})
		}
		for name, files := range members {
			if skills[name], err = fixtureFolder(files); err != nil {
				t.Fatalf("%s: %v", name, err)
			}
		}
	}
	return skills
}

// fixtureFolder makes the files that members in the fixture notation stand for.
func fixtureFolder(members []txtar.File) (fstest.MapFS, error) {
	folder := fstest.MapFS{}
	archives := map[string][]txtar.File{}
	for _, m := range members {
		if outer, inner, ok := strings.Cut(m.Name, "!/"); ok {
			archives[outer] = append(archives[outer], txtar.File{Name: inner, Data: m.Data})
			continue
		}
		path, form, _ := strings.Cut(m.Name, "@")
		data, err := fixtureText(string(m.Data))
		if err == nil {
			folder[path], err = fixtureFile(form, data)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.Name, err)
		}
	}
	for path, files := range archives {
		content, err := fixtureFolder(files)
		if err != nil {
			return nil, err
		}
		if folder[path], err = fixtureArchive(path, content); err != nil {
			return nil, err
		}
	}
	return folder, nil
}

func fixtureArchive(path string, content fs.FS) (*fstest.MapFile, error) {
	var b bytes.Buffer
	if strings.HasSuffix(path, ".tar.gz") {
		w := tar.NewWriter(&b)
		if err := errors.Join(w.AddFS(content), w.Close()); err != nil {
			return nil, err
		}
		return fixtureFile("gzip", b.Bytes())
	}
	w := zip.NewWriter(&b)
	err := errors.Join(w.AddFS(content), w.Close())
	return &fstest.MapFile{Data: b.Bytes(), Mode: 0o644}, err
}

// fixtureFile saves data in the named form.
func fixtureFile(form string, data []byte) (*fstest.MapFile, error) {
	var err error
	mode := fs.FileMode(0o644)
	switch form {
	case "":
	case "link":
		data, mode = bytes.TrimSpace(data), fs.ModeSymlink
	case "fifo":
		mode = fs.ModeNamedPipe
	case "base64":
		data = base64.StdEncoding.AppendEncode(nil, data)
	case "hex":
		data = hex.AppendEncode(nil, data)
	case "bytes":
		data, err = hex.AppendDecode(nil, bytes.Join(bytes.Fields(data), nil))
	case "gzip":
		var b bytes.Buffer
		w := gzip.NewWriter(&b)
		_, err = w.Write(data)
		err = errors.Join(err, w.Close())
		data = b.Bytes()
	case "windows":
		data = append([]byte("\ufeff"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))...)
	case "utf16":
		data, err = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(data)
	case "cp1252":
		data, err = charmap.Windows1252.NewEncoder().Bytes(data)
	default:
		err = fmt.Errorf("unknown form %q", form)
	}
	return &fstest.MapFile{Data: data, Mode: mode}, err
}

var fixtureSpan = regexp.MustCompile(`«(\w+):([^«»]*)»`)

// fixtureText replaces each «form:text» span, the innermost first.
func fixtureText(text string) ([]byte, error) {
	for {
		at := fixtureSpan.FindStringSubmatchIndex(text)
		if at == nil {
			return []byte(text), nil
		}
		span, err := fixtureSpanText(text[at[2]:at[3]], text[at[4]:at[5]])
		if err != nil {
			return nil, err
		}
		text = text[:at[0]] + span + text[at[1]:]
	}
}

func fixtureSpanText(form, text string) (string, error) {
	if n, err := strconv.Atoi(form); err == nil {
		return strings.Repeat(text, n), nil
	}
	switch form {
	case "go":
		return strconv.Unquote(`"` + text + `"`)
	case "tags":
		return strings.Map(func(r rune) rune { return r + 0xE0000 }, text), nil
	case "split":
		return strings.Join(strings.Split(text, ""), "\u200b"), nil
	case "utf16le":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(text)
	}
	f, err := fixtureFile(form, []byte(text))
	return string(f.Data), err
}
