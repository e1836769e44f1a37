package syscalls

import "golang.org/x/sys/unix"

// Arch is the audit architecture of the native ABI.
const Arch = unix.AUDIT_ARCH_AARCH64

// This architecture has only the *at calls.

func legacyFiles() []Call { return nil }

func legacyMetadata() []uint32 { return nil }
