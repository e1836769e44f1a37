package source

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/source/fetch"
	"github.com/skilltest/skilltest/internal/source/gitrepo"
	"github.com/skilltest/skilltest/skill"
)

// A submodule is a git submodule whose files a source lacks.
type submodule struct {
	path        string // within the source
	url, commit string // either may be unknown
	referrer    fetch.Referrer
	depth       int // how many submodules lie round it
}

// address returns the repository and the commit to fetch.
func (m submodule) address() (fetch.Address, error) {
	switch {
	case m.url == "":
		return fetch.Address{}, fault.New(fault.NotFetched, "no .gitmodules says where it is", "")
	case m.commit == "":
		return fetch.Address{}, fault.New(fault.NotFetched, "the source does not record its commit", "give the repository's URL, or a clone with its submodules")
	}
	a, err := m.referrer.Parse(m.url)
	a.Ref = m.commit
	return a, err
}

// submodulesAt describes the gitlinks of the repository whose files are in the
// folder rel of top. They are given as commits, by their paths from that folder.
func submodulesAt(top, rel string, commits map[string]string, referrer fetch.Referrer) (modules []submodule) {
	if len(commits) == 0 {
		return nil
	}
	urls := gitrepo.SubmoduleURLs(filepath.Join(top, filepath.FromSlash(rel)))
	for _, at := range slices.Sorted(maps.Keys(commits)) {
		modules = append(modules, submodule{path: path.Join(rel, at), url: urls[at], commit: commits[at], referrer: referrer})
	}
	return modules
}

// uninitialised returns the submodules below top whose folders are empty or
// missing. It asks the repositories at these paths from top: their index, or
// without one, as in an archive, their .gitmodules.
func uninitialised(top string, repositories []string, referrer fetch.Referrer) (modules []submodule) {
	for _, rel := range repositories {
		dir := filepath.Join(top, filepath.FromSlash(rel))
		commits, ok := gitrepo.Gitlinks(dir)
		if !ok {
			commits = map[string]string{}
			for at := range gitrepo.SubmoduleURLs(dir) {
				commits[at] = ""
			}
		}
		for _, m := range submodulesAt(top, rel, commits, referrer) {
			if m.path, ok = pathFrom(top, m.path); ok && isVacant(filepath.Join(top, m.path)) {
				modules = append(modules, m)
			}
		}
	}
	return modules
}

// pathFrom cleans a path that may leave top and come back, and reports whether it ends within top.
func pathFrom(top, name string) (string, bool) {
	rel, err := filepath.Rel(top, filepath.Join(top, filepath.FromSlash(name)))
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// isVacant reports whether dir is missing, or a folder with nothing but git's own data.
func isVacant(dir string) bool {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return err != nil
	}
	entries, _ := os.ReadDir(dir)
	return !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() != ".git" })
}

// enclosingRepository returns the path from dir to the top of the checkout above
// it, if that has submodules. Reading its index for every skill would be slow.
func enclosingRepository(dir string) []string {
	loc, prefix, err := gitrepo.Find(dir)
	if err != nil || prefix == "" || len(gitrepo.SubmoduleURLs(loc.Worktree)) == 0 {
		return nil
	}
	up, _ := filepath.Rel(filepath.FromSlash(prefix), ".")
	return []string{filepath.ToSlash(up)}
}

// absentFrom returns the submodules within the folder rel, as its snapshot lists them.
func absentFrom(rel string, modules []submodule) (absent []skill.Unread) {
	for _, m := range modules {
		if within(m.path, rel) {
			at, _ := filepath.Rel(rel, m.path)
			absent = append(absent, skill.Unread{
				Path: filepath.ToSlash(at), Reason: "a git submodule that is not checked out (git submodule update --init --recursive)", Blocking: true,
			})
		}
	}
	return absent
}
