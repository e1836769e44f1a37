// Package redirect brings all that a network namespace would send out to
// sockets of the guest's, and tells where each connection and datagram was going.
//
// A local route makes every address the namespace's own, and destination NAT
// changes only the port. What is sent to loopback is left alone, but for DNS.
package redirect

const (
	// port is above the kernel's ephemeral range, and no known program's.
	port    = 64217
	dnsPort = 53
)
