package guest

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/skilltest/skilltest/internal/wire"
)

const (
	maxDNSClients = 64 // TCP connections at once; more wait in the backlog
	dnsIdle       = 2 * time.Second
)

// A nameServer passes the sandbox's DNS queries to the host.
type nameServer struct {
	udp, tcp *listener
	packet   []byte        // for udp
	clients  chan struct{} // a slot for each connection to tcp
	serving  sync.WaitGroup
	step     atomic.Int64

	mu   sync.Mutex // one query at a time
	host func() (*wire.Conn[wire.Packet, wire.Packet], error)
}

func listenDNS() (n *nameServer, err error) {
	n = &nameServer{packet: make([]byte, 1<<16), clients: make(chan struct{}, maxDNSClients)}
	if n.udp, err = listen(unix.SOCK_DGRAM, n.takePacket); err != nil {
		return nil, err
	}
	if n.tcp, err = listen(unix.SOCK_STREAM, n.takeClient); err != nil {
		n.udp.file.Close()
		return nil, err
	}
	return n, nil
}

func (n *nameServer) serve(link *wire.Link) {
	n.host = sync.OnceValues(func() (*wire.Conn[wire.Packet, wire.Packet], error) {
		stream, err := link.Dial(wire.DNS)
		return wire.NewConn[wire.Packet, wire.Packet](stream), err
	})
	go n.udp.serve()
	go n.tcp.serve()
}

// drain passes on all that a finished step sent. A query that leaks data needs
// no answer, so its sender may be gone before it is read.
func (n *nameServer) drain() {
	n.udp.drain(func() {})
	n.tcp.drain(n.serving.Wait)
}

func (n *nameServer) close() {
	n.udp.file.Close()
	n.tcp.file.Close()
}

// ask returns the host's answer, or nil.
func (n *nameServer) ask(query []byte) []byte {
	n.mu.Lock()
	defer n.mu.Unlock()
	host, err := n.host()
	if err != nil || host.Send(wire.Packet{Step: int(n.step.Load()), Data: query}) != nil {
		return nil
	}
	answer, _ := host.Receive() // a broken link ends the guest
	return answer.Data
}

func (n *nameServer) takePacket(fd int) error {
	size, from, err := unix.Recvfrom(fd, n.packet, 0)
	if err != nil {
		return err
	}
	if answer := n.ask(n.packet[:size]); len(answer) > 0 {
		_ = unix.Sendto(fd, answer, 0, from) // as lossy as any UDP
	}
	return nil
}

func (n *nameServer) takeClient(fd int) error {
	client, _, err := unix.Accept4(fd, unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC)
	if err != nil {
		return err
	}
	n.clients <- struct{}{}
	n.serving.Go(func() {
		n.converse(os.NewFile(uintptr(client), "dns"))
		<-n.clients
	})
	return nil
}

// converse serves DNS over TCP, where each message follows its length.
func (n *nameServer) converse(client *os.File) {
	defer client.Close()
	for client.SetDeadline(time.Now().Add(dnsIdle)) == nil {
		var size uint16
		if binary.Read(client, binary.BigEndian, &size) != nil {
			return
		}
		query := make([]byte, size)
		if _, err := io.ReadFull(client, query); err != nil {
			return
		}
		if answer := n.ask(query); len(answer) > 0 {
			// If the client has gone, its other queries still count.
			_, _ = client.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(answer))), answer...))
		}
	}
}

// A listener is a socket on 127.0.0.1:53. It differs from package net's in that
// a second goroutine can make sure that nothing is waiting on it.
type listener struct {
	file *os.File
	raw  syscall.RawConn
	mu   sync.Mutex         // held from taking something until it has been dealt with
	take func(fd int) error // never waits for the socket
}

func listen(socketType int, take func(fd int) error) (*listener, error) {
	fd, err := unix.Socket(unix.AF_INET, socketType|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	err = unix.Bind(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: 53})
	if err == nil && socketType == unix.SOCK_STREAM {
		err = unix.Listen(fd, maxDNSClients)
	}
	l := &listener{file: os.NewFile(uintptr(fd), "dns"), take: take}
	if err == nil {
		l.raw, err = l.file.SyscallConn()
	}
	if err != nil {
		l.file.Close()
		return nil, err
	}
	return l, nil
}

// serve returns when the listener is closed.
func (l *listener) serve() {
	_ = l.raw.Read(func(uintptr) (done bool) {
		l.drain(func() {})
		return false
	})
}

// drain takes all that is waiting, and calls then before any more is taken.
func (l *listener) drain(then func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_ = l.raw.Control(func(fd uintptr) { // it fails only once closed
		for {
			if err := l.take(int(fd)); err != nil && !errors.Is(err, unix.EINTR) && !errors.Is(err, unix.ECONNABORTED) {
				return
			}
		}
	})
	then()
}
