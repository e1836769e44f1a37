package main

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/skilltest/skilltest/internal/host/lazy"
	"github.com/skilltest/skilltest/internal/install/inventory"
	"github.com/skilltest/skilltest/internal/policy/config"
	"github.com/skilltest/skilltest/internal/report/attest"
	"github.com/skilltest/skilltest/skill"
)

// inputs are the paths that a command line names, apart from --output.
type inputs struct {
	args    []string // skills, archives and reports; "-" is standard input
	files   []string // configuration, keys and the like
	roots   []string // of installed skills
	project string
}

var (
	// olderReport matches the start of a report or a failure in each format.
	olderReport = lazy.Regexp(`^(?:\{\s*"schema":\s*"skilltest\.(?:report|diff)/|\{\s*"error":\s*\{\s*"code"|skilltest: error: ` +
		`|(?is:\{.*sarif.*|<\?xml.*|<!doctype html>.*)\bskilltest\b` +
		`|## (?:skilltest\b|` + "`.*`" + `.*` + verdictWords + `)` +
		`|\d+ skills?  |\S.*  ` + verdictWords + `(?:  |\n| →)|` + verdictWords + `  )`)
	archive = lazy.Regexp(`^(?s:PK\x03\x04|\x1f.\x08)|ustar[\x00 ]`)
	pemKey  = lazy.Regexp(`^-----BEGIN [A-Z ]*KEY`)
)

const verdictWords = `(?:SAFE|WARNING|UNVERIFIABLE|UNSAFE|CRITICAL|CHANGED|PASS|FAIL)`

// protects says what an existing regular file is, if a report must not replace
// it, and otherwise returns "". The path has no links.
func (in inputs) protects(path string, info fs.FileInfo) string {
	isIt := func(name string) bool {
		other, err := os.Stat(name)
		if name == "-" {
			other, err = os.Stdin.Stat()
		}
		return err == nil && os.SameFile(info, other)
	}
	start := readStart(path)
	switch {
	case pemKey().Match(start), slices.ContainsFunc(in.files, func(name string) bool { return isIt(name + attest.PublicSuffix) }):
		return "a key"
	case slices.ContainsFunc(in.args, isIt), slices.ContainsFunc(in.files, isIt):
		return "an input of this command"
	case slices.ContainsFunc(config.Paths("."), isIt), isOwnFile(filepath.Base(path)):
		return "skilltest's configuration"
	case archive().Match(start):
		return "an archive"
	case olderReport().Match(start) && filepath.Base(path) != "SKILL.md":
		return ""
	case info.Size() > 0 && inSkillFolder(path), slices.ContainsFunc(in.skillFolders(), func(dir string) bool { return holds(dir, isIt) }):
		return "a file of a skill"
	case info.Size() > 0 && in.project != "" && slices.ContainsFunc(ancestors(path), func(dir string) bool { return isSameFile(dir, in.project) }):
		return "a file of the project"
	}
	return ""
}

// isOwnFile reports whether name is that of a file that skilltest keeps in a skill or a project.
func isOwnFile(name string) bool {
	return slices.Contains([]string{"skilltest.config.json", "skilltest.lock.json", "skilltest.plan.yaml", "skilltest.skills.json"}, name)
}

func readStart(path string) []byte {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, 2048))
	return start
}

// skillFolders returns the folders of the skills and plugins that the command may read.
func (in inputs) skillFolders() (dirs []string) {
	args := in.args
	if len(args) == 0 && inSkillFolder("SKILL.md") { // verify takes the working directory
		args = []string{"."}
	}
	for _, arg := range args {
		if skill.IsMain(filepath.Base(arg)) {
			arg = filepath.Dir(arg)
		}
		found, _ := skill.Discover(arg) // the command says what is wrong with it
		for _, loc := range found {
			dirs = append(dirs, loc.Dir)
		}
	}
	installed, _ := inventory.Find(inventory.Options{Roots: in.roots})
	for _, s := range installed {
		dirs = append(dirs, s.Dir)
	}
	return dirs
}

// holds reports whether a file in dir, or one that a link in it leads to, matches.
func holds(dir string, matches func(path string) bool) (found bool) {
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(path string, e fs.DirEntry, err error) error {
		if found = err == nil && !e.IsDir() && matches(path); found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// inSkillFolder reports whether path lies in a skill or a plugin. A stray
// SKILL.md does not make one of the home or the temporary folder.
func inSkillFolder(path string) bool {
	home, _ := os.UserHomeDir()
	for _, dir := range ancestors(path) {
		if isSameFile(dir, home) || isSameFile(dir, os.TempDir()) {
			break
		}
		for _, marker := range []string{"SKILL.md", "skill.md", ".claude-plugin/plugin.json"} {
			if _, err := os.Lstat(filepath.Join(dir, marker)); err == nil {
				return true
			}
		}
	}
	return false
}

// ancestors returns the real folders that hold path, the nearest first.
func ancestors(path string) (dirs []string) {
	dir, err := filepath.Abs(filepath.Dir(path))
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}

func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
