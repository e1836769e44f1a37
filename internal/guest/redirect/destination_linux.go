package redirect

import (
	"encoding/binary"
	"net/netip"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

func (s *Socket) acceptConn(fd int, h Handler) error {
	client, _, err := unix.Accept4(fd, unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC)
	if err != nil {
		return err
	}
	if to := s.originalDst(client); isListenerAddr(to) {
		unix.Close(client)
	} else {
		h.Connection(to, os.NewFile(uintptr(client), "connection"))
	}
	return nil
}

// isListenerAddr reports whether a step connected to the listener's own port on
// loopback, as a port scan would. That is not outbound traffic, so it is not
// forwarded.
func isListenerAddr(to netip.AddrPort) bool { return to.Addr().IsLoopback() && to.Port() == port }

// originalDst returns a connection's destination before NAT. The port is 0 if
// conntrack has lost it, which can happen when the connection was reset before
// it was accepted.
func (s *Socket) originalDst(client int) netip.AddrPort {
	if s.at.Port() != port {
		return s.at
	}
	addr, level := s.at.Addr(), unix.SOL_IP
	switch local, _ := unix.Getsockname(client); local := local.(type) {
	case *unix.SockaddrInet4:
		addr = netip.AddrFrom4(local.Addr)
	case *unix.SockaddrInet6:
		addr, level = netip.AddrFrom16(local.Addr), unix.SOL_IPV6
	}
	// The option's number and the port's offset are the same for IPv4 and IPv6.
	var original [unix.SizeofSockaddrInet6]byte
	_ = getsockopt(client, level, unix.SO_ORIGINAL_DST, unsafe.Pointer(&original), unsafe.Sizeof(original))
	return netip.AddrPortFrom(addr, binary.BigEndian.Uint16(original[2:]))
}

func (s *Socket) readDatagram(fd int, h Handler) error {
	if s.packet == nil {
		s.packet = make([]byte, 1<<16)
	}
	var control [128]byte
	size, controlSize, _, from, err := unix.Recvmsg(fd, s.packet, control[:], 0)
	if err != nil {
		return err
	}
	to := s.datagramDst(control[:controlSize])
	if isListenerAddr(to) {
		return nil
	}
	if reply := h.Datagram(to, s.packet[:size]); len(reply) > 0 {
		_ = unix.Sendmsg(fd, reply, sourceControlMessage(to.Addr()), from, 0) // as lossy as any UDP
	}
	return nil
}

// datagramDst returns a datagram's destination before NAT, from its control
// messages.
func (s *Socket) datagramDst(control []byte) netip.AddrPort {
	if s.at.Port() != port {
		return s.at
	}
	addr, original := s.at.Addr(), uint16(0)
	messages, _ := unix.ParseSocketControlMessage(control) // the kernel's own
	for _, m := range messages {
		switch level, kind := m.Header.Level, m.Header.Type; {
		case level == unix.SOL_IP && kind == unix.IP_PKTINFO:
			addr = netip.AddrFrom4([4]byte(m.Data[unsafe.Offsetof(unix.Inet4Pktinfo{}.Addr):]))
		case level == unix.SOL_IPV6 && kind == unix.IPV6_PKTINFO:
			addr = netip.AddrFrom16([16]byte(m.Data))
		case level == unix.SOL_SOCKET && kind == unix.SO_MARK:
			original = binary.BigEndian.Uint16(m.Data)
		}
	}
	return netip.AddrPortFrom(addr, original)
}

// sourceControlMessage is the control message that sends a datagram from addr.
func sourceControlMessage(addr netip.Addr) []byte {
	if addr.Is4() {
		return unix.PktInfo4(&unix.Inet4Pktinfo{Spec_dst: addr.As4()})
	}
	return unix.PktInfo6(&unix.Inet6Pktinfo{Addr: addr.As16()})
}
