package vm

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/skilltest/skilltest/internal/host/cache"
)

const (
	slotPrefix = "skilltest-"
	lockSuffix = ".lock"
)

// A slot reserves one libvirt domain name. A saved VM keeps its name and its
// sockets' paths, so VMs that run at the same time need a slot each.
//
// Whoever holds the lock file beside the slot's folder owns the folder and the
// domain. If nobody holds it, they are left over from a crash.
type slot struct {
	number    int
	name, dir string
	lock      *cache.Lock

	channel, console *net.UnixListener // QEMU connects to these
}

// claimSlot takes the lowest slot that is free.
func claimSlot(scratch string) (*slot, error) {
	cacheDir, err := cache.Dir()
	if err != nil {
		return nil, err
	}
	for number := 0; ; number++ {
		// Those who do not share both folders may still share a daemon.
		name := fmt.Sprintf("%s%.8s-%d", slotPrefix, digest(scratch, cacheDir), number)
		s := &slot{number: number, name: name, dir: filepath.Join(scratch, name)}
		var free bool
		if s.lock, free, err = cache.TryAcquire(s.dir + lockSuffix); err != nil {
			return nil, err
		} else if !free {
			continue
		}
		if err := s.listen(); err != nil {
			return nil, errors.Join(err, s.release())
		}
		return s, nil
	}
}

func (s *slot) listen() (err error) {
	if err := errors.Join(os.RemoveAll(s.dir), os.Mkdir(s.dir, 0o700)); err != nil {
		return err
	}
	if s.channel, err = listen(filepath.Join(s.dir, "channel")); err != nil {
		return err
	}
	if s.console, err = listen(filepath.Join(s.dir, "console")); err != nil {
		return err
	}
	// The system's daemon gives the sockets to QEMU's user, who must reach them.
	return os.Chmod(s.dir, 0o711)
}

func listen(path string) (*net.UnixListener, error) {
	l, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: path})
	if err != nil {
		return nil, err
	}
	return l, os.Chmod(path, 0o600)
}

// accept returns a connection that QEMU made as it started.
func accept(l *net.UnixListener, within time.Duration) (*net.UnixConn, error) {
	if err := l.SetDeadline(time.Now().Add(within)); err != nil {
		return nil, err
	}
	return l.AcceptUnix()
}

// reset forgets the connections of a QEMU that failed to start.
func (s *slot) reset() error {
	s.channel.Close()
	s.console.Close()
	return s.listen()
}

func (s *slot) release() error {
	defer s.lock.Release()
	s.channel.Close()
	s.console.Close()
	return os.RemoveAll(s.dir)
}

// digest returns a SHA-256 hash of parts, shortened for use in a name.
func digest(parts ...string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}
