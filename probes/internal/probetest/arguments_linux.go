package probetest

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/guest/syscalls"
)

func argumentWorkloads() []workload {
	const sh = "/bin/sh"
	idle := []string{"sh", "-c", ":"}
	with := func(more ...string) func() {
		return func() { check(unix.Exec(sh, slices.Concat(idle, more), nil)) }
	}
	words := slices.Repeat([]string{"w"}, syscalls.MaxArgs-len(idle))
	padding := strings.Repeat("p", syscalls.MaxArgBytes-len(strings.Join(idle, "")))
	const start = "exec /bin/sh sh -c : "
	return []workload{
		{name: "as many arguments as fit", run: with(words...), want: []string{start + strings.Join(words, " ")}},
		{name: "too many arguments", run: with(append(words, "hidden")...), want: []string{start + strings.Join(words, " ") + " (cut)"}},
		{name: "as long an argument as fits", run: with(padding), want: []string{start + padding}},
		{name: "too long an argument", run: with(padding+padding, "hidden"), want: []string{start + padding + " (cut)"}},
		{name: "an argument behind padding", run: with(padding, "hidden"), want: []string{start + padding + " (cut)"}},
		{name: "a script", run: func() { check(unix.Exec(script(), []string{"name", "x"}, nil)) },
			want: []string{"open $D/script writes creates truncates 0700", "exec $D/script name x", "open $D/script reads"}},

		{name: "a path that is not paged in", run: func() { expect(0, unix.SYS_TRUNCATE, pagedOut("file")) },
			want: []string{"truncate $D/file"}},
		{name: "an exec that is not paged in", run: func() {
			execPagedOut(unix.AT_FDCWD, sh, "sh", "-c", ":", "last")
		}, want: []string{start + "last"}},
		{name: "a script that is not paged in", run: func() {
			execPagedOut(open(".", unix.O_PATH), script(), "name", "x")
		}, want: []string{
			"open $D", "open $D/script writes creates truncates 0700", "exec $D/script name x", "open /dev/fd/50/script = $D/script reads",
		}},
	}
}

func script() string {
	check(os.WriteFile("script", []byte("#!/bin/sh -e\n"), 0o700))
	return "script"
}

// pagedOut gives the address of a string in a page that has not been touched.
func pagedOut(s string) uintptr {
	fd := must(unix.MemfdCreate("string", unix.MFD_CLOEXEC))
	must(unix.Write(fd, append([]byte(s), 0)))
	return uintptr(unsafe.Pointer(&must(unix.Mmap(fd, 0, len(s)+1, unix.PROT_READ, unix.MAP_SHARED))[0]))
}

// execPagedOut leaves only the first argument paged in.
func execPagedOut(dir int, program, first string, rest ...string) {
	if dir != unix.AT_FDCWD {
		check(unix.Dup3(dir, 50, 0))
		dir = 50
	}
	name := pagedOut(first)
	expect(unix.ENOENT, unix.SYS_STATFS, name) // which pages it in
	argv := []uintptr{name}
	for _, arg := range rest {
		argv = append(argv, pagedOut(arg))
	}
	argv = append(argv, 0)
	_, _, errno := syscall.Syscall6(unix.SYS_EXECVEAT, uintptr(dir), pagedOut(program), uintptr(unsafe.Pointer(&argv[0])), 0, 0, 0)
	panic(errno)
}
