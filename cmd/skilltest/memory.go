package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// lazyPercent puts the first collection off until the heap is 32 MiB.
const lazyPercent = 800

func collectorIsOurs() bool { return os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" }

// collectLate puts off the first collection, which most commands then never need.
func collectLate() {
	if !collectorIsOurs() {
		return
	}
	runtime.AddCleanup(new([32]byte), func(usual int) {
		if limited := debug.SetMemoryLimit(-1) == lazyLimit; !limited {
			debug.SetGCPercent(usual)
		}
	}, debug.SetGCPercent(lazyPercent))
}

const lazyLimit = 72 << 20

// collectLazily trades memory for time, up to a soft limit. A long scan keeps
// little and discards much, so by default a fifth of its time goes on collecting.
func collectLazily() {
	if collectorIsOurs() {
		debug.SetMemoryLimit(lazyLimit)
		debug.SetGCPercent(lazyPercent)
	}
}
