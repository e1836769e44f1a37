package gitrepo

import (
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// A logEntry is a line of a reflog. Git writes these for what happens on this
// machine and never fetches them, so a repository's author cannot forge one.
type logEntry struct {
	from, to       plumbing.Hash
	email, message string
}

// readLog returns a reflog's entries, the oldest first.
func readLog(file string) (entries []logEntry) {
	for line := range strings.Lines(regular(file)) {
		head, message, _ := strings.Cut(strings.TrimSpace(line), "\t")
		_, email, _ := strings.Cut(head, "<")
		email, _, _ = strings.Cut(email, ">")
		if fields := strings.Fields(head); len(fields) > 2 {
			entries = append(entries, logEntry{plumbing.NewHash(fields[0]), plumbing.NewHash(fields[1]), email, message})
		}
	}
	return entries
}

// isCommit reports whether the entry is of a commit that was written here, and not merged or picked.
func (e logEntry) isCommit() bool {
	action, _, _ := strings.Cut(e.message, ":")
	return action == "commit" || action == "commit (initial)" || action == "commit (amend)"
}

// wasPushedTo reports whether a remote has accepted a push from this repository.
func (l Location) wasPushedTo(remote string) (pushed bool) {
	if remote == "" || !filepath.IsLocal(remote) {
		return false
	}
	_ = filepath.WalkDir(filepath.Join(l.CommonDir, "logs", "refs", "remotes", remote), func(file string, _ fs.DirEntry, _ error) error { // it gives no error
		for _, e := range readLog(file) {
			if pushed = e.message == "update by push"; pushed {
				return fs.SkipAll
			}
		}
		return nil
	})
	return pushed
}
