package pipeline

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/install/ledger"
	"github.com/skilltest/skilltest/internal/report"
)

// Diff compares two versions of a skill, each a source or a saved report. It
// returns the report on the new one, with Compared set and without any
// verification, install or approval that a saved report recorded.
func (s Scanner) Diff(ctx context.Context, oldArg, newArg string) (*report.Report, error) {
	old, oldFiles, err := s.version(ctx, oldArg)
	if err != nil {
		return nil, err
	}
	next, nextFiles, err := s.version(ctx, newArg)
	if err != nil {
		return nil, err
	}
	if err := interruption(ctx, nil); err != nil {
		return nil, err
	}
	d := report.Compare(old, next)
	d.Files = report.CompareFiles(oldFiles, nextFiles)
	next.Compared, next.Install, next.Installed, next.Verification = d, nil, nil, nil
	return next, nil
}

// version reads a saved report, or scans the skill that arg names and also
// returns a digest for each of its files.
func (s Scanner) version(ctx context.Context, arg string) (r *report.Report, files map[string]string, err error) {
	if info, statErr := os.Stat(arg); statErr == nil && !info.IsDir() && strings.EqualFold(filepath.Ext(arg), ".json") {
		r, err = readOneReport(ctx, arg)
		return r, nil, err
	}
	src, err := s.Open(ctx, arg, false)
	if err != nil {
		return nil, nil, err
	}
	defer src.Close()
	pinned, snapshot, err := src.Picked[0].Pin()
	if err != nil {
		return nil, nil, err
	}
	r, err = s.Scan(ctx, pinned)
	return r, ledger.Files(snapshot), err
}

func readOneReport(ctx context.Context, path string) (*report.Report, error) {
	saved, err := ReadReports(ctx, path)
	if err != nil {
		return nil, err
	}
	if len(saved) != 1 || saved[0].Report == nil {
		return nil, fault.Wrap(fault.BadInput, fmt.Errorf("cannot read the report %s: it is not about one skill", path),
			"give the report on one skill, as skilltest scan --json writes it")
	}
	return saved[0].Report, nil
}
