package ptrace

import (
	"bytes"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/syscalls"
)

// A thread is one tracee. It is the [syscalls.Caller] of its calls, and can be
// read only while it is stopped.
type thread struct {
	tid, pid, ppid int
	proc           string // its folder in /proc, with the final slash
	*reader
	pending pending
}

// A reader is what all threads share, as only one is read at a time.
type reader struct {
	scratch [unix.PathMax]byte
	// fds is owner's /proc/TID/fd, kept open to save a path lookup for each
	// call.
	fds   int
	owner *thread
}

func (r *reader) release() {
	if r.owner != nil {
		unix.Close(r.fds)
		r.owner = nil
	}
}

func newThread(tid, pid, ppid int, r *reader) *thread {
	return &thread{tid: tid, pid: pid, ppid: ppid, proc: procDir(tid), reader: r}
}

func procDir(tid int) string { return "/proc/" + strconv.Itoa(tid) + "/" }

func (th *thread) inCall() bool { return len(th.pending.events) > 0 }

// tgidAndParent returns the process that a thread belongs to, and that one's parent.
func tgidAndParent(tid int) (pid, ppid int) {
	pid = tid
	status, _ := os.ReadFile(procDir(tid) + "status")
	for line := range strings.Lines(string(status)) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), ":\t"); key {
		case "Tgid":
			pid, _ = strconv.Atoi(value)
		case "PPid":
			ppid, _ = strconv.Atoi(value)
			return pid, ppid
		}
	}
	return pid, ppid
}

func (th *thread) Read(addr uint64, p []byte) error {
	local := []unix.Iovec{{Base: &p[0], Len: uint64(len(p))}}
	n, err := unix.ProcessVMReadv(th.tid, local, []unix.RemoteIovec{{Base: uintptr(addr), Len: len(p)}}, 0)
	if err == nil && n < len(p) {
		return unix.EFAULT
	}
	return err
}

// stringChunk divides every page size, so that reading a string never touches a
// page beyond its end, which may not be mapped.
const stringChunk = 256

func (th *thread) String(addr uint64, limit int) (string, error) {
	var s strings.Builder
	for s.Len() < limit {
		chunk := th.scratch[:min(stringChunk-int(addr%stringChunk), limit-s.Len())]
		if err := th.Read(addr, chunk); err != nil {
			return "", err
		}
		text, _, ended := bytes.Cut(chunk, []byte{0})
		s.Write(text)
		if ended {
			break
		}
		addr += uint64(len(chunk))
	}
	return s.String(), nil
}

func (th *thread) File(fd int) (string, error) {
	if fd == unix.AT_FDCWD {
		return th.link("cwd")
	}
	if th.owner != th {
		th.release()
		fds, err := unix.Open(th.proc+"fd", unix.O_PATH|unix.O_CLOEXEC, 0)
		if err != nil {
			return "", err
		}
		th.owner, th.fds = th, fds
	}
	return th.readlink(th.fds, strconv.Itoa(fd))
}

func (th *thread) Network(fd int) (string, error) {
	n, err := unix.Getxattr(th.proc+"fd/"+strconv.Itoa(fd), "system.sockprotoname", th.scratch[:])
	switch {
	case err == unix.EOPNOTSUPP, err == unix.ENODATA: // not a socket
		return "", nil
	case err != nil:
		return "", err
	}
	return syscalls.NetworkOfProtocol(string(th.scratch[:n])), nil
}

// link reads a symbolic link at or below the thread's folder in /proc.
func (th *thread) link(name string) (string, error) {
	return th.readlink(unix.AT_FDCWD, th.proc+name)
}

func (r *reader) readlink(dir int, name string) (string, error) {
	n, err := unix.Readlinkat(dir, name, r.scratch[:])
	if err != nil {
		return "", err
	}
	return string(bytes.TrimSuffix(r.scratch[:n], []byte(" (deleted)"))), nil
}

// target is the [syscalls.Readlink] of the thread's own view of the files.
func (th *thread) target(name string) (string, bool) {
	if name == "/proc/self" || name == "/proc/thread-self" {
		return th.proc, true
	}
	target, err := th.link("root" + name)
	return target, err == nil
}
