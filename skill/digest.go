package skill

import (
	"crypto/sha256"
	"fmt"
)

// digest hashes a header and then one record for each file, in order of path:
//
//	skilltest.snapshot/v1 LF
//	type SP len(path) SP len(content) LF path content
//
// Lengths are decimal, so no two snapshots share an encoding. The type is
// "file", "exec" or "link", whose content is its target. Each blocking gap
// follows as an empty "unread" record, so that a snapshot cut short never
// passes for a skill that lacks those files.
//
// Digests are stored and signed: this encoding must never change.
func digest(files []File, unread []Unread) string {
	h, piece := sha256.New(), make([]byte, 4<<10)
	record := func(kind, path, content string) {
		fmt.Fprintf(h, "%s %d %d\n%s", kind, len(path), len(content), path)
		for content != "" { // in pieces, so that no file is copied whole
			n := copy(piece, content)
			h.Write(piece[:n])
			content = content[n:]
		}
	}
	fmt.Fprint(h, "skilltest.snapshot/v1\n")
	for _, f := range files {
		switch {
		case f.Link != "":
			record("link", f.Path, f.Link)
		case f.Executable:
			record("exec", f.Path, f.Data)
		default:
			record("file", f.Path, f.Data)
		}
	}
	for _, u := range unread {
		if u.Blocking {
			record("unread", u.Path, "")
		}
	}
	return fmt.Sprintf("sha256:%x", h.Sum(nil))
}
