package guest

import (
	"cmp"
	"io"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/wire"
	"github.com/skilltest/skilltest/internal/parse/charset"
)

// attachText gives changes the new content of their files, for as many as fit.
// Files that were there before come first and then the shallowest, so that a
// tree of installed packages does not crowd out the edit of a profile.
func attachText(folders []stepDir, changes []wire.Change) {
	var wanted []*wire.Change
	for i, c := range changes {
		if c.Kind != wire.Deleted && c.Size <= wire.MaxText {
			wanted = append(wanted, &changes[i])
		}
	}
	rank := func(c *wire.Change) int {
		if c.Kind == wire.Modified {
			return 0
		}
		return strings.Count(c.Path, "/")
	}
	slices.SortStableFunc(wanted, func(a, b *wire.Change) int { return cmp.Compare(rank(a), rank(b)) })

	room := int64(wire.MaxStepText)
	for _, c := range wanted[:min(len(wanted), wire.MaxTexts)] {
		if c.Size > room {
			continue
		}
		for _, f := range folders {
			if name, inside := strings.CutPrefix(c.Path, path.Clean(f.path)+"/"); inside {
				c.Text, c.HasText = readText(f.fd, name, c.Size)
				break
			}
		}
		room -= int64(len(c.Text))
	}
}

// readText returns the whole of a text file of the given size below dir. It
// follows no link and opens nothing but a regular file with one name, as another
// name may be outside the steps' folders. It changes no mode to get at a file:
// the next step would be blamed for that.
func readText(dir int, name string, size int64) (text string, ok bool) {
	first, rest, deeper := strings.Cut(name, "/")
	pin, err := openPathAt(dir, first)
	if err != nil {
		return "", false
	}
	defer unix.Close(pin)
	if deeper {
		return readText(pin, rest, size)
	}
	var stat unix.Stat_t
	if unix.Fstat(pin, &stat) != nil || stat.Nlink != 1 {
		return "", false
	}
	file, _, err := reopenForRead(pin, unix.S_IFREG, 0)
	if err != nil {
		return "", false
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, size+1))
	if text = string(data); err != nil || int64(len(text)) != size || !charset.IsPlain(text) {
		return "", false
	}
	return text, true
}
