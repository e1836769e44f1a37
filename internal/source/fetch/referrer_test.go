package fetch

import (
	"net/netip"
	"net/url"
	"strings"
	"testing"
)

func TestPublicAddresses(t *testing.T) {
	const public = "203.0.113.7 2001:db8::1 64:ff9b::cb00:7107"
	const others = "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.100.1.1 224.0.0.1 255.255.255.255 " +
		":: ::1 fe80::1%eth0 fd00::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:7f00:1::"
	for want, addresses := range map[bool]string{true: public, false: others} {
		for a := range strings.FieldsSeq(addresses) {
			if isPublic(netip.MustParseAddr(a)) != want {
				t.Errorf("%s: want public to be %v", a, want)
			}
		}
	}
	for name, want := range map[string]bool{"git.example.test": true, "git": false, "a.localhost": false, "git.internal": false, "0x7f.1": false} {
		if isPublicName(name) != want {
			t.Errorf("%s: want public to be %v", name, want)
		}
	}
}

func TestWhatAReferrerMayName(t *testing.T) {
	t.Setenv("GITHUB_API_URL", "")
	home, err := Parse("https://me:decoy@git.example.test/acme/market")
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"../lib.git":                            "https://git.example.test/acme/lib.git with login",
		"git@git.example.test:acme/lib":         "git@git.example.test:acme/lib",
		"git@other.example.test:acme/lib":       "https://other.example.test/acme/lib restricted",
		"ssh://git.example.test:2375/a/lib":     "https://git.example.test/a/lib",
		"https://git.example.test:8443/a/lib":   "https://git.example.test:8443/a/lib restricted",
		"acme/lib":                              "https://github.com/acme/lib restricted",
		"file:///srv/lib":                       "",
		"git+file:///srv/lib":                   "",
		"/srv/lib":                              "",
		"ext::sh -c true":                       "",
		"https://github.com/a/lib/tree/main/ok": "",
	} {
		got, referrer := "", Typed(home)
		if a, err := referrer.Parse(text); err == nil {
			f := fetcher{Options: Options{Referrer: &referrer}, addr: a}
			if got = a.String(); a.login != nil {
				got += " with login"
			}
			if f.publicOnly(&a.url) {
				got += " restricted"
			}
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestAnEntitlementIsNotHandedOn(t *testing.T) {
	own, inside := OwnFolder(), &url.URL{Scheme: "https", Host: "inside.example.test"}
	listed, err := own.Parse("https://git.example.test/a/b")
	if err != nil {
		t.Fatal(err)
	}
	f := fetcher{Options: Options{Referrer: &own}, addr: listed}
	if f.publicOnly(&listed.url) || !f.publicOnly(inside) || own.Next(listed).entitled(inside) || (Referrer{}).Next(listed).entitled(&listed.url) {
		t.Error("a redirect or a listed repository may reach another host of the user's network")
	}
}
