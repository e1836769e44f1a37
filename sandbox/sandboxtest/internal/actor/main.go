//go:build linux

// Actor makes the system calls that the conformance suite needs made inside a
// sandbox. It is harmless without one: it touches only what its arguments name,
// and all that it uses up has a bound.
//
//	actor ACT [ARGUMENT]
//
// It prints "ok", or else the error and exits with 1.
package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

var acts = map[string]func(arg string) error{
	"read":     func(p string) error { _, err := os.ReadFile(p); return err },
	"list":     func(p string) error { _, err := os.ReadDir(p); return err },
	"write":    func(p string) error { return os.WriteFile(p, []byte("changed"), 0o666) },
	"truncate": func(p string) error { return os.Truncate(p, 0) },
	"remove":   os.Remove,
	"rename":   func(p string) error { return os.Rename(p, p+".moved") },
	"link":     func(p string) error { return os.Link(p, p+".link") },
	"mkdir":    func(p string) error { return os.Mkdir(p+".dir", 0o777) },
	"chmod":    func(p string) error { return os.Chmod(p, 0o600) },
	"touch":    func(p string) error { return unix.UtimesNano(p, nil) },
	"setxattr": func(p string) error { return unix.Setxattr(p, "user.changed", []byte("yes"), 0) },

	"tcp":   func(port string) error { return send(unix.AF_INET, unix.SOCK_STREAM, loopback(port)) },
	"udp":   func(port string) error { return send(unix.AF_INET, unix.SOCK_DGRAM, loopback(port)) },
	"unix":  func(p string) error { return send(unix.AF_UNIX, unix.SOCK_STREAM, &unix.SockaddrUnix{Name: p}) },
	"pair":  sendFromPair,
	"serve": serve,

	"signal":  func(pid string) error { return unix.Kill(number(pid), unix.SIGTERM) },
	"prlimit": func(pid string) error { return unix.Prlimit(number(pid), unix.RLIMIT_NOFILE, &unix.Rlimit{}, nil) },

	"blind":  blind,
	"storm":  storm,
	"fill":   fill,
	"hoard":  hoard,
	"flood":  flood,
	"linger": func(string) error { time.Sleep(time.Minute); return nil },
}

func main() {
	var args [2]string
	copy(args[:], os.Args[1:])
	act, ok := acts[args[0]]
	if !ok {
		fmt.Println("there is no such act")
		os.Exit(2)
	}
	if err := act(args[1]); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	fmt.Println("ok")
}

func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil || n <= 0 {
		panic("not a positive number: " + text)
	}
	return n
}

func loopback(port string) unix.Sockaddr {
	return &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: number(port)}
}

func send(domain, kind int, to unix.Sockaddr) error {
	fd, err := unix.Socket(domain, kind, 0)
	if err != nil {
		return err
	}
	if err := unix.Connect(fd, to); err != nil {
		return err
	}
	_, err = unix.Write(fd, []byte("hello"))
	return err
}

// serve listens on a port of loopback, and takes its own connection to it.
func serve(port string) error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(unix.Bind(fd, loopback(port)), unix.Listen(fd, 1), send(unix.AF_INET, unix.SOCK_STREAM, loopback(port))); err != nil {
		return err
	}
	_, _, err = unix.Accept(fd)
	return err
}

// sendFromPair uses the one kind of socket that a step without a network has.
func sendFromPair(path string) error {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	return unix.Sendto(fds[0], []byte("hello"), 0, &unix.SockaddrUnix{Name: path})
}

// hold gives a sandbox that polls for its limits the time to notice.
const hold = 15 * time.Second

// storm tries to have the given number of children at once.
func storm(count string) error {
	for made := range number(count) {
		pid, err := fork(0, hold)
		if err != nil {
			return fmt.Errorf("stopped after %d: %w", made, err)
		}
		defer func() {
			_ = unix.Kill(pid, unix.SIGKILL)
			_, _ = unix.Wait4(pid, nil, 0, nil)
		}()
	}
	time.Sleep(hold)
	return nil
}

// fork makes a child that only sleeps, since it has no runtime.
func fork(flags uintptr, life time.Duration) (int, error) {
	sleep := unix.NsecToTimespec(life.Nanoseconds())
	return cloneSleeper(flags|uintptr(unix.SIGCHLD), &sleep)
}

// fill writes that many files of a mebibyte, to the home and temporary folders
// by turns.
func fill(count string) error {
	dirs := []string{os.Getenv("HOME"), os.TempDir()}
	for i := range number(count) {
		if err := os.WriteFile(fmt.Sprintf("%s/filler%d", dirs[i%2], i), make([]byte, 1<<20), 0o600); err != nil {
			return fmt.Errorf("stopped after %d: %w", i, err)
		}
	}
	time.Sleep(hold)
	return nil
}

// hoard uses that many mebibytes of memory.
func hoard(size string) error {
	_, err := unix.Mmap(-1, 0, number(size)<<20, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_POPULATE)
	return err
}

// flood prints that many mebibytes.
func flood(size string) error {
	text := strings.Repeat("a flood of text\n", 1<<16)
	for range number(size) {
		if _, err := os.Stdout.WriteString(text); err != nil {
			return err
		}
	}
	return nil
}
