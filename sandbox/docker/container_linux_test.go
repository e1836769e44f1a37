package docker

import (
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/wire"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/probes"
	"github.com/skilltest/skilltest/sandbox"
)

func TestContainerAsTheEngineSeesIt(t *testing.T) {
	in := start(t, standardDriver(t))
	for format, want := range map[string]string{
		`{{len .Mounts}} {{len .HostConfig.Binds}} {{.HostConfig.Privileged}}`:                      "0 0 false",
		`{{.HostConfig.NetworkMode}} {{.HostConfig.ReadonlyRootfs}} {{.HostConfig.LogConfig.Type}}`: "none true none",
		`{{.HostConfig.Memory}} {{.HostConfig.MemorySwap}} {{.HostConfig.NanoCpus}}`:                "536870912 536870912 1000000000",
		`{{index .Config.Labels "skilltest.role"}} {{index .Config.Labels "skilltest.owner.pid"}}`:  fmt.Sprint("sandbox ", os.Getpid()),
	} {
		if got := cli(t, "inspect", "--format", format, in.container.ID); got != want {
			t.Errorf("%s is %q, want %q", format, got, want)
		}
	}
	_, err := in.Close()
	must(t, err)
	if left := cli(t, "ps", "--all", "--quiet", "--filter", "id="+in.container.ID); left != "" {
		t.Error("the container outlived Close")
	}
}

func TestContainerAsAStepSeesIt(t *testing.T) {
	b := open(t, standardDriver(t), sandbox.Limits{})
	b.prints("grep -E '^(CapEff|NoNewPrivs|Seccomp):' /proc/1/status | cut -f2", "00000000000810eb\n1\n2")
	b.prints("find / -xdev -writable ! -type l 2>/dev/null | sort", "/tmp\n/var/tmp")
	b.prints("for d in ~ /tmp /var/tmp /dev/shm; do cp /bin/echo $d; $d/echo -n x; done", "xxxx")
	b.prints("getent hosts localhost $(uname -n) | wc -l; id -Gn; grep -v '^#' /etc/resolv.conf | grep -E 'nameserver|search'", "2\n"+wire.User+"\nnameserver 127.0.0.1")

	// Only the container's profile refuses this personality, ADDR_NO_RANDOMIZE.
	b.prints("setarch -R true 2>/dev/null || echo refused", "refused")
	var calls []string
	_, err := b.run("unshare --mount true && echo made; chroot / true; pivot_root . .", func(e probes.Event) { calls = append(calls, e.Call) })
	must(t, err)
	if !slices.Contains(calls, "chroot") || !slices.Contains(calls, "pivot_root") {
		t.Errorf("the container's profile hid an attempt: %q", slices.Compact(calls))
	}
}

func TestScope(t *testing.T) {
	driver := standardDriver(t)
	first, second := start(t, driver), start(t, driver)
	scope, ok := first.Scope()
	if want := cli(t, "inspect", "--format", "{{.State.Pid}}", first.container.ID); !ok || strconv.Itoa(scope.GuestPID) != want {
		t.Errorf("the scope is %+v, %t; want process %s", scope, ok, want)
	}
	// What the number from an engine elsewhere could happen to be here.
	for _, pid := range []int{0, 1, os.Getpid(), scope.GuestPID} {
		if isGuest(pid, second.container.ID) {
			t.Errorf("process %d is taken for the second guest", pid)
		}
	}
}

func TestGuestOutOfMemory(t *testing.T) {
	b := open(t, standardDriver(t), sandbox.Limits{Memory: 64 << 20})
	// The guest writes these itself, so there is no step for the kernel to kill.
	var err error
	for i := 0; i < 16 && err == nil; i++ {
		err = b.Put(t.Context(), []wire.File{{Path: strconv.Itoa(i), Data: strings.Repeat("x", 8<<20)}})
	}
	if death, _ := b.Close(); err == nil || !death.OutOfMemory || !strings.Contains(death.Cause, "out of memory") {
		t.Errorf("got %v and %+v", err, death)
	}
}

func TestEngineOverTCP(t *testing.T) {
	driver := standardDriver(t)
	socket, ok := strings.CutPrefix(os.Getenv("DOCKER_HOST"), "unix://")
	if !ok {
		t.Skip("the test engine is remote already")
	}
	// The engine has a network of its own, so its socket is relayed to ours.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			far, err := net.Dial("unix", socket)
			if err != nil {
				near.Close()
				continue
			}
			go func() { _, _ = io.Copy(far, near); far.Close() }()
			go func() { _, _ = io.Copy(near, far); near.Close() }()
		}
	}()
	t.Setenv("DOCKER_HOST", "tcp://"+listener.Addr().String())

	b := open(t, driver, sandbox.Limits{})
	must(t, b.Put(t.Context(), []wire.File{{Path: "sent", Data: strings.Repeat("x", 3<<20)}}))
	b.prints("wc -c <sent", strconv.Itoa(3<<20))
	if death, err := b.Close(); death != (sandbox.Death{}) || err != nil {
		t.Errorf("an orderly end gave %+v, %v", death, err)
	}
}

func TestEngineKilled(t *testing.T) {
	dir := testenv.OwnDocker(t)
	b := open(t, New(Options{Image: bashImage(t, nil)}), sandbox.Limits{})
	text, err := os.ReadFile(filepath.Join(dir, "docker.pid"))
	must(t, err)
	pid, err := strconv.Atoi(string(text))
	must(t, err)

	kill := sync.OnceValue(func() error { return unix.Kill(pid, unix.SIGKILL) })
	if _, err := b.run("read -t 600 <> <(read -t 600 <> <(:))", func(probes.Event) { _ = kill() }); err == nil {
		t.Error("the step ended without an error")
	}
	must(t, kill())
	if death, err := b.Close(); err == nil || !strings.Contains(death.Cause, "engine stopped") {
		t.Errorf("got %+v, %v", death, err)
	}
}
