package behavior

import (
	"net/netip"
	"strings"

	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/catalog"
)

// A HostKind says what can be told of a host from its name alone.
type HostKind string

// The kinds of host.
const (
	Named    HostKind = "named"    // any other name, reserved ones included, or one that is not known
	Loopback HostKind = "loopback" // this machine
	Private  HostKind = "private"  // an address of the local network
	Metadata HostKind = "metadata" // a cloud's instance metadata service, which hands out credentials
	Address  HostKind = "address"  // any other literal IP address
	Registry HostKind = "registry" // a public package registry
	Paste    HostKind = "paste"    // anyone can publish there, unnamed
	Tunnel   HostKind = "tunnel"   // leads to a private machine, or collects requests
)

// Label returns the label of a fact about a host of this kind.
func (k HostKind) Label() label.Label { return label.MustParse(string(k)) }

// listed are the kinds that are also sets of the catalog.
var listed = []HostKind{Loopback, Metadata, Registry, Paste, Tunnel}

// KindOfHost classifies a host name or IP address that has no port.
func KindOfHost(host string) HostKind {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	for _, kind := range listed {
		if catalog.HostSet(kind).Has(host) {
			return kind
		}
	}
	addr, err := netip.ParseAddr(host)
	switch addr = addr.Unmap(); {
	case err != nil:
		return Named
	case addr.IsLoopback() || addr.IsUnspecified():
		return Loopback
	case addr.IsPrivate() || addr.IsLinkLocalUnicast():
		return Private
	}
	return Address
}
