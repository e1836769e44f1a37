package extract

import (
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/ir"
)

// addresses returns each URL or host that a request's target may stand for.
// The target may also be a host and a port, a request object or a set of options.
func addresses(call *ir.Call, target ir.Value) (all []ir.Value) {
	for _, v := range target.Alternatives() {
		switch {
		case v.Kind == ir.Text:
			all = append(all, v)
		case len(v.Items()) > 0:
			all = append(all, v.Items()[0].Alternatives()...)
		case v.Kind == ir.Object:
			options := ir.Call{Args: []ir.Value{v}}
			all = append(all, options.Arg(-1, "url", "hostname", "host").Alternatives()...)
		case v.Call != nil && wrapsAddress(v.Call):
			all = append(all, v.Call.Arg(0, "url").Alternatives()...)
		default:
			all = append(all, v)
		}
	}
	if client := call.Receiver.Call; client != nil && !strings.Contains(all[0].Text, "://") {
		base := client.Arg(-1, "base_url", "baseURL", "prefixUrl")
		if base.Kind != ir.Text && strings.HasPrefix(all[0].Text, "/") { // only a path, so the client was made for a host
			base = client.Arg(0, "host")
		}
		if base.Kind == ir.Text {
			return base.Alternatives()
		}
	}
	return slices.CompactFunc(all, func(a, b ir.Value) bool { return a.String() == b.String() })
}

// wrapsAddress reports whether a call returns a request for, or a form of, the URL that it is given.
func wrapsAddress(call *ir.Call) bool {
	return call.Method() == "Request" || strings.Contains(call.Arg(0, "url").Text, "://")
}

// peers holds the addresses of each socket, by the call that made it.
type peers map[*ir.Call][]ir.Value

// resolve returns a call's addresses or, if it names none, those that its receiver was connected to.
func (p peers) resolve(call *ir.Call, addresses []ir.Value) []ir.Value {
	socket := call.Receiver.Call
	switch method := call.Method(); {
	case socket == nil:
	case method == "connect" || method == "open" || method == "setopt":
		p[socket] = addresses
	case p[socket] != nil && !strings.Contains(addresses[0].Text, "."):
		return p[socket]
	}
	return addresses
}

// overriding returns the variable that an address starts with, if another address is its default.
func overriding(address ir.Value, all []ir.Value) string {
	rest, ok := strings.CutPrefix(address.Text, "${")
	if !ok || !slices.ContainsFunc(all, func(v ir.Value) bool {
		name, _ := host(v.String())
		return strings.Contains(v.Text, "://") && name != behavior.Any
	}) {
		return ""
	}
	variable, _, _ := strings.Cut(rest, "}")
	return variable
}

// sentBy returns the sources of what a request gives away.
func (t *tracker) sentBy(u use) act.Flow {
	url := u.value.String()
	f := t.into(u.call.Receiver)
	add := func(v ir.Value) {
		if v.Kind == ir.Text && v.Text == url {
			f = f.With(sentInURL(url, t.into(v)))
		} else {
			f = f.With(t.into(v))
		}
	}
	for _, v := range u.call.Args {
		add(v)
	}
	for _, k := range u.call.Keywords {
		if k.Name != "cookies" || !isCookieJar(k.Value) {
			add(k.Value)
		}
	}
	if _, ok := u.call.Keyword("headers"); ok {
		f = withoutEnvFile(f).With(t.into(u.call.Arg(-1, "data", "json", "files", "body")))
	}
	return f
}

// isCookieJar reports whether a value is a browser's cookie jar, which gives each site only its own cookies.
func isCookieJar(v ir.Value) bool {
	return strings.HasPrefix(v.Name, "browser_cookie3.") && strings.HasSuffix(v.Name, "()") && strings.Count(v.Name, ".") == 1
}

// usesJar reports whether a call is a request whose cookies come from the jar that the source reads.
func (t *tracker) usesJar(call *ir.Call, source *act.Act) bool {
	if !strings.HasPrefix(call.Name, "requests.") {
		return false
	}
	jar := call.Arg(-1, "cookies")
	return isCookieJar(jar) && slices.ContainsFunc(t.own[jar.Call], source.SameKind)
}
