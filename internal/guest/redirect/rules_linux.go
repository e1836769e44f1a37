package redirect

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"

	"github.com/google/nftables"
	"github.com/google/nftables/expr"
	"github.com/mdlayher/netlink"
	"golang.org/x/sys/unix"
)

// An ipFamily holds what differs between IPv4 and IPv6 in the rules.
type ipFamily struct {
	domain   byte // AF_INET or AF_INET6, which netfilter numbers alike
	any      netip.Addr
	loopback []byte // how its loopback addresses start
	offset   uint32 // of the destination in its header
}

var (
	ipv4 = ipFamily{unix.AF_INET, netip.IPv4Unspecified(), []byte{127}, 16}
	ipv6 = ipFamily{unix.AF_INET6, netip.IPv6Unspecified(), []byte{15: 1}, 24}
)

// A Redirect is in force for as long as its namespace lasts.
type Redirect struct {
	Sockets []*Socket

	// rules is kept open, as closing it just after a change waits on the kernel.
	rules *nftables.Conn
}

// New redirects the caller's network namespace, whose loopback interface must
// be up. It needs NET_ADMIN, but using the result does not. If the namespace
// has no IPv6, IPv4 is redirected alone. After an error nothing is routed.
func New() (_ *Redirect, err error) {
	r := &Redirect{}
	defer func() {
		if err != nil {
			r.Close()
		}
	}()
	if r.Sockets, err = listen(netip.AddrPortFrom(ipv4.any, port)); err != nil {
		return nil, fmt.Errorf("listening: %w", err)
	}
	if err := r.addRules(); err != nil {
		return nil, fmt.Errorf("adding nftables rules: %w", err)
	}
	if err := ipv4.route(); err != nil {
		return nil, fmt.Errorf("adding a route: %w", err)
	}
	if sockets, err := listen(netip.AddrPortFrom(ipv6.any, port)); err == nil {
		r.Sockets = append(r.Sockets, sockets...)
		_ = ipv6.route() // refused where IPv6 is turned off, and then it is unreachable
	}
	return r, nil
}

// Close closes the sockets, after which all that is redirected is refused.
func (r *Redirect) Close() {
	for _, s := range r.Sockets {
		s.Close()
	}
	if r.rules != nil {
		_ = r.rules.CloseLasting() // nothing is pending
	}
}

// addRules adds, for each family and for TCP and UDP:
//
//	filter output:  udp  meta mark set udp dport
//	nat output:     daddr LOOPBACK dport != 53  accept
//	nat output:     dnat to :PORT
//
// The mark carries a datagram's port past the NAT, as SO_ORIGINAL_DST is only
// for connections.
func (r *Redirect) addRules() (err error) {
	if r.rules, err = nftables.New(nftables.AsLasting()); err != nil {
		return err
	}
	table := r.rules.AddTable(&nftables.Table{Family: nftables.TableFamilyINet, Name: "nat"})
	chain := func(kind nftables.ChainType, priority *nftables.ChainPriority) func(...[]expr.Any) {
		c := r.rules.AddChain(&nftables.Chain{
			Table: table, Name: string(kind) + "_output", Type: kind, Hooknum: nftables.ChainHookOutput, Priority: priority,
		})
		return func(parts ...[]expr.Any) {
			r.rules.AddRule(&nftables.Rule{Table: table, Chain: c, Exprs: slices.Concat(parts...)})
		}
	}
	filter := chain(nftables.ChainTypeFilter, nftables.ChainPriorityMangle)
	nat := chain(nftables.ChainTypeNAT, nftables.ChainPriorityNATDest)

	loadPort := &expr.Payload{DestRegister: 1, Base: expr.PayloadBaseTransportHeader, Offset: 2, Len: 2}
	filter(matchMeta(expr.MetaKeyL4PROTO, unix.IPPROTO_UDP), []expr.Any{
		loadPort, &expr.Meta{Key: expr.MetaKeyMARK, SourceRegister: true, Register: 1},
	})
	for _, f := range []ipFamily{ipv4, ipv6} {
		nat(matchMeta(expr.MetaKeyNFPROTO, f.domain), []expr.Any{
			&expr.Payload{DestRegister: 1, Base: expr.PayloadBaseNetworkHeader, Offset: f.offset, Len: uint32(len(f.loopback))},
			&expr.Cmp{Op: expr.CmpOpEq, Register: 1, Data: f.loopback},
			loadPort,
			&expr.Cmp{Op: expr.CmpOpNeq, Register: 1, Data: binary.BigEndian.AppendUint16(nil, dnsPort)},
			&expr.Verdict{Kind: expr.VerdictAccept},
		})
		for _, protocol := range []byte{unix.IPPROTO_TCP, unix.IPPROTO_UDP} {
			nat(matchMeta(expr.MetaKeyNFPROTO, f.domain), matchMeta(expr.MetaKeyL4PROTO, protocol), []expr.Any{
				&expr.Immediate{Register: 1, Data: binary.BigEndian.AppendUint16(nil, port)},
				&expr.NAT{Type: expr.NATTypeDestNAT, Family: uint32(f.domain), RegProtoMin: 1},
			})
		}
	}
	return r.rules.Flush()
}

func matchMeta(key expr.MetaKey, value byte) []expr.Any {
	return []expr.Any{&expr.Meta{Key: key, Register: 1}, &expr.Cmp{Op: expr.CmpOpEq, Register: 1, Data: []byte{value}}}
}

// route does as "ip route add local default dev lo".
func (f ipFamily) route() error {
	const loopbackIndex = 1 // in every namespace
	header, err := binary.Append(nil, binary.NativeEndian, unix.RtMsg{
		Family: f.domain, Table: unix.RT_TABLE_LOCAL, Protocol: unix.RTPROT_BOOT, Scope: unix.RT_SCOPE_HOST, Type: unix.RTN_LOCAL,
	})
	if err != nil {
		return err
	}
	encoder := netlink.NewAttributeEncoder()
	encoder.Uint32(unix.RTA_OIF, loopbackIndex)
	if f.domain == unix.AF_INET {
		// Otherwise a program that asks for its own address is told its peer's.
		encoder.Bytes(unix.RTA_PREFSRC, []byte{127, 0, 0, 1})
	}
	attributes, err := encoder.Encode()
	if err != nil {
		return err
	}
	conn, err := netlink.Dial(unix.NETLINK_ROUTE, nil)
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.Execute(netlink.Message{
		Header: netlink.Header{Type: unix.RTM_NEWROUTE, Flags: netlink.Request | netlink.Acknowledge | netlink.Create},
		Data:   append(header, attributes...),
	})
	return err
}
