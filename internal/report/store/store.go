// Package store keeps each run's report, event log and kept files in the
// user's state folder.
package store

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// A Store is the folder that holds one folder for each run.
type Store struct {
	dir     string
	pruning sync.WaitGroup
}

// Dir returns skilltest's state folder, which may not exist yet.
func Dir() (string, error) {
	base := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(base) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("%w; set XDG_STATE_HOME", err)
		}
		base = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(base, "skilltest"), nil
}

// Open returns the user's store, and starts to remove the runs that are past its
// bounds. Runs made through the returned Store stay at least until the next
// Open, so every path that one command prints is there when it ends.
func Open() (*Store, error) {
	base, err := Dir()
	if err != nil {
		return nil, err
	}
	s := &Store{dir: filepath.Join(base, "runs")}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, fmt.Errorf("%w; point XDG_STATE_HOME at a folder you can write", err)
	}
	earlier, _ := os.ReadDir(s.dir)
	s.pruning.Go(func() { s.prune(earlier, defaultBounds) })
	return s, nil
}

// A Run is the folder of one run.
type Run struct {
	dir   string
	store *Store
	live  *flock.Flock
}

const reportFile = "report.json"

// NewRun makes the folder for a run of the named skill. Its name sorts by time.
func (s *Store) NewRun(skill string) (*Run, error) {
	stamp := time.Now().UTC().Format("20060102-150405")
	return s.claim(stamp + "-" + slug(skill) + "-")
}

// ReportPath is where SaveReport writes.
func (r *Run) ReportPath() string { return filepath.Join(r.dir, reportFile) }

// SaveReport writes the report, whole or not at all.
func (r *Run) SaveReport(doc []byte) error {
	defer r.store.pruning.Wait() // the command may be about to exit
	defer r.release()
	partial := r.ReportPath() + ".partial"
	if err := os.WriteFile(partial, doc, 0o600); err != nil {
		_ = os.Remove(partial) // the disk may be full
		return err
	}
	return os.Rename(partial, r.ReportPath())
}

// Remove deletes the run.
func (r *Run) Remove() error {
	r.release()
	return os.RemoveAll(r.dir)
}

// slug reduces a name that the skill chose to one that cannot steer a path.
func slug(name string) string {
	const maxLen = 24
	s := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, strings.ToLower(name))
	return s[:min(len(s), maxLen)]
}
