//go:build linux

package jail

import (
	"github.com/skilltest/skilltest/internal/guest/wire"
	"github.com/skilltest/skilltest/sandbox/worktree/internal/view"
)

// syntheticFiles replace the host's files in /etc and /dev, so that the sandbox
// looks like an ordinary machine and reveals nothing of the host.
var syntheticFiles = []view.File{
	{Path: "/etc/passwd", Data: []byte(`root:x:0:0:root:/root:/bin/bash
` + wire.User + `:x:1000:1000::` + wire.Home + `:/bin/bash
nobody:x:65534:65534:nobody:/nonexistent:/usr/sbin/nologin
`)},
	{Path: "/etc/group", Data: []byte("root:x:0:\n" + wire.User + ":x:1000:\nnogroup:x:65534:\n")},
	{Path: "/etc/hostname", Data: []byte(wire.Hostname + "\n")},
	{Path: "/etc/hosts", Data: []byte("127.0.0.1\tlocalhost\n127.0.1.1\t" + wire.Hostname + "\n::1\tlocalhost ip6-localhost\n")},
	{Path: "/etc/resolv.conf", Data: []byte("nameserver 127.0.0.1\n")},
	{Path: "/etc/nsswitch.conf", Data: []byte("passwd: files\ngroup: files\nhosts: files dns\nprotocols: files\nservices: files\n")},
	{Path: "/etc/shells", Data: []byte("/bin/sh\n/bin/bash\n")},
	{Path: "/etc/timezone", Data: []byte("Etc/UTC\n")},
	{Path: wire.Bundle}, // so that its folder is no link, whatever the host's is
	{Path: "/etc/localtime", Link: "/usr/share/zoneinfo/Etc/UTC"},
	{Path: "/etc/mtab", Link: "../proc/self/mounts"},

	{Path: "/dev/fd", Link: "/proc/self/fd"},
	{Path: "/dev/stdin", Link: "/proc/self/fd/0"},
	{Path: "/dev/stdout", Link: "/proc/self/fd/1"},
	{Path: "/dev/stderr", Link: "/proc/self/fd/2"},
	{Path: "/dev/ptmx", Link: "pts/ptmx"},
}
