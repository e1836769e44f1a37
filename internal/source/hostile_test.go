package source

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/source/fetch/fetchtest"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/skill"
)

// An entry is a file, or with a link a symbolic link. Unlike in a folder, any name will do.
type entry struct{ name, link string }

func writeZip(t *testing.T, file string, entries []entry) string {
	t.Helper()
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for _, e := range entries {
		h := &zip.FileHeader{Name: e.name}
		if h.SetMode(0o644); e.link != "" {
			h.SetMode(fs.ModeSymlink | 0o777)
		}
		f, err := w.CreateHeader(h)
		must(t, err)
		_, err = io.WriteString(f, e.link)
		must(t, err)
	}
	must(t, w.Close(), os.WriteFile(file, b.Bytes(), 0o644))
	return file
}

func writeTar(t *testing.T, file string, entries []entry, more ...*tar.Header) string {
	t.Helper()
	var b bytes.Buffer
	z := gzip.NewWriter(&b)
	w := tar.NewWriter(z)
	for _, e := range entries {
		h := &tar.Header{Name: e.name, Linkname: e.link, Mode: 0o644}
		if e.link != "" {
			h.Typeflag = tar.TypeSymlink
		}
		must(t, w.WriteHeader(h))
	}
	for _, h := range more {
		must(t, w.WriteHeader(h))
	}
	must(t, w.Close(), z.Close(), os.WriteFile(file, b.Bytes(), 0o644))
	return file
}

// rawTree stores a tree that git would not make. A name with one slash becomes a folder of its own.
func rawTree(r *fetchtest.Repo, entries []entry) string {
	var b strings.Builder
	for _, e := range entries {
		mode, name, id := "100644", e.name, ""
		if folder, inner, _ := strings.Cut(name, "/"); strings.Count(name, "/") == 1 && folder != "" {
			mode, name, id = "40000", folder, rawTree(r, []entry{{inner, e.link}})
		} else if id = r.Git(e.link, "hash-object", "-w", "--stdin"); e.link != "" {
			mode = "120000"
		}
		raw, _ := hex.DecodeString(id)
		fmt.Fprintf(&b, "%s %s\x00%s", mode, name, raw)
	}
	return r.Git(b.String(), "hash-object", "-w", "-t", "tree", "--literally", "--stdin")
}

var must = testenv.Must

func blocking(s *skill.Snapshot) string {
	var paths []string
	for _, u := range s.Unread() {
		if u.Blocking {
			paths = append(paths, u.Path)
		}
	}
	return strings.Join(slices.Compact(paths), " ")
}

func TestArchives(t *testing.T) {
	gitHub(t)
	flat, wrapped := []entry{{name: "SKILL.md"}, {name: "a/b"}}, []entry{{name: "./notes/SKILL.md"}, {name: "./notes/a/b"}}
	digests := map[string]bool{}
	for file, path := range map[string]string{
		writeZip(t, "notes.zip", flat): ".", writeZip(t, "notes.SKILL", flat): ".", writeZip(t, "w.skill", wrapped): "notes",
		writeTar(t, "notes.tar.gz", flat): ".", writeTar(t, "w.tgz", wrapped): "notes",
	} {
		s, snapshot, err := only(t, file, Options{})
		must(t, err)
		abs, _ := filepath.Abs(file)
		if digests[snapshot.Digest()] = true; len(digests) > 1 || snapshot.Name() != "notes" || s.Origin != skill.Archive || s.From != (Provenance{Source: abs, Path: path}) {
			t.Errorf("%s: got %s from %+v, with digests %v", file, snapshot.Name(), s.From, digests)
		}
	}
	odd := writeTar(t, "odd.tgz", flat, &tar.Header{Name: "hard", Typeflag: tar.TypeLink, Linkname: "../decoy"}, &tar.Header{Name: "null", Typeflag: tar.TypeChar})
	if _, snapshot, err := only(t, odd, Options{}); err != nil || blocking(snapshot) != "hard null" {
		t.Errorf("a hard link and a device are not both unread: %v", err)
	}
	second, err := os.ReadFile("w.tgz")
	must(t, err)
	for name, data := range map[string][]byte{"joined.tgz": slices.Concat(second, second), "cut.tgz": second[:len(second)-4]} {
		must(t, os.WriteFile(name, data, 0o644))
		if _, _, err := only(t, name, Options{}); code(err) != fault.BadInput {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestHostileEntriesStayInStaging(t *testing.T) {
	_, kit, _ := gitHub(t)
	// The decoy is a skill, six folders above the staged tree.
	outside := t.TempDir()
	decoy := filepath.Join(outside, "decoy")
	must(t, os.Mkdir(decoy, 0o755), os.WriteFile(filepath.Join(decoy, "SKILL.md"), []byte("decoy"), 0o644))
	t.Setenv("XDG_CACHE_HOME", filepath.Join(outside, "cache"))
	up := strings.Repeat("../", 6) + "decoy"
	const refused = string(fault.SourceRefused)
	for name, tt := range map[string]struct {
		entries []entry
		want    string // an error's code, or the paths that block
	}{
		"dots":                {[]entry{{name: "../x"}}, refused},
		"many dots":           {[]entry{{name: up + "/x"}}, refused},
		"backslashes":         {[]entry{{name: `..\x`}}, refused},
		"absolute":            {[]entry{{name: decoy + "/x"}}, refused},
		"drive":               {[]entry{{name: "C:x"}}, refused},
		"link out":            {[]entry{{"l", up}}, "l"},
		"through a link":      {[]entry{{"l", decoy}, {name: "l/x"}}, "l"},
		"through by case":     {[]entry{{"l", up}, {name: "L/x"}}, "l"},
		"through inside":      {[]entry{{name: "d/y"}, {"l", "d"}, {name: "l/x"}}, "l"},
		"over a link":         {[]entry{{"l", up + "/SKILL.md"}, {name: "l"}}, "l"},
		"twice":               {[]entry{{name: "x"}, {name: "x"}}, "x"},
		"case":                {[]entry{{name: "run.sh"}, {name: "RUN.sh"}}, "run.sh"},
		"case of a folder":    {[]entry{{name: "a/x"}, {name: "A/y"}}, "a"},
		"normalisation":       {[]entry{{name: "\u00e9"}, {name: "e\u0301"}}, "\u00e9"},
		"a second SKILL.md":   {[]entry{{name: "skill.md"}}, refused},
		"git's folder":        {[]entry{{name: ".git/HEAD"}}, ".git"},
		"git's folder, posed": {[]entry{{name: ".G\u200cit./config"}}, ".G\u200cit."},
	} {
		entries := append([]entry{{name: "SKILL.md"}}, tt.entries...)
		kit.Git("", "update-ref", "refs/heads/main", kit.Git("", "commit-tree", "-m", "x", rawTree(kit, entries)))
		for _, arg := range []string{writeZip(t, "x.zip", entries), writeTar(t, "x.tar.gz", entries), kit.URL, kit.FileURL} {
			_, snapshot, err := only(t, arg, Options{})
			got := string(code(err))
			if err == nil {
				got = blocking(snapshot)
			}
			if got != tt.want {
				t.Errorf("%s in %s: got %q, %v; want %q", name, arg, got, err, tt.want)
			}
		}
	}
	must(t, filepath.WalkDir(outside, func(path string, d fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); err == nil && !d.IsDir() && filepath.Ext(path) != ".lock" && string(text) != "decoy" {
			t.Errorf("%s was written", path)
		}
		return err
	}))

	kit.Commit(fetchtest.Files{"skills/x": "-> " + decoy, "other/SKILL.md": ""})
	for _, arg := range []string{"acme/kit@x", "acme/kit/skills/x"} {
		if _, _, err := only(t, arg, Options{}); code(err) != fault.SkillNotFound {
			t.Errorf("%s followed a link out: %v", arg, err)
		}
	}
}

func TestWhatARepositoryOnlyPointsTo(t *testing.T) {
	_, kit, _ := gitHub(t)
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("0", 64) + "\nsize 1\n"
	kit.Commit(fetchtest.Files{
		"vendor": fetchtest.Submodule, ".gitattributes": "* filter=lfs eol=crlf export-ignore\n",
		"sub/SKILL.md": "", "sub/lib": fetchtest.Submodule, "lfs/SKILL.md": "", "lfs/run.py": pointer,
		"art/SKILL.md": "", "art/logo.png": pointer, "part/SKILL.md": "", "part/gone.sh": "gone",
	})
	gone := kit.Git("", "rev-parse", "main:part/gone.sh")
	must(t, os.Remove(filepath.Join(kit.Git("", "rev-parse", "--absolute-git-dir"), "objects", gone[:2], gone[2:])))
	for name, want := range map[string]string{"sub": "lib", "lfs": "run.py", "art": "", "part": "gone.sh"} {
		_, snapshot, err := only(t, kit.FileURL, Options{Skill: name})
		must(t, err)
		if blocking(snapshot) != want || len(snapshot.Unread()) != 1 {
			t.Errorf("%s: got %+v; want one unread, and %q to block", name, snapshot.Unread(), want)
		}
	}
}

func TestLeftoversAreRemovedAndLiveSourcesAreNot(t *testing.T) {
	gitHub(t)
	live, err := Open(t.Context(), "acme/kit", Options{})
	must(t, err)
	defer live.Close()
	dead := filepath.Join(os.Getenv("XDG_CACHE_HOME"), "skilltest", "staging", "7.partial")
	must(t, os.MkdirAll(filepath.Join(dead, "tree"), 0o700))
	next, err := Open(t.Context(), "acme/kit", Options{})
	must(t, err)
	next.Close()
	_, err = live.Picked[0].Load()
	if _, left := os.Stat(dead); left == nil || err != nil {
		t.Errorf("the dead area: %v; the live one: %v", left, err)
	}
}
