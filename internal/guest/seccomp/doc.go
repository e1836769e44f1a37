// Package seccomp builds and installs the system-call filter of a step.
//
// The filter refuses what would blind a probe or reach out of the sandbox, and
// can stop the calls that a probe reports, and only those, for a tracer.
//
// It is compiled for amd64 and arm64 from the table in package syscalls. These are
// refused and recorded as evasion:
//
//   - With ENOSYS: io_uring, 32-bit and x32 calls, and clone3, from which libc
//     falls back to clone.
//   - With EPERM: seccomp listeners, new user namespaces, CLONE_UNTRACED,
//     open_by_handle_at, userfaultfd and, except in reduced mode, signals to PID 1.
//   - PR_SET_DUMPABLE 0, which appears to succeed.
//
// These get EPERM and are recorded as attempts at privilege: ptrace, process_vm_*,
// pidfd_getfd, bpf, perf, fanotify, keyrings, mounts, setns, modules, swap, reboot,
// TIOCSTI, and raw and vsock sockets.
//
// A step may add its own filter, which can only refuse more. The probe takes
// nothing from a filter's return value, so it cannot be misled by one.
//
// # Reduced mode
//
// Without namespaces, the filter also has to protect the host:
//
//   - socket gets EACCES, and so does socketpair for datagrams, which could send to
//     the host's sockets. An Internet socket is reported as a refused connection to
//     "*".
//   - Changes of mode, owner and time succeed with no effect, so that touch, cp -p
//     and git work. chmod +x does not make a file executable.
//   - Extended attributes and file flags get EOPNOTSUPP.
//   - Signals, limits and scheduling for another process get EPERM, unless the
//     ptrace probe knows that it belongs to the step.
//   - pidfd calls, System V IPC and POSIX queues get ENOSYS.
package seccomp
