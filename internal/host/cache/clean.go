package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/go-multierror"
)

// Clean removes the partial entries of crashed builds from every store, and
// returns their paths.
func Clean() (removed []string, _ error) {
	dir, err := Dir()
	if err != nil {
		return nil, err
	}
	partials, errs := fs.Glob(os.DirFS(dir), "*/*"+partialSuffix)
	for _, name := range partials {
		path := filepath.Join(dir, name)
		key := strings.TrimSuffix(filepath.Base(path), partialSuffix)
		errs = multierror.Append(errs, Store(filepath.Dir(path)).ifUnlocked(key, func() error {
			err := os.RemoveAll(path)
			if err == nil {
				removed = append(removed, path)
			}
			return err
		})).ErrorOrNil()
	}
	return removed, errs
}
