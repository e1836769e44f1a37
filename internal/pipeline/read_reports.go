package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/report"
)

// ReadReports reads the saved reports in the named files, where "-" is standard
// input. Finding none at all is an error. It returns when ctx ends, even if a
// terminal or a pipe keeps it waiting.
func ReadReports(ctx context.Context, names ...string) ([]report.Saved, error) {
	var saved []report.Saved
	done := make(chan error, 1)
	go func() {
		var err error
		saved, err = readSaved(names...)
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, fault.ErrInterrupted
	case err := <-done:
		return saved, err
	}
}

// readSaved reads each file. One may be empty, as a shard with no skill is.
func readSaved(names ...string) (all []report.Saved, _ error) {
	for _, name := range names {
		saved, err := readSavedFile(name)
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = fault.Wrap(fault.BadInput, fmt.Errorf("cannot read the report %s: %w", name, cause.Err), "give a file that skilltest wrote with --json")
		}
		if err != nil {
			return nil, err
		}
		all = append(all, saved...)
	}
	if len(all) == 0 { // to pass would hide a command that died before it wrote
		return nil, fault.New(fault.BadInput, "there is no report in "+strings.Join(names, ", "), "give a file that skilltest wrote with --json")
	}
	return all, nil
}

func readSavedFile(name string) ([]report.Saved, error) {
	if name == "-" {
		return report.Read(os.Stdin, "on standard input")
	}
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return report.Read(file, name)
}
