package session

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/netip"

	"github.com/skilltest/skilltest/internal/guest/wire"
	"github.com/skilltest/skilltest/internal/world/fakenet"
)

const (
	dnsPort     = 53
	maxQuery    = 4096      // bytes; read as a length, any two letters are more
	maxDatagram = 1<<16 - 1 // bytes; UDP can carry no more
)

// caBundleVariables point at the CA bundle for programs that look elsewhere or
// ship their own: OpenSSL and Go, requests, curl, git, pip, Node and the AWS
// tools.
var caBundleVariables = []string{
	"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT", "NODE_EXTRA_CA_CERTS", "AWS_CA_BUNDLE",
}

func caBundleEnv() (env []string) {
	for _, name := range caBundleVariables {
		env = append(env, name+"="+wire.Bundle)
	}
	return env
}

// accept serves the streams that the guest opens. The link bounds those that are
// open, but one that the guest resets may still be being served.
func (s *Session) accept() {
	slots := make(chan struct{}, wire.MaxStreams)
	for {
		slots <- struct{}{}
		stream, err := s.link.Accept()
		if err != nil {
			return
		}
		go func() {
			// The end of the link is left to the control stream, which may still hold evidence.
			if err := s.serve(stream); errors.Is(err, wire.ErrProtocol) {
				s.cancel(err)
			}
			stream.Close()
			_, _ = io.CopyN(io.Discard, stream, maxSent) // so that the guest can end its side
			<-slots
		}()
	}
}

func (s *Session) serve(stream net.Conn) error {
	switch service, err := wire.ReadService(stream); {
	case err != nil:
		return err
	case service == wire.UDP:
		return s.serveDatagrams(stream)
	case service == wire.TCP:
		return s.serveConnection(stream)
	}
	return wire.Violation("a stream for an unknown service")
}

func (s *Session) serveDatagrams(stream io.ReadWriter) error {
	conn := wire.NewConn[wire.Packet, wire.Packet](stream)
	for {
		packet, err := conn.Receive()
		if err != nil {
			return err
		}
		if len(packet.Data) > maxDatagram || !packet.To.IsValid() || packet.To.Addr().Zone() != "" {
			return wire.Violation("a malformed datagram")
		}
		if err := conn.Send(wire.Packet{Data: s.traffic.Load().datagram(s.internet, packet)}); err != nil {
			return err
		}
	}
}

// datagram returns the reply to a packet.
func (t *stepTraffic) datagram(internet *fakenet.Internet, p wire.Packet) []byte {
	if !t.admit(p.Step) {
		return nil
	}
	defer t.serving.Done()
	if !t.spend(len(p.Data)) {
		return nil
	}
	if mayBeDNS(p.To) {
		if answer, lookups := internet.Resolve(t.index(), p.Data); answer != nil {
			t.addLookups(lookups)
			return answer
		}
	}
	return internet.Datagram(t.index(), p.To, p.Data)
}

// mayBeDNS also accepts port 0, which the guest sends when the kernel cannot
// report a datagram's port.
func mayBeDNS(to netip.AddrPort) bool { return to.Port() == dnsPort || to.Port() == 0 }

func (s *Session) serveConnection(stream net.Conn) error {
	step, to, err := wire.ReadDestination(stream)
	t := s.traffic.Load()
	if err != nil || !t.admit(step) {
		return err
	}
	defer t.serving.Done()
	conn := newConnection(stream, t)
	defer conn.Close()
	if to.Port() != dnsPort {
		s.internet.ServeConn(t.index(), to, conn)
	} else if other := t.resolveAll(s.internet, conn); len(other) > 0 {
		s.internet.ServeConn(t.index(), to, prefixedConn{conn, io.MultiReader(bytes.NewReader(other), conn)})
	}
	return nil
}

// resolveAll serves length-prefixed DNS queries over TCP, and records their
// look-ups. It returns the bytes that it has read if they turn out not to be a
// query.
func (t *stepTraffic) resolveAll(internet *fakenet.Internet, conn io.ReadWriter) (other []byte) {
	for {
		var read bytes.Buffer
		if _, err := io.CopyN(&read, conn, 2); err != nil {
			return read.Bytes()
		}
		size := binary.BigEndian.Uint16(read.Bytes())
		if size > maxQuery {
			return read.Bytes()
		}
		if _, err := io.CopyN(&read, conn, int64(size)); err != nil {
			return read.Bytes()
		}
		answer, lookups := internet.Resolve(t.index(), read.Bytes()[2:])
		if answer == nil {
			return read.Bytes()
		}
		t.addLookups(lookups)
		// If the client has gone, its other queries still count.
		_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(answer))), answer...))
	}
}

// A prefixedConn is a connection that first returns the bytes that were already
// read from it.
type prefixedConn struct {
	*connection
	all io.Reader
}

func (r prefixedConn) Read(p []byte) (int, error) { return r.all.Read(p) }
