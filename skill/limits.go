package skill

import (
	"cmp"
	"fmt"

	"github.com/skilltest/skilltest/internal/host/printable"
)

// Limits bound what is read of one skill. A zero field takes its default,
// which is well above any real skill.
type Limits struct {
	FileBytes  int64 // of one file; 16 MiB
	AuxFiles   int   // beside SKILL.md; 5,000, or 20,000 in a plugin
	TotalFiles int   // SKILL.md included; likewise
	TotalBytes int64 // of all files; 256 MiB
}

// OrDefault returns the limits with the default in place of each zero.
func (l Limits) OrDefault() Limits {
	return Limits{
		FileBytes:  cmp.Or(l.FileBytes, 16<<20),
		AuxFiles:   cmp.Or(l.AuxFiles, 5000),
		TotalFiles: cmp.Or(l.TotalFiles, 5000),
		TotalBytes: cmp.Or(l.TotalBytes, 256<<20),
	}
}

// forPlugin returns the limits with a plugin's defaults in place of each zero.
// A plugin may hold hundreds of skills.
func (l Limits) forPlugin() Limits {
	l.AuxFiles, l.TotalFiles = cmp.Or(l.AuxFiles, 20_000), cmp.Or(l.TotalFiles, 20_000)
	return l
}

// entries is how many names are listed. It is more than can be read, so that
// the small files can be picked from a crowd.
func (l Limits) entries() int {
	return max(50_000, l.TotalFiles, 2*l.TotalFiles)
}

// A budget is what has been spent of some limits.
type budget struct {
	Limits
	files, aux int
	bytes      int64
}

// refuse says why there is no room for a file, or returns "".
func (b *budget) refuse(size int64, main bool) string {
	switch {
	case size > b.FileBytes:
		return fmt.Sprintf("larger than the limit of %d bytes a file (--max-file-bytes)", b.FileBytes)
	case b.files >= b.TotalFiles:
		return fmt.Sprintf("past the limit of %s in all (--max-total-files)", printable.Count(b.TotalFiles, "file"))
	case !main && b.aux >= b.AuxFiles:
		return fmt.Sprintf("past the limit of %s beside SKILL.md (--max-aux-files)", printable.Count(b.AuxFiles, "file"))
	case size > b.TotalBytes-b.bytes:
		return fmt.Sprintf("past the limit of %d bytes a skill", b.TotalBytes)
	}
	return ""
}

// room is the size of the largest file that still fits.
func (b *budget) room() int64 {
	return min(b.FileBytes, b.TotalBytes-b.bytes)
}

func (b *budget) spend(size int64, main bool) {
	b.files++
	b.bytes += size
	if !main {
		b.aux++
	}
}
