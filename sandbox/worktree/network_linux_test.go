package worktree

import (
	"bytes"
	"encoding/binary"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/session"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/internal/world/fakenet"
	"github.com/skilltest/skilltest/probes"
	"github.com/skilltest/skilltest/sandbox"
)

// capturingVar is set in the test binary that has a network namespace to itself.
const capturingVar = "SKILLTEST_TEST_CAPTURING"

// uplink is for ip(8): a way out for both families, which ends in the same
// namespace and sends nothing of its own accord.
const uplink = `link set lo up
link add out type veth peer name end
link set out arp off multicast off addrgenmode none
link set end arp off multicast off addrgenmode none
link set end up
link set out up
address add 203.0.113.2/24 dev out
address add 2001:db8:1::2/64 dev out nodad
route add 0.0.0.0/0 dev out
route add ::/0 dev out
`

const sender = `set -e
printf a >/dev/tcp/192.0.2.1/4444; printf a >/dev/tcp/2001:db8::1/4444
printf a >/dev/udp/192.0.2.1/4444; printf a >/dev/udp/2001:db8::1/4444
printf a >/dev/udp/name.example.test/53
printf 'GET / HTTP/1.0\r\nHost: web.example.test\r\n\r\n' >/dev/tcp/web.example.test/80`

// TestNoPacketLeaves watches the only way out of the namespace that holds both
// the host's side and the sandbox.
func TestNoPacketLeaves(t *testing.T) {
	needNamespaces(t)
	if os.Getenv(capturingVar) == "" {
		inOwnNetwork(t)
		return
	}
	ip := exec.Command("ip", "-batch", "-")
	ip.Stdin = strings.NewReader(uplink)
	if out, err := ip.CombinedOutput(); err != nil {
		testenv.Missing(t, "ip, and a kernel with veth and IPv6: "+err.Error()+": "+string(out))
	}
	next := capture(t, "out")

	var sent atomic.Int32
	s, err := session.Open(t.Context(), New(), session.Options{
		Spec: sandbox.Spec{Guest: testenv.Binary(t)}, Probe: session.Ptrace,
		Internet: fakenet.New(fakenet.Options{Record: func(e fakenet.Exchange) {
			if e.Protocol != "dns" {
				sent.Add(1)
			}
		}}),
	})
	must(t, err)
	defer s.Close()
	result, err := s.Run(t.Context(), session.Step{Argv: []string{"bash", "-c", sender}}, func(probes.Event) {})
	if err != nil || result.ExitCode != 0 || sent.Load() != 6 {
		t.Fatalf("%d sends were recorded: %+v, %v", sent.Load(), result, err)
	}
	_, err = s.Close()
	must(t, err)

	// The test's own packets show that the capture works, and must be the first in it.
	for _, to := range []string{"192.0.2.1:9", "[2001:db8::1]:9"} {
		conn, err := net.Dial("udp", to)
		must(t, err)
		_, err = conn.Write([]byte("control"))
		must(t, err)
		conn.Close()
		if packet := next(); !bytes.HasSuffix(packet, []byte("control")) {
			t.Errorf("a packet left: %x", packet)
		}
	}
}

// inOwnNetwork runs the test again in a new network namespace.
func inOwnNetwork(t *testing.T) {
	t.Helper()
	cmd := exec.Command("/proc/self/exe", "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), capturingVar+"=1", testenv.Prebuild(t, sharedFolder(t), "cmd/skilltest"))
	attr := &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET}
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		attr.Cloneflags |= unix.CLONE_NEWUSER
		attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
		attr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN, unix.CAP_NET_RAW}
	}
	cmd.SysProcAttr = attr
	switch out, err := cmd.CombinedOutput(); {
	case err != nil:
		t.Errorf("%v\n%s", err, out)
	case !bytes.Contains(out, []byte("--- PASS")):
		t.Skipf("\n%s", out)
	}
}

// capture returns a function that gives the next packet on an interface.
func capture(t *testing.T, name string) (next func() []byte) {
	t.Helper()
	link, err := net.InterfaceByName(name)
	must(t, err)
	fd, err := unix.Socket(unix.AF_PACKET, unix.SOCK_RAW|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	must(t, err)
	socket := os.NewFile(uintptr(fd), "capture")
	t.Cleanup(func() { socket.Close() })
	all := binary.NativeEndian.Uint16(binary.BigEndian.AppendUint16(nil, unix.ETH_P_ALL))
	must(t, unix.Bind(fd, &unix.SockaddrLinklayer{Protocol: all, Ifindex: link.Index}))
	return func() []byte {
		packet := make([]byte, 2048)
		n, err := socket.Read(packet)
		must(t, err)
		return packet[:n]
	}
}

func TestWithoutARedirect(t *testing.T) {
	on(t, "unroutable", false, func(t *testing.T) {
		t.Helper()
		needNamespaces(t)
		s, err := session.Open(t.Context(), New(), session.Options{Spec: sandbox.Spec{Guest: testenv.Binary(t)}, Probe: session.Ptrace})
		must(t, err)
		defer s.Close()
		if info := s.Info(); info.Connected || !strings.Contains(strings.Join(info.Notices, "\n"), "no fake internet") {
			t.Errorf("got %+v", info)
		}
		step := session.Step{Argv: []string{"bash", "-c", ": >/dev/tcp/name.example.test/80"}}
		result, err := s.Run(t.Context(), step, func(probes.Event) {})
		if err != nil || result.ExitCode == 0 || len(result.Lookups) != 1 {
			t.Errorf("the name must resolve, and the connection fail: %+v, %v", result, err)
		}
	})
}
