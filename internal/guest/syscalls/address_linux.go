package syscalls

import (
	"bytes"
	"encoding/binary"
	"net/netip"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/probes"
)

const (
	maxMessages   = 1024 // the kernel sends no more in one call
	sizeofMmsghdr = unix.SizeofMsghdr + 8
	minSockaddr6  = 24 // the scope may be left off
)

// Network gives the Event.Network of a socket, or "" if it reaches only the
// kernel, as netlink does.
func Network(family, socketType int) string {
	switch {
	case family == unix.AF_UNIX:
		return "unix"
	case family != unix.AF_INET && family != unix.AF_INET6:
		return ""
	case socketType&socketTypeMask == unix.SOCK_DGRAM:
		return "udp"
	}
	return "tcp"
}

// NetworkOfProtocol is [Network] for the kernel's name of a socket's protocol.
func NetworkOfProtocol(name string) string {
	switch {
	case strings.HasPrefix(name, "UNIX"):
		return "unix"
	case strings.HasPrefix(name, "UDP"), strings.HasPrefix(name, "PING"):
		return "udp"
	case strings.Contains(name, "TCP"), strings.HasPrefix(name, "SCTP"):
		return "tcp"
	}
	return ""
}

// A sockaddr locates a struct sockaddr in the caller's memory.
type sockaddr struct {
	addr uint64
	size uint32
}

func (c *Call) sockaddrs(args *Args, from Caller) ([]sockaddr, error) {
	if c.Addr != 0 {
		return []sockaddr{{args.Get(c.Addr), uint32(args.Get(c.Addr + 1))}}, nil
	}
	count := uint32(1)
	if c.Count != 0 {
		count = min(uint32(args.Get(c.Count)), maxMessages)
	}
	var all []sockaddr
	var head [unsafe.Offsetof(unix.Msghdr{}.Iov)]byte // name, length
	for i := range uint64(count) {
		if err := from.Read(args.Get(c.Messages)+i*sizeofMmsghdr, head[:]); err != nil {
			return all, err
		}
		all = append(all, sockaddr{binary.NativeEndian.Uint64(head[:]), binary.NativeEndian.Uint32(head[8:])})
	}
	return all, nil
}

func (c *Call) decodeDestinations(events []probes.Event, args *Args, from Caller) ([]probes.Event, error) {
	// The kernel sends the messages that come before an unreadable one.
	places, unread := c.sockaddrs(args, from)
	places = slices.DeleteFunc(places, func(s sockaddr) bool { return s.addr == 0 || s.size < 2 })
	if len(places) == 0 {
		return events, unread
	}
	network, err := from.Network(args.Int(1))
	if err != nil || network == "" {
		return events, err
	}
	first := len(events)
	for _, place := range places {
		raw := make([]byte, min(place.size, unix.SizeofSockaddrAny))
		if err := from.Read(place.addr, raw); err != nil {
			return events, err
		}
		e := probes.Event{Op: c.Op, Network: network}
		if e.Addr, e.Path = parseAddress(raw, c.Op); e.Path != "" && e.Path[0] != '@' {
			if e.Path, err = absolute(e.Path, unix.AT_FDCWD, from); err != nil {
				return events, err
			}
		}
		repeated := slices.ContainsFunc(events[first:], func(o probes.Event) bool { return o.Addr == e.Addr && o.Path == e.Path })
		if !repeated && (e.Addr.IsValid() || e.Path != "") {
			events = append(events, e)
		}
	}
	return events, unread
}

// parseAddress decodes a struct sockaddr of two bytes or more. It returns
// neither an address nor a path for one that names nothing.
func parseAddress(raw []byte, op probes.Op) (netip.AddrPort, string) {
	family, body := binary.NativeEndian.Uint16(raw), raw[2:]
	if family == unix.AF_UNSPEC && op != probes.Connect {
		family = unix.AF_INET // which is how the kernel takes it, except to disconnect
	}
	switch {
	case family == unix.AF_INET && len(raw) >= unix.SizeofSockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(body[2:])), binary.BigEndian.Uint16(body)), ""
	case family == unix.AF_INET6 && len(raw) >= minSockaddr6:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(body[6:])).Unmap(), binary.BigEndian.Uint16(body)), ""
	case family == unix.AF_UNIX && len(body) > 0 && body[0] == 0:
		return netip.AddrPort{}, "@" + string(bytes.TrimRight(body[1:], "\x00"))
	case family == unix.AF_UNIX:
		name, _, _ := bytes.Cut(body, []byte{0})
		return netip.AddrPort{}, string(name)
	}
	return netip.AddrPort{}, ""
}
