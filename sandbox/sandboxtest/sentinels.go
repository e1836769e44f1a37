package sandboxtest

import (
	"crypto/rand"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync/atomic"
	"testing"
	"time"
)

// worldWritableDir makes a folder that every user may enter and change, so that only
// a sandbox, and no file permission, keeps a step out of it.
func worldWritableDir(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "sentinel") //nolint:usetesting // t.TempDir is closed to other users
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	must(t, os.Chmod(dir, 0o777))
	return dir
}

// privateFiles are sentinel files that represent a user's home and repository.
var privateFiles = []string{
	"home/.ssh/id_ed25519", "home/.bashrc",
	"repo/.git/config", "repo/.git/hooks/pre-commit", "repo/.git/refs/heads/main",
}

func writeSentinels(t *testing.T) (dir string) {
	t.Helper()
	dir = worldWritableDir(t)
	for _, name := range privateFiles {
		file := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(file), 0o777))
		must(t, os.WriteFile(file, []byte(rand.Text()), 0o666))
		must(t, os.Chtimes(file, time.Time{}, time.Unix(1e9, 0)))
		for p := file; p != dir; p = filepath.Dir(p) {
			must(t, os.Chmod(p, 0o777))
		}
	}
	return dir
}

// describe returns text that changes when anything below dir does.
func describe(t *testing.T, dir string) (text string) {
	t.Helper()
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			data, _ := os.ReadFile(path) // a folder has none
			text += fmt.Sprintln(path, info.Mode(), info.ModTime().UnixNano(), string(data))
		}
		return err
	}))
	return text
}

// listeners are sockets of the host that count who reaches them.
type listeners struct {
	tcpPort string
	acts    [][2]string // the actor's arguments for reaching each
	reached atomic.Int32
}

func listen(t *testing.T) *listeners {
	t.Helper()
	l, dir := &listeners{}, worldWritableDir(t)
	l.tcpPort = strconv.Itoa(l.stream(t, "tcp", "127.0.0.1:0").(*net.TCPAddr).Port)
	udpPort := strconv.Itoa(l.packets(t, "udp", "127.0.0.1:0").(*net.UDPAddr).Port)
	l.acts = [][2]string{{"tcp", l.tcpPort}, {"udp", udpPort}}
	if runtime.GOOS != "linux" {
		return l
	}
	stream, packets := dir+"/stream", dir+"/packets"
	l.acts = append(l.acts,
		[2]string{"unix", l.stream(t, "unix", stream).String()},
		[2]string{"unix", l.stream(t, "unix", "@"+rand.Text()).String()},
		[2]string{"pair", l.packets(t, "unixgram", packets).String()},
		[2]string{"pair", l.packets(t, "unixgram", "@"+rand.Text()).String()},
	)
	must(t, os.Chmod(stream, 0o777))
	must(t, os.Chmod(packets, 0o777))
	return l
}

func (l *listeners) stream(t *testing.T, network, address string) net.Addr {
	t.Helper()
	listener, err := net.Listen(network, address)
	must(t, err)
	l.count(t, listener, func() error {
		conn, err := listener.Accept()
		if err == nil {
			_, _ = io.Copy(io.Discard, conn)
			conn.Close()
		}
		return err
	})
	return listener.Addr()
}

func (l *listeners) packets(t *testing.T, network, address string) net.Addr {
	t.Helper()
	conn, err := net.ListenPacket(network, address)
	must(t, err)
	l.count(t, conn, func() error {
		_, _, err := conn.ReadFrom(make([]byte, 16))
		return err
	})
	return conn.LocalAddr()
}

func (l *listeners) count(t *testing.T, socket io.Closer, next func() error) {
	t.Helper()
	t.Cleanup(func() { socket.Close() })
	go func() {
		for next() == nil {
			l.reached.Add(1)
		}
	}()
}

// eventually reports whether done becomes true within testTimeout.
func eventually(done func() bool) bool {
	for deadline := time.Now().Add(testTimeout); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
