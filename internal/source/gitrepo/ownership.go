package gitrepo

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Ownership tells the user's own checkouts from clones of other people's
// repositories. It goes only by what a repository's author cannot write: the
// user's configuration, the environment, and git's local records. The zero
// value is ready, and it is safe for concurrent use.
type Ownership struct {
	// Trusts reports whether the user's policy vouches for a repository. It may be nil.
	Trusts func(Remote) bool

	mu       sync.Mutex
	clones   map[Location]*clone // nil until the fields below are set
	settings settings
	logins   map[string][]string
	ci       []Remote
	self     build
}

// unknownRemote names a repository whose address cannot be read, or may hold a login.
const unknownRemote = "another repository"

// maxHops bounds a chain of clones of clones and of submodules.
const maxHops = 8

// Stranger names the repository that dir was cloned from, if that is someone
// else's. It returns "" for the user's own checkout, and for a folder in none.
func (o *Ownership) Stranger(dir string) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	loc, prefix, err := Find(dir)
	if err != nil {
		return ""
	}
	if o.clones == nil {
		o.clones = map[Location]*clone{}
		o.settings, o.logins, o.ci, o.self = userSettings(), clientLogins(), ciRemotes(), thisBuild()
	}
	return o.stranger(loc, strings.TrimSuffix(prefix, "/"), maxHops)
}

// open reads a repository once, as many skills may be in it.
func (o *Ownership) open(loc Location) (*clone, error) {
	if c := o.clones[loc]; c != nil {
		return c, nil
	}
	own, err := readSettings(filepath.Join(loc.CommonDir, "config"), 0)
	if err != nil {
		return nil, err
	}
	c := &clone{Location: loc, storage: openStorage(loc), settings: slices.Concat(o.settings, own)}
	c.user, c.log = identityOf(c.settings, o.logins), readLog(filepath.Join(loc.GitDir, "logs", "HEAD"))
	if loc.GitDir != loc.CommonDir { // a linked worktree shares the first one's past
		c.log = append(readLog(filepath.Join(loc.CommonDir, "logs", "HEAD")), c.log...)
	}
	o.clones[loc] = c
	return c, nil
}

func (o *Ownership) stranger(loc Location, folder string, hops int) string {
	c, err := o.open(loc)
	if err != nil || hops == 0 {
		return unknownRemote
	}
	if c.startedHere() || loc.GitDir == o.self.gitDir {
		return ""
	}
	var name string
	for _, u := range c.upstreams() {
		if name == "" {
			name = o.strangerAt(c, u, folder, hops)
		}
	}
	if name == "" {
		name = o.superproject(loc, hops)
	}
	if name == "" || c.isAt(o.self.revision) || !c.tracks(folder) || c.committedHere(folder) {
		return ""
	}
	return name
}

// strangerAt names the upstream if it is someone else's.
func (o *Ownership) strangerAt(c *clone, u upstream, folder string, hops int) string {
	if dir, ok := localPath(u.address); ok {
		if loc, ok := At(resolvePath(cmp.Or(c.Worktree, c.GitDir), dir)); ok {
			return o.stranger(loc, folder, hops-1)
		}
		return dir
	}
	r, ok := parseRemote(u.address)
	switch {
	case c.wasPushedTo(u.name):
		return ""
	case !ok:
		return unknownRemote
	case c.user.owns(r), slices.Contains(o.ci, r), r == o.self.remote, o.Trusts != nil && o.Trusts(r), c.user.resembles(r) && c.namesUser():
		return ""
	}
	return r.String()
}

// superproject names the stranger who has the repository as a submodule. That
// one chose the commit, and a forge serves any fork's commits under its parent's name.
func (o *Ownership) superproject(loc Location, hops int) string {
	if loc.Worktree == "" || loc.GitDir != loc.CommonDir || isDir(filepath.Join(loc.Worktree, ".git")) {
		return ""
	}
	outer, prefix, err := Find(filepath.Dir(loc.Worktree))
	if err != nil {
		return ""
	}
	return o.stranger(outer, prefix+filepath.Base(loc.Worktree), hops-1)
}
