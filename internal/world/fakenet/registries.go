package fakenet

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/world/fakenet/internal/registries"
)

var defaultPorts = map[string]int{"http": 80, "https": 443}

// downloadHosts maps a public registry to the other hosts that serve its files.
var downloadHosts = map[string][]string{
	"registry.npmjs.org": {"registry.yarnpkg.com"},
	"pypi.org":           {"files.pythonhosted.org"},
}

func (a *Allowlist) addRegistries(configured []registries.Registry) error {
	values := map[string][]string{}
	for _, registry := range configured {
		inside, err := a.addRegistry(registry)
		if err != nil {
			return err
		}
		values[registry.Variable] = append(values[registry.Variable], inside.String())
		if inside.Scheme == "http" && strings.HasPrefix(registry.Variable, "PIP_") {
			values["PIP_TRUSTED_HOST"] = append(values["PIP_TRUSTED_HOST"], inside.Host)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		a.env = append(a.env, name+"="+strings.Join(values[name], " "))
	}
	// An audit is a POST, which would not be relayed.
	a.env = append(a.env, "npm_config_audit=false")
	return nil
}

// addRegistry returns the URL for the sandbox, which has no user, password or query.
func (a *Allowlist) addRegistry(registry registries.Registry) (*url.URL, error) {
	// The URL may hold a password, so the error does not quote it.
	unusable := fault.New(fault.Usage, fmt.Sprintf("the registry configured for %s is not an http or https URL", registry.Variable),
		"correct it, or name the registry's host with --allow-host")
	u, err := url.Parse(registry.URL)
	if err != nil || defaultPorts[u.Scheme] == 0 {
		return nil, unusable
	}
	r, ok := parseRule(strings.TrimSuffix(u.Host, ":"+u.Port()) + ":" + cmp.Or(u.Port(), strconv.Itoa(defaultPorts[u.Scheme])))
	if !ok || strings.HasPrefix(r.host, "*") {
		return nil, unusable
	}
	others, public := downloadHosts[r.host]
	r.readOnly, r.configured = true, !public
	a.rules = append(a.rules, r)
	for _, host := range others {
		a.rules = append(a.rules, rule{host: host, port: defaultPorts["https"], route: r.route})
	}

	inside := &url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path, RawPath: u.RawPath}
	if isLoopback(r.host) { // the sandbox has a loopback of its own
		inside.Host = fmt.Sprintf("registry-%d.internal", len(a.rules))
		behind := &url.URL{Scheme: u.Scheme, Host: strings.ToLower(u.Host)}
		a.rules = append(a.rules, rule{host: inside.Host, port: defaultPorts[u.Scheme], route: route{readOnly: true, origin: behind}})
	}
	return inside, nil
}

func isLoopback(host string) bool {
	addr, _ := netip.ParseAddr(host)
	return addr.IsLoopback() || addr.IsUnspecified() || strings.HasSuffix("."+host, ".localhost")
}
