// Package host groups what skilltest needs from the machine that it runs on:
// the Docker client, the cache, atomic file writes, re-execution of its own
// binary, and text that is safe to print on a terminal. None of the packages
// below it knows what a skill is.
package host
