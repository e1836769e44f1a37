package docker

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	moby "github.com/moby/profiles/seccomp"
	"github.com/opencontainers/runtime-spec/specs-go"
	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/syscalls"
)

var update = flag.Bool("update", false, "rewrite seccomp.json")

// TestSeccompProfile fails when Docker's default or the steps' filter changes.
func TestSeccompProfile(t *testing.T) {
	profile := moby.DefaultProfile()
	// The guest's capabilities must open nothing, as the steps share its profile.
	// The rules that exclude one are those of clone and clone3, replaced below.
	profile.Syscalls = slices.DeleteFunc(profile.Syscalls, func(s *moby.Syscall) bool {
		return s.Includes != nil && len(s.Includes.Caps) > 0 || s.Excludes != nil && len(s.Excludes.Caps) > 0
	})
	// Without CLONE_NEWUSER, the kernel refuses clone and unshare any namespace.
	recorded := []string{"chroot"}
	for _, call := range syscalls.Table(false) {
		name, _, _ := strings.Cut(call.Name, "(")
		allowed := slices.ContainsFunc(profile.Syscalls, func(s *moby.Syscall) bool { return slices.Contains(s.Names, name) })
		if call.Refused && !allowed {
			recorded = append(recorded, name)
		}
	}
	slices.Sort(recorded)
	profile.Syscalls = append(profile.Syscalls,
		&moby.Syscall{LinuxSyscall: specs.LinuxSyscall{Names: slices.Compact(recorded), Action: specs.ActAllow}},
		&moby.Syscall{LinuxSyscall: specs.LinuxSyscall{
			Names: []string{"socket"}, Action: specs.ActAllow,
			Args: []specs.LinuxSeccompArg{{Value: unix.AF_VSOCK, Op: specs.OpEqualTo}},
		}},
	)

	want, err := json.Marshal(profile)
	must(t, err)
	want = append(bytes.ReplaceAll(want, []byte(`{"names"`), []byte("\n"+`{"names"`)), '\n') // a rule to a line
	if *update {
		must(t, os.WriteFile("seccomp.json", want, 0o644))
	} else if seccompProfile != string(want) {
		t.Error("seccomp.json is out of date: run this test with -update, and review the change")
	}
}
