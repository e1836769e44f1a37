// Package soak holds only a test: many mixed runs of the real binary, several at
// a time, while processes are killed, disks fill and the cache is damaged.
// docs/extending.md lists what must hold throughout.
package soak
