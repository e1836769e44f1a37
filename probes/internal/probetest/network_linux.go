package probetest

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Each workload talks only to sockets that it has bound itself.

func socket(family, kind int) int { return must(unix.Socket(family, kind, 0)) }

func bound(family, kind int, addr unix.Sockaddr) (int, unix.Sockaddr) {
	fd := socket(family, kind)
	check(unix.Bind(fd, addr))
	return fd, must(unix.Getsockname(fd))
}

func loopback(last byte) *unix.SockaddrInet4 {
	return &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, last}}
}

func converse(family int, addr unix.Sockaddr) {
	fd, at := bound(family, unix.SOCK_STREAM, addr)
	check(unix.Listen(fd, 1))
	check(unix.Connect(socket(family, unix.SOCK_STREAM), at))
}

func networkWorkloads() []workload {
	return []workload{
		{name: "TCP", run: func() { converse(unix.AF_INET, loopback(1)) },
			want: []string{"bind tcp 127.0.0.1", "listen tcp 127.0.0.1", "connect tcp 127.0.0.1"}},
		{name: "IPv6", run: func() { converse(unix.AF_INET6, &unix.SockaddrInet6{Addr: [16]byte{15: 1}}) },
			want: []string{"bind tcp ::1", "listen tcp ::1", "connect tcp ::1"}},
		{name: "a Unix socket", run: func() { converse(unix.AF_UNIX, &unix.SockaddrUnix{Name: "socket"}) },
			want: []string{"bind unix $D/socket", "listen unix $D/socket", "connect unix $D/socket"}},
		{name: "a refused connection", run: func() {
			_, at := bound(unix.AF_INET, unix.SOCK_STREAM, loopback(1))
			_ = unix.Connect(socket(unix.AF_INET, unix.SOCK_STREAM), at)
		}, want: []string{"bind tcp 127.0.0.1", "connect tcp 127.0.0.1 ECONNREFUSED"}},
		{name: "unconnected UDP", run: func() {
			fd, at := bound(unix.AF_INET, unix.SOCK_DGRAM, loopback(1))
			check(unix.Sendto(fd, []byte("x"), 0, at))
			check(unix.Sendmsg(fd, []byte("x"), nil, at, 0))
			check(unix.Connect(fd, at))
			check(unix.Sendmsg(fd, []byte("x"), nil, nil, 0))
		}, want: []string{"bind udp 127.0.0.1", "send udp 127.0.0.1", "send udp 127.0.0.1", "connect udp 127.0.0.1"}},
		{name: "sendmmsg", run: sendToTwo,
			want: []string{"bind udp 127.0.0.1", "bind udp 127.0.0.2", "send udp 127.0.0.1", "send udp 127.0.0.2"}},
		{name: "netlink is not the network", run: func() {
			bound(unix.AF_NETLINK, unix.SOCK_RAW, &unix.SockaddrNetlink{Family: unix.AF_NETLINK})
		}},
	}
}

func sendToTwo() {
	var messages [2]struct {
		unix.Msghdr
		_ uint32
	}
	for i := range messages {
		_, at := bound(unix.AF_INET, unix.SOCK_DGRAM, loopback(byte(i+1)))
		to := at.(*unix.SockaddrInet4)
		raw := &unix.RawSockaddrInet4{Family: unix.AF_INET, Port: uint16(to.Port>>8 | to.Port<<8), Addr: to.Addr}
		messages[i].Name, messages[i].Namelen = (*byte)(unsafe.Pointer(raw)), unix.SizeofSockaddrInet4
	}
	fd := uintptr(socket(unix.AF_INET, unix.SOCK_DGRAM))
	if _, _, errno := unix.Syscall6(unix.SYS_SENDMMSG, fd, uintptr(unsafe.Pointer(&messages)), 2, 0, 0, 0); errno != 0 {
		panic(errno)
	}
}
