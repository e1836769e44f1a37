//go:build !unix

package sandboxtest

import "testing"

// inheritable returns a closed descriptor: this system has none to pass on.
func inheritable(*testing.T, string) int { return 100 }
