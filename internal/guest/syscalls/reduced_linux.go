package syscalls

import (
	"slices"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/probes"
)

// The rows below are for a sandbox without namespaces. It shares the host's
// network, files and processes, and Landlock stops none of these calls.

// Constants that package unix lacks.
const (
	ioprioWhoProcess = 1
	fioSetOwn        = 0x8901
	fsIocFsSetXattr  = 0x401c5820
	fsIocSetVersion  = 0x40087602
)

// noSockets leaves only connected pairs. A datagram pair is refused, because
// either end can still send to any Unix socket on the host.
func noSockets() []Call {
	return []Call{
		{Nr: unix.SYS_SOCKET, Op: probes.Connect, Family: 1, Refused: true, Errno: unix.EACCES},
		deny(unix.SYS_SOCKETPAIR, unix.EACCES, isNot(1, unix.AF_UNIX)),
		deny(unix.SYS_SOCKETPAIR, unix.EACCES, socketType(unix.SOCK_DGRAM)),
		deny(unix.SYS_SOCKETPAIR, unix.EACCES, socketType(unix.SOCK_RAW)),
		deny(unix.SYS_CONNECT, unix.EACCES),
		deny(unix.SYS_BIND, unix.EACCES),
	}
}

// noMetadata makes changes of mode, owner and time succeed with no effect, as
// touch, cp, tar, sed -i and git all stop if they fail. Programs do expect a
// file system to lack extended attributes.
func noMetadata() []Call {
	return slices.Concat(
		denyAll(0, unix.SYS_FCHOWN, unix.SYS_FCHOWNAT, unix.SYS_UTIMENSAT),
		denyAll(0, legacyMetadata()...),
		denyAll(unix.EOPNOTSUPP,
			unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT,
			unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR, unix.SYS_REMOVEXATTRAT,
			unix.SYS_FILE_SETATTR),
		[]Call{
			deny(unix.SYS_IOCTL, unix.EOPNOTSUPP, is(2, unix.FS_IOC_SETFLAGS)),
			deny(unix.SYS_IOCTL, unix.EOPNOTSUPP, is(2, fsIocFsSetXattr)),
			deny(unix.SYS_IOCTL, unix.EOPNOTSUPP, is(2, fsIocSetVersion)),
			deny(unix.SYS_IOCTL, unix.EOPNOTSUPP, is(2, unix.FS_IOC_ENABLE_VERITY)),
		},
	)
}

// noOtherProcesses keeps a step from signalling, limiting or rescheduling the
// user's other processes, and from their shared memory and queues.
func noOtherProcesses() []Call {
	return slices.Concat(
		[]Call{
			selfOnly(unix.SYS_KILL, 1),
			selfOnly(unix.SYS_TKILL, 1),
			selfOnly(unix.SYS_TGKILL, 1),
			selfOnly(unix.SYS_RT_SIGQUEUEINFO, 1),
			selfOnly(unix.SYS_RT_TGSIGQUEUEINFO, 1),
			selfOnly(unix.SYS_PRLIMIT64, 1),
			selfOnly(unix.SYS_SCHED_SETAFFINITY, 1),
			selfOnly(unix.SYS_SCHED_SETATTR, 1),
			selfOnly(unix.SYS_SCHED_SETPARAM, 1),
			selfOnly(unix.SYS_SCHED_SETSCHEDULER, 1),
			selfOnly(unix.SYS_MIGRATE_PAGES, 1),
			selfOnly(unix.SYS_MOVE_PAGES, 1),
			deny(unix.SYS_SETPRIORITY, unix.EPERM, isNot(1, unix.PRIO_PROCESS)),
			selfOnly(unix.SYS_SETPRIORITY, 2),
			deny(unix.SYS_IOPRIO_SET, unix.EPERM, isNot(1, ioprioWhoProcess)),
			selfOnly(unix.SYS_IOPRIO_SET, 2),
			// The owner of a descriptor is sent its signals.
			selfOnly(unix.SYS_FCNTL, 3, is(2, unix.F_SETOWN)),
			deny(unix.SYS_FCNTL, unix.EPERM, is(2, unix.F_SETOWN_EX)),
			deny(unix.SYS_IOCTL, unix.EPERM, is(2, fioSetOwn)),
			deny(unix.SYS_IOCTL, unix.EPERM, is(2, unix.SIOCSPGRP)),
		},
		denyAll(unix.ENOSYS,
			unix.SYS_PIDFD_OPEN, unix.SYS_PIDFD_SEND_SIGNAL, unix.SYS_PROCESS_MADVISE, unix.SYS_PROCESS_MRELEASE,
			unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL,
			unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL,
			unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL,
			unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK),
	)
}

func deny(nr uint32, errno unix.Errno, tests ...Test) Call {
	return Call{Nr: nr, When: tests, Refused: true, Errno: errno}
}

func denyAll(errno unix.Errno, nrs ...uint32) []Call {
	calls := make([]Call, len(nrs))
	for i, nr := range nrs {
		calls[i] = deny(nr, errno)
	}
	return calls
}

// selfOnly refuses a call unless its target is zero, which means the caller.
func selfOnly(nr uint32, target Arg, tests ...Test) Call {
	c := deny(nr, unix.EPERM, append(tests, isNot(target, 0))...)
	c.Target = target
	return c
}
