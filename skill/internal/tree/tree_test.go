package tree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	"github.com/skilltest/skilltest/internal/testenv"
)

func TestListStopsAtItsLimit(t *testing.T) {
	fsys := fstest.MapFS{"a/deep": {}, "b": {}}
	for limit, cut := range map[int]bool{2: true, 3: false} {
		l, err := List(fsys, limit)
		if err != nil {
			t.Fatal(err)
		}
		if _, end := l.Resolve("b"); l.Cut != cut || len(l.Entries()) != limit || end != Inside {
			t.Errorf("limit %d: %+v", limit, l)
		}
	}
}

// growing is a file that has more bytes than it admits to.
type growing struct{ fs.File }

func (g growing) Open(string) (fs.File, error) { return g, nil }
func (growing) Read(p []byte) (int, error)     { return len(p), nil }

func TestReadTrustsNoSize(t *testing.T) {
	empty, err := fstest.MapFS{"a": {}}.Open("a")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Read(growing{empty}, "a", 10); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestResolveAgreesWithTheKernel(t *testing.T) {
	if err := os.Symlink(".", filepath.Join(t.TempDir(), "link")); err != nil {
		testenv.Missing(t, "links cannot be made: "+err.Error())
	}
	links := []string{"a", "b", "d/a"}
	target := rapid.StringMatching(`(a|b|d|\.|\.\.)(/(a|b|d|\.\.)){0,3}`)
	rapid.Check(t, func(r *rapid.T) {
		root, err := OpenRoot(t.TempDir())
		if err != nil {
			r.Fatal(err)
		}
		defer root.Close()
		err = root.Mkdir("d", 0o755)
		for _, link := range links {
			err = errors.Join(err, root.Symlink(target.Draw(r, link), link))
		}
		l, listErr := List(root, 10)
		if err = errors.Join(err, listErr); err != nil {
			r.Fatal(err)
		}
		for _, link := range links {
			resolved, end := l.Resolve(link)
			if end == Outside {
				continue // the safe answer, and not one to try on the disk
			}
			want, err := os.Stat(filepath.Join(root.Name(), link))
			if got, _ := root.Lstat(resolved); (err == nil) != (end == Inside) || err == nil && !os.SameFile(got, want) {
				r.Fatalf("%s leads to %q (%d), but the kernel says %v", link, resolved, end, err)
			}
		}
	})
}
