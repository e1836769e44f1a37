// Package environment groups what concerns the packages and programs that a
// skill needs: the Debian archive that the sandbox image is built from, and the
// advisories that are known for a skill's dependencies.
package environment
