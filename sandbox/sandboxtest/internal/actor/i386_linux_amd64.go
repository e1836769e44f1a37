package main

import "golang.org/x/sys/unix"

// getpid386 makes the call through the 32-bit entry to the kernel.
func getpid386() int32

func i386() error {
	if result := getpid386(); result < 0 {
		return unix.Errno(-result)
	}
	return nil
}
