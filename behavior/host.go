package behavior

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior/label"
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

// domains covers each name and all that is below it.
var domains = []struct {
	kind  HostKind
	names []string
}{
	{Loopback, []string{"localhost"}},
	{Metadata, []string{"169.254.169.254", "fd00:ec2::254", "169.254.170.2", "100.100.100.200", "metadata.google.internal"}},
	{Registry, []string{
		"registry.npmjs.org", "registry.yarnpkg.com", "pypi.org", "files.pythonhosted.org", "crates.io",
		"rubygems.org", "proxy.golang.org", "repo.maven.apache.org", "api.nuget.org", "conda.anaconda.org",
	}},
	{Paste, []string{
		"pastebin.com", "paste.ee", "paste.rs", "hastebin.com", "dpaste.com", "dpaste.org", "rentry.co", "glot.io",
		"termbin.com", "ix.io", "sprunge.us", "0x0.st", "transfer.sh", "file.io", "temp.sh", "catbox.moe",
		"rentry.org", "paste.sh", "pastes.io", "paste.c-net.org", "ghostbin.com", "controlc.com", "justpaste.it", "bpa.st",
		"gofile.io", "anonfiles.com", "bashupload.com", "tmpfiles.org", "filebin.net", "pixeldrain.com", "oshi.at", "uguu.se",
	}},
	{Tunnel, []string{
		"ngrok.io", "ngrok.app", "ngrok.dev", "ngrok-free.app", "ngrok-free.dev", "trycloudflare.com", "loca.lt",
		"serveo.net", "localhost.run", "lhr.life", "bore.pub", "webhook.site", "requestbin.com", "pipedream.net",
		"requestcatcher.com", "burpcollaborator.net", "oastify.com", "oast.fun", "oast.pro", "oast.live",
		"interact.sh", "dnslog.cn", "onion",
		"oast.me", "oast.site", "oast.online", "ceye.io", "canarytokens.com", "requestbin.net", "requestrepo.com", "beeceptor.com",
		"hookbin.com", "postb.in", "webhook.cool", "pinggy.io", "pinggy.link", "localtunnel.me", "pagekite.me", "tunnelmole.net",
		"duckdns.org", "ddns.net", "no-ip.org", "hopto.org", "zapto.org",
	}},
}

// KindOfHost classifies a host name or IP address that has no port.
func KindOfHost(host string) HostKind {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	below := func(domain string) bool {
		rest, ok := strings.CutSuffix(host, domain)
		return ok && (rest == "" || strings.HasSuffix(rest, "."))
	}
	for _, d := range domains {
		if slices.ContainsFunc(d.names, below) {
			return d.kind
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
