package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// relaxedGCPercent puts the first collection off until the heap is 32 MiB.
const relaxedGCPercent = 800

func gcIsUntuned() bool { return os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" }

// delayFirstGC puts off the first collection, which most commands then never need.
func delayFirstGC() {
	if !gcIsUntuned() {
		return
	}
	runtime.AddCleanup(new([32]byte), func(usual int) {
		if limited := debug.SetMemoryLimit(-1) == relaxedMemoryLimit; !limited {
			debug.SetGCPercent(usual)
		}
	}, debug.SetGCPercent(relaxedGCPercent))
}

const relaxedMemoryLimit = 72 << 20

// relaxGC trades memory for time, up to a soft limit. A long scan keeps
// little and discards much, so by default a fifth of its time goes on collecting.
func relaxGC() {
	if gcIsUntuned() {
		debug.SetMemoryLimit(relaxedMemoryLimit)
		debug.SetGCPercent(relaxedGCPercent)
	}
}
