//go:build linux && !amd64

package main

import "errors"

func i386() error { return errors.ErrUnsupported }
