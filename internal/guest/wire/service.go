package wire

import (
	"encoding/binary"
	"io"
	"net"
	"net/netip"
)

// Bundle is the path of the CA bundle in a sandbox.
const Bundle = "/etc/ssl/certs/ca-certificates.crt"

// MaxConnections is how many TCP streams the guest has open at once.
const MaxConnections = 128

// A Service is the first byte of a stream that the guest opens.
type Service byte

// The services.
const (
	// UDP is a stream of Packets: each is followed by its reply.
	UDP Service = 1
	// TCP is one connection: its destination, and then its bytes both ways.
	TCP Service = 2
)

// A Packet is one datagram. An empty reply means that there is none.
type Packet struct {
	Step int // the step that was running
	To   netip.AddrPort
	Data []byte
}

// A destination is of a fixed size, so that nothing beyond it is read.
type destination struct {
	Step uint32
	Addr [16]byte
	Port uint16
}

// Dial starts a stream to one of the host's services. Closing a stream ends
// only the writing to it.
func (l *Link) Dial(service Service) (net.Conn, error) { return l.dial([]byte{byte(service)}) }

// Connect starts the TCP stream of a connection that a step has made.
func (l *Link) Connect(step int, to netip.AddrPort) (net.Conn, error) {
	start, err := binary.Append([]byte{byte(TCP)}, binary.BigEndian, destination{uint32(step), to.Addr().As16(), to.Port()})
	if err != nil {
		return nil, err
	}
	return l.dial(start)
}

func (l *Link) dial(start []byte) (net.Conn, error) {
	stream, err := l.mux.Open()
	if err != nil {
		return nil, err
	}
	_, err = stream.Write(start)
	return stream, err
}

// ReadService reads which service an accepted stream was dialled for.
func ReadService(stream io.Reader) (Service, error) {
	var service [1]byte
	_, err := io.ReadFull(stream, service[:])
	return Service(service[0]), err
}

// ReadDestination reads what Connect was given, which follows the service.
func ReadDestination(stream io.Reader) (step int, to netip.AddrPort, err error) {
	var d destination
	err = binary.Read(stream, binary.BigEndian, &d)
	return int(d.Step), netip.AddrPortFrom(netip.AddrFrom16(d.Addr).Unmap(), d.Port), err
}
