package fakenet

import (
	"net"
	"net/netip"
	"sync"
)

// Options configure an Internet. Any of them may be nil.
type Options struct {
	// Allow names the hosts to which requests are relayed. Without it nothing leaves.
	Allow *Allowlist
	// Holds reports whether data, bound for host, has a decoy in it. It is asked before relaying.
	Holds func(host string, data []byte) bool
	// Record is called once for each exchange, possibly concurrently, before it is answered.
	Record func(Exchange)
}

// An Exchange is one thing that the sandbox sent: a request, a look-up, a
// datagram or a stretch of a stream. Its strings may hold any bytes.
type Exchange struct {
	Step     int
	Protocol string         // dns, http, https, tls, tcp or udp
	To       netip.AddrPort // as dialled
	// Host is the name that To was given out for, or else the address. For dns
	// it is the name asked for, in the case in which it was asked.
	Host    string
	Port    int
	Method  string // for dns, the type of record
	Path    string // with the query
	Header  string // a line for each field, with Host and any TLS server name that is not the host
	Body    []byte
	Size    int64 // of the body as it was sent
	Cut     bool  // Body is not all that was sent
	Relayed bool
	Refused string // why an allowed host was not relayed to
}

// An Internet answers one sandbox. It is safe for concurrent use.
type Internet struct {
	opts Options

	mu       sync.Mutex
	resolver Resolver
}

// New returns an Internet.
func New(opts Options) *Internet { return &Internet{opts: opts} }

// Authority returns, in PEM, the certificate that the sandbox must trust.
func (in *Internet) Authority() string { return "" }

// ServeConn serves a TCP connection.
func (in *Internet) ServeConn(step int, to netip.AddrPort, conn net.Conn) { conn.Close() }

// Datagram answers a UDP packet.
func (in *Internet) Datagram(step int, to netip.AddrPort, data []byte) (reply []byte) { return nil }

// Resolve answers a DNS query.
func (in *Internet) Resolve(step int, query []byte) (answer []byte, lookups []Lookup) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.resolver.Answer(query)
}

// An Allowlist is the hosts to which requests are relayed.
type Allowlist struct{}

// ParseAllowlist reads the values of --allow-host.
func ParseAllowlist(patterns []string) (*Allowlist, error) { return nil, nil }

// Env returns the variables that point npm and pip at the allowed registries.
func (a *Allowlist) Env() []string { return nil }
