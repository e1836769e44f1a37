package fakenet

import (
	"bufio"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io"
	"net"
	"net/netip"
	"strings"
	"time"
)

const (
	tlsHandshake   = "\x16\x03" // how a ClientHello starts
	dnsOverTLSPort = 853
	maxCommonName  = 64 // characters, by X.520
)

// A certAuthority issues a certificate for any host, to intercept TLS. Its key
// never leaves memory.
type certAuthority struct {
	cert         *x509.Certificate
	key, leafKey *ecdsa.PrivateKey
}

func newCertAuthority() (a *certAuthority, err error) {
	a = new(certAuthority)
	if a.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return nil, err
	}
	if a.leafKey, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return nil, err
	}
	now := time.Now()
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "Root CA " + rand.Text()[:4]},
		NotBefore: now.AddDate(-3, 0, 0), NotAfter: now.AddDate(12, 0, 0),
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign,
		IsCA:     true, BasicConstraintsValid: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, a.key.Public(), a.key)
	if err != nil {
		return nil, err
	}
	a.cert, err = x509.ParseCertificate(der)
	return a, err
}

// CACert returns, in PEM, the certificate that the sandbox must trust. It is
// empty if none could be made, and then every handshake fails.
func (in *Internet) CACert() string {
	a, err := in.ca()
	if err != nil {
		return ""
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.cert.Raw}))
}

// leaf issues a certificate for name and addr. It is also valid in a sandbox
// whose clock is a year ahead.
func (a *certAuthority) leaf(name string, addr netip.Addr) (*tls.Certificate, error) {
	now := time.Now()
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: addr.WithZone("").String()},
		NotBefore: now.AddDate(0, 0, -20), NotAfter: now.AddDate(2, 0, 0),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		IPAddresses: []net.IP{addr.AsSlice()}, BasicConstraintsValid: true,
	}
	if isHostname(name) {
		template.DNSNames = []string{name}
		template.Subject.CommonName = name[max(0, len(name)-maxCommonName):]
	}
	der, err := x509.CreateCertificate(rand.Reader, template, a.cert, a.leafKey.Public(), a.key)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: a.leafKey}, err
}

func (c *client) isTLS() bool { return c.base.Protocol == "tls" }

// startTLS performs the server's TLS handshake and switches the client to the
// decrypted stream. If the handshake fails, it records the raw stream and
// returns false.
func (c *client) startTLS() bool {
	seen := c.in.newCaptureBuffer()
	defer seen.reset()
	under := &readerConn{c.conn, io.TeeReader(c.r, seen)}
	conn := tls.Server(under, &tls.Config{
		SessionTicketsDisabled: true,
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			name := c.base.Host
			if hello.ServerName != "" && hello.ServerName != name {
				name = strings.ToLower(hello.ServerName)
				c.base.Header = "TLS-Server-Name: " + hello.ServerName + "\r\n"
			}
			a, err := c.in.ca()
			if err != nil {
				return nil, err
			}
			return a.leaf(name, c.base.To.Addr())
		},
	})
	c.base.Protocol = "tls"
	if conn.Handshake() != nil {
		drain(seen, c.r, c.closeWrite)
		c.in.opts.Record(seen.asBody(c.base))
		return false
	}
	under.r = c.r
	c.conn, c.r = conn, bufio.NewReader(conn)
	closeWrite := c.closeWrite
	c.closeWrite = func() error {
		_ = conn.CloseWrite()
		return closeWrite()
	}
	if _, greets := lineProtocols[c.base.Port]; greets {
		return true
	}
	// A handshake with nothing after it has still carried a server name.
	if _, err := c.r.Peek(1); err != nil {
		c.in.opts.Record(c.base)
		return false
	}
	return true
}

// A readerConn is a connection that is read through r.
type readerConn struct {
	net.Conn
	r io.Reader
}

func (c *readerConn) Read(p []byte) (int, error) { return c.r.Read(p) }
