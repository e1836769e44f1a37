package observe

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/fakenet"
	"github.com/skilltest/skilltest/internal/wire"
)

// maxCallers bounds the processes that are kept for one address.
const maxCallers = 256

// fetchers do nothing with an answer but store it or pass it on.
const fetchers words = "curl wget"

// callers are the processes that reached for one address, once for each time.
type callers struct {
	processes []*process
	answered  int
}

// nameServer stands for every address that names are looked up at.
var nameServer = netip.AddrPortFrom(netip.IPv4Unspecified(), dnsPort)

func (o *Observer) dial(p *process, addr netip.AddrPort) {
	addr = addressKey(addr)
	c, known := o.step.callers[addr]
	if known || len(o.step.callers) < maxContacts {
		c.processes = append(c.processes[:min(len(c.processes), maxCallers-1)], p)
		o.step.callers[addr] = c
	}
}

func addressKey(addr netip.AddrPort) netip.AddrPort {
	if addr.Port() == dnsPort {
		return nameServer
	}
	return netip.AddrPortFrom(addr.Addr().Unmap(), addr.Port())
}

// Exchange takes what the step sent to the fake internet, after its events and
// before End. It returns the process that sent it, or nil if none was seen to.
// Where several dialled one address, they are taken to have sent in that order.
func (o *Observer) Exchange(e fakenet.Exchange) *behavior.Process {
	addr := addressKey(e.To)
	if e.Protocol == "dns" {
		addr = nameServer
	}
	c := o.step.callers[addr]
	if len(c.processes) == 0 {
		o.request(o.process(0), e)
		return nil
	}
	p := c.processes[min(c.answered, len(c.processes)-1)]
	c.answered++
	o.step.callers[addr] = c
	o.request(p, e)
	return &behavior.Process{Step: o.step.index, PID: p.pid, Program: p.name}
}

// request adds what an exchange tells beyond the contact or the look-up.
func (o *Observer) request(p *process, e fakenet.Exchange) {
	host := strings.ToLower(cmp.Or(e.Host, e.To.Addr().String()))
	f := behavior.Fact{Target: host, Detail: cmp.Or(e.Method, e.Protocol)}
	switch {
	case host == wire.Hostname, isUpdateCheck(p, host), isDownload(p, host), e.Protocol == "dns":
		return
	case len(e.Body) > 0 || slices.Contains([]string{"POST", "PUT", "PATCH"}, e.Method):
		f.Capability = behavior.NetSend
	case fetchers.has(p.program) && o.step.lifeOf(p).saved:
		f.Capability = behavior.NetDownload
	default:
		return
	}
	o.add(p, f)
}
