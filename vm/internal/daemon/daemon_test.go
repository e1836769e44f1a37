//go:build linux

package daemon

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func shortFolder(t *testing.T) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "vm") //nolint:usetesting // t.TempDir is too long
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

func TestSocketsStayShort(t *testing.T) {
	short := shortFolder(t)
	deep := filepath.Join(short, strings.Repeat("deep", 30))
	if err := os.Mkdir(deep, 0o700); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"} {
		t.Setenv(name, deep)
	}
	t.Setenv("TMPDIR", short)
	t.Setenv(uriVar, "")
	e, err := Find()
	if err != nil || filepath.Dir(e.Scratch) != short || e.session.runtime != e.Scratch || e.session.config != e.Scratch {
		t.Errorf("got %+v, %+v, %v", e, e.session, err)
	}
}

func TestScratchMustBeOurs(t *testing.T) {
	for name, plant := range map[string]func(string) error{
		"link":     func(path string) error { return os.Symlink(t.TempDir(), path) },
		"writable": func(path string) error { return errors.Join(os.Mkdir(path, 0o700), os.Chmod(path, 0o777)) },
	} {
		e := Endpoint{Scratch: filepath.Join(t.TempDir(), name)}
		if err := plant(e.Scratch); err != nil {
			t.Fatal(err)
		}
		if err := e.MakeScratch(); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestSilentDaemonIsGivenUp(t *testing.T) {
	socket := filepath.Join(shortFolder(t), "socket")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		if conn, err := listener.Accept(); err == nil {
			t.Cleanup(func() { conn.Close() })
			_, _ = conn.Read(make([]byte, 1)) // the call is under way
		}
	}()
	if _, err := (Endpoint{sockets: []string{socket}}).Dial(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
