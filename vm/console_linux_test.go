package vm

import (
	"io"
	"net"
	"strings"
	"testing"
	"time"
)

func TestConsoleOutlastsAFlood(t *testing.T) {
	ours, theirs := net.Pipe()
	in := &instance{console: watchConsole(ours)}
	for _, text := range []string{
		"Memory cgroup out of mem", "ory: Killed process 7 (hoard)\n",
		strings.Repeat("noise\n", 1<<20), "Kernel panic - \x1b[2J" + strings.Repeat("x", 1000),
	} {
		_, err := io.WriteString(theirs, text)
		must(t, err)
	}
	theirs.Close()
	if !in.console.stop(time.Minute) || !in.console.outOfMemory || len(in.console.tail) > 32<<10 {
		t.Errorf("out of memory is %t, with %d bytes kept", in.console.outOfMemory, len(in.console.tail))
	}
	if reason := in.exitReason(); !strings.HasPrefix(reason, `, saying "Kernel panic - \x1b[2Jx`) || len(reason) > 400 {
		t.Errorf("the last words are %s", reason)
	}
}
