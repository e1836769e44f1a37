//go:build !linux

package boot

import "errors"

func prepare() error { return errors.ErrUnsupported }
