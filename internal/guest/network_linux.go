package guest

import (
	"errors"
	"fmt"
	"os"
	"path"

	"github.com/skilltest/skilltest/internal/guest/redirect"
	"github.com/skilltest/skilltest/internal/guest/wire"
)

// A Network holds the privileged set-up that redirects the steps' traffic to
// the guest: the NAT rules and the CA bundle.
type Network struct {
	redirect *redirect.Redirect
	bundle   *os.File
	failure  error // why there is no redirect
}

// Connect redirects the network namespace, which needs NET_ADMIN, and creates
// the file for the host's CA certificate. bundle is a writable path to the file
// that steps see as wire.Bundle. A failure is reported to the user later, as a
// notice.
func Connect(bundle string) *Network {
	n := &Network{}
	if n.failure = os.MkdirAll(path.Dir(bundle), 0o755); n.failure == nil {
		n.bundle, n.failure = os.OpenFile(bundle, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644)
	}
	if n.failure == nil {
		n.redirect, n.failure = redirect.New()
	}
	return n
}

// listen returns the sockets at which the steps' traffic arrives.
func (n *Network) listen() ([]*redirect.Socket, error) {
	if n != nil && n.failure == nil {
		return n.redirect.Sockets, nil
	}
	return redirect.ListenDNS()
}

// begin writes the CA certificate to the bundle, and records in hello whether
// the redirect works.
func (n *Network) begin(authority string, hello *wire.Hello) error {
	if n == nil {
		return nil
	}
	if hello.Connected = n.failure == nil; !hello.Connected {
		hello.Notices = append(hello.Notices, fmt.Sprintf("no fake internet, so connections fail and what they would send is not seen: %v", n.failure))
	}
	if n.bundle == nil {
		return nil
	}
	_, err := n.bundle.WriteString(authority)
	if err := errors.Join(err, n.bundle.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", wire.Bundle, err)
	}
	return nil
}
