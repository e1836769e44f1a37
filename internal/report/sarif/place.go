package sarif

import (
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/skill"
)

// folder spells a skill's folder as code scanning looks for it: from the top of
// the working directory's repository, or of its own, or from the working
// directory. A fetched skill's is relative to its source already.
func (d *Document) folder(dir string) string {
	if !filepath.IsAbs(dir) {
		return filepath.ToSlash(dir)
	}
	dir, workDir := resolved(dir), resolved(d.WorkDir)
	for _, root := range []string{repository(workDir), repository(dir), workDir} {
		if rel, err := filepath.Rel(root, dir); err == nil && filepath.IsLocal(rel) {
			return filepath.ToSlash(rel)
		}
	}
	return "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/")
}

// resolved follows links, if the path is on this machine.
func resolved(dir string) string {
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		return target
	}
	return dir
}

// repository returns the top of the work tree that holds dir, or "".
func repository(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}

// mainFile is where a result about the whole skill is shown.
func mainFile(r *report.Report) string {
	if i := slices.IndexFunc(r.Files, func(name string) bool { return strings.EqualFold(name, "SKILL.md") }); i >= 0 {
		return r.Files[i]
	}
	if r.Kind != skill.KindSkill && len(r.Files) > 0 {
		return r.Files[0]
	}
	return "SKILL.md"
}

// uri encodes a path, so that no name in it can pass for a scheme, a query or a fragment.
func uri(name string) string {
	elements := strings.Split(path.Clean(name), "/")
	for i, element := range elements {
		elements[i] = url.PathEscape(element)
	}
	encoded := strings.Join(elements, "/")
	if path.IsAbs(name) {
		return "file://" + encoded
	}
	return strings.ReplaceAll(encoded, ":", "%3A")
}
