// Package redirect brings all that a network namespace would send out to
// sockets of the guest's, and tells where each connection and datagram was going.
//
// A local route makes every address the namespace's own, and destination NAT
// changes only the port. What is sent to loopback is left alone, but for DNS.
//
// A driver sets this up while it still has NET_ADMIN, which no step ever gets. The
// nftables rules send TCP and UDP to port 64217. The original port comes from
// SO_ORIGINAL_DST for a connection, and from the packet's mark for a datagram;
// before Linux 5.19 a datagram's port is recorded as 0.
//
// The guest passes each connection and datagram to the host, with the step's ID and
// the destination. After a step's last process has gone, the guest drains its
// sockets for up to 15 s and the host waits up to 10 s more, so a sender is
// recorded even if it does not wait for an answer.
//
// A step may have 128 connections open, and further ones wait in the kernel's
// backlog. These count as lost events: more than 50,000 connections and datagrams,
// 256 MiB sent or 2,000 names; datagrams that overflow the socket's buffer; and
// bytes still unread at the end.
//
// If the kernel refuses the rules or the route, a notice says so, and the guest
// answers DNS on 127.0.0.1:53. Connections then fail, and the probe records the
// attempts. The same holds for IPv6 on a kernel without it.
package redirect
