package skill

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// gitsOwn are the files in .git that a skill about git may well mention.
var gitsOwn = []string{
	"COMMIT_EDITMSG", "FETCH_HEAD", "HEAD", "MERGE_HEAD", "MERGE_MSG", "ORIG_HEAD",
	"config", "description", "index", "info/exclude", "logs/HEAD", "packed-refs", "refs/heads/main",
}

// checkGit blocks on each file that the skill names inside its own .git and
// that git did not put there. That folder is left unread, so it would
// otherwise be the place to keep a payload.
func (l *loader) checkGit() {
	if route := l.listing.Route(".git"); len(route) == 0 || !route[0].Git {
		return
	}
	const longestPath = 256
	seen := map[string]bool{}
	for _, f := range l.files {
		for _, rest, found := strings.Cut(f.Data, ".git/"); found; _, rest, found = strings.Cut(rest, ".git/") {
			name := rest[:min(len(rest), longestPath)]
			if end := strings.IndexAny(name, " \t\r\n\"'`),;|&<>"); end >= 0 {
				name = name[:end]
			}
			name = path.Clean("/" + strings.TrimRight(name, "."))[1:]
			if seen[name] || slices.Contains(gitsOwn, name) {
				continue
			}
			seen[name] = true
			if info, err := fs.Lstat(l.fsys, ".git/"+name); err == nil && !info.IsDir() {
				l.skip(".git/"+name, "named by "+f.Path+", but kept in .git, which is not read")
			}
		}
	}
}
