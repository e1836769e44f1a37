package fault_test

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"testing"

	"github.com/skilltest/skilltest/internal/fault"
)

func TestFrom(t *testing.T) {
	full := &fs.PathError{Op: "write", Path: "file", Err: syscall.ENOSPC}
	for want, err := range map[fault.Code]error{
		fault.Internal:      errors.New("unforeseen"),
		fault.NoSpace:       fmt.Errorf("making a disk: %w", full),
		fault.InstallFailed: fmt.Errorf("notes: %w", fault.Wrap(fault.InstallFailed, full, "")),
	} {
		if got := fault.From(err).Code; got != want {
			t.Errorf("%v is %s, want %s", err, got, want)
		}
	}
}
