//go:build linux

package detach

import (
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

func TestInheritsNothing(t *testing.T) {
	inherited, err := syscall.Open(os.DevNull, syscall.O_RDONLY, 0) // not closed on exec
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Close(inherited)
	cmd := Command("sh", "-c", `[ -e /proc/$$/fd/$1 ] || : >"$2"`, "sh", strconv.Itoa(inherited), filepath.Join(t.TempDir(), "closed"))
	ended, err := Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	<-ended
	if _, err := os.Stat(cmd.Args[len(cmd.Args)-1]); err != nil {
		t.Errorf("the child has descriptor %d", inherited)
	}
}
