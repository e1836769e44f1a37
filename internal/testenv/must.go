package testenv

import (
	"errors"
	"testing"
)

// Must ends a test at an error in its own set-up.
func Must(tb testing.TB, errs ...error) {
	tb.Helper()
	if err := errors.Join(errs...); err != nil {
		tb.Fatal(err)
	}
}
