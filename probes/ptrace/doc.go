// Package ptrace is the probe that needs no privilege. It runs on Linux only.
//
// It traces a command and all its descendants. The command is a launcher that
// installs skilltest's seccomp filter and then executes the step, as [Exec]
// does, so only the calls of interest stop. Nothing that the launcher opens
// before is reported.
//
// The calling process needs a /proc of its own PID namespace, and must not wait
// for "any child" while a trace runs, which would take the probe's stops. If it
// is PID 1 or a subreaper, the probe reaps the orphans. It needs CAP_SYS_PTRACE
// and CAP_KILL only if the step runs as another user.
package ptrace
