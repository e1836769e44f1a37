// Package probes defines what a probe reports about the processes of a sandbox.
//
// The probes themselves are in the packages below this one. They give the same
// events for the same workload, so nothing above them knows which one ran.
// A probe watches, and is no boundary: that is the job of package sandbox.
//
// # Events
//
// Each event has the process and the result. A file event has both the path that
// was asked for and the file that was reached after links.
//
//   - fork, exec and exit cover every descendant, including vfork, exec from a
//     thread, execveat and memfd. Arguments are cut at 256 words or 32 KiB, and the
//     event is then marked as cut.
//   - open covers open, creat, openat and openat2, with the intent.
//   - create, delete, rename, link, symlink, chmod and truncate cover all forms of
//     those calls.
//   - connect, bind, listen and send cover IPv4, IPv6 and Unix sockets. sendto,
//     sendmsg and sendmmsg are reported when they name a destination.
//   - privilege and evade cover setuid to root, chroot, and the calls that the
//     seccomp filter refuses.
//
// An argument that cannot be read counts as a lost event, which makes the run
// incomplete.
//
// # Limits
//
// stat is not traced, so a program that a shell does not find on PATH leaves no
// event. env, Python and Node try execve, which does.
//
// A second thread can change an argument between the probe's read of it and the
// kernel's. The file that an open or exec reached is taken from the kernel
// afterwards, but a thread can swap that descriptor too. No refusal depends on
// memory, so this affects only evidence.
//
// A call that a step's own seccomp filter refuses is not seen, and has no effect
// either.
package probes
