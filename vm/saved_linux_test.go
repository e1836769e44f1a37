package vm

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/skilltest/skilltest/internal/host/cache"
	"github.com/skilltest/skilltest/sandbox"
)

func testHardware(t *testing.T) {
	r, l := open(t), inspect(t)
	domain := onlyDomain(t, l)
	xml, err := l.DomainGetXMLDesc(domain, 0)
	must(t, err)
	for _, device := range []string{"<interface", "<graphics", "<video", "<filesystem", "<hostdev"} {
		if strings.Contains(xml, device) {
			t.Errorf("the machine has %s>:\n%s", device, xml)
		}
	}
	if !strings.Contains(xml, "<readonly/>") || !strings.Contains(xml, ">2097152</memory>") {
		t.Errorf("want a read-only disk and 2 GB:\n%s", xml)
	}
	if persistent, err := l.DomainIsPersistent(domain); persistent != 0 || err != nil {
		t.Errorf("the domain is not transient: %v", err)
	}
	want := "2"
	if r.Info().Features.Has(sandbox.Emulated) {
		want = "1"
	}
	if got := r.shell("nproc"); got != want {
		t.Errorf("the machine has %s processors, want %s", got, want)
	}
	status, err := os.ReadFile("/proc/" + strconv.Itoa(qemuOf(t, domain.Name).Pid) + "/status")
	must(t, err)
	if !strings.Contains(string(status), "CapPrm:\t0000000000000000") {
		t.Errorf("QEMU has capabilities:\n%s", status)
	}
}

// testRestores checks that runs from one state have nothing else in common.
func testRestores(t *testing.T) {
	open(t).close()
	saved, err := os.Stat(lastState(t))
	must(t, err)

	var drawn []string
	for range 2 {
		before := time.Now()
		r := open(t)
		fields := strings.Fields(r.shell(`test ! -e /etc/mark && date +%s%N && cat /proc/sys/kernel/random/uuid && sudo touch /etc/mark`))
		if r.booted() {
			t.Errorf("the saved state was not used: %s", r.n)
		}
		nanoseconds, err := strconv.ParseInt(fields[0], 10, 64)
		must(t, err)
		// The machine was saved before the earliest time that passes.
		if clock := time.Unix(0, nanoseconds); clock.Before(before) || clock.After(time.Now().Add(time.Second)) {
			t.Errorf("the machine's clock says %v at %v", clock, time.Now())
		}
		drawn = append(drawn, fields[1])
		r.close()
	}
	if drawn[0] == drawn[1] {
		t.Errorf("both machines drew %s", drawn[0])
	}
	if now, err := os.Stat(lastState(t)); err != nil || !os.SameFile(saved, now) || !now.ModTime().Equal(saved.ModTime()) {
		t.Errorf("a run changed the saved state: %v", err)
	}
}

func testOverlap(t *testing.T) {
	first := open(t)
	firstState := lastState(t)
	second := open(t)
	if lastState(t) == firstState {
		t.Error("two slots share a saved state")
	}
	first.shell("echo 1 >/tmp/mine")
	second.shell("echo 2 >/tmp/mine")
	if got := first.shell("cat /tmp/mine"); got != "1" {
		t.Errorf("the first machine has %q", got)
	}
	first.close()
	if third := open(t); third.booted() || lastState(t) != firstState {
		t.Errorf("the free slot was not used again: %s", third.n)
	}
	if got := second.shell("cat /tmp/mine"); got != "2" {
		t.Errorf("the second machine has %q", got)
	}
}

// testDamaged spoils a state in a way that leaves its size and time alone, so
// that only QEMU can tell. The cache's own tests cover the other ways.
func testDamaged(t *testing.T) {
	open(t).close()
	path := lastState(t)
	info, err := os.Stat(path)
	must(t, err)
	must(t, os.Truncate(path, info.Size()/2))
	must(t, os.Truncate(path, info.Size()))
	must(t, os.Chtimes(path, time.Time{}, info.ModTime()))

	r := open(t)
	if !r.booted() || r.shell("echo well") != "well" {
		t.Errorf("the state was not made again: %s", r.n)
	}
}

func TestPrune(t *testing.T) {
	for name, c := range map[string]struct{ hours, want []int }{
		"too old":  {hours: []int{0, 23, 25}, want: []int{0, 23}},
		"too many": {hours: []int{11, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 0}, want: []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}},
	} {
		store := cache.Store(t.TempDir())
		for _, age := range c.hours {
			dir := filepath.Join(string(store), strconv.Itoa(age))
			must(t, os.Mkdir(dir, 0o700))
			must(t, os.Chtimes(dir, time.Time{}, time.Now().Add(-time.Duration(age)*time.Hour)))
		}
		prune(store)
		left := keysOf(foldersOf(store))
		if !slices.EqualFunc(left, c.want, func(key string, age int) bool { return key == strconv.Itoa(age) }) {
			t.Errorf("%s: %v are left, want %v", name, left, c.want)
		}
	}
}
