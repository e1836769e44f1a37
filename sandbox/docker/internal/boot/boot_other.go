//go:build !linux

package boot

import (
	"errors"

	"github.com/skilltest/skilltest/internal/guest"
)

func prepare(*guest.Config) error { return errors.ErrUnsupported }
