package bundle

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const defaultRegistry = "https://registry.npmjs.org/"

// An npmrc is the user's settings for npm, by key.
type npmrc map[string]string

// readNpmrc reads the environment, the user's file and the global one, of which
// the first wins. A project's file is never read: it may be a skill's.
func readNpmrc() npmrc {
	c := npmrc{}
	const prefix = "npm_config_"
	for _, variable := range os.Environ() {
		key, value, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(strings.ToLower(key), prefix) && value != "" {
			if key = key[len(prefix):]; !strings.HasPrefix(key, "//") {
				key = strings.ReplaceAll(strings.ToLower(key), "_", "-")
			}
			c[key] = value
		}
	}
	home, _ := os.UserHomeDir()
	c.add(cmp.Or(c["userconfig"], filepath.Join(home, ".npmrc")))
	global := c["prefix"]
	if node := onPath("node"); global == "" && len(node) > 0 {
		global = filepath.Dir(filepath.Dir(node[0]))
	}
	c.add(cmp.Or(c["globalconfig"], filepath.Join(global, "etc", "npmrc")))
	return c
}

func (c npmrc) add(file string) {
	if !filepath.IsAbs(file) {
		return
	}
	variable := regexp.MustCompile(`\$\{\w+\??\}`)
	expand := func(text string) string {
		return variable.ReplaceAllStringFunc(strings.Trim(strings.TrimSpace(text), `"'`), func(v string) string { return os.Getenv(strings.Trim(v, "${?}")) })
	}
	settings := npmrc{} // within a file the last wins
	for line := range strings.Lines(string(readHead(file, 1<<20))) {
		if comment := strings.IndexAny(line, ";#"); comment >= 0 && !strings.ContainsAny(line[:comment], `"'`) {
			line = line[:comment]
		}
		if key, value, ok := strings.Cut(line, "="); ok {
			settings[expand(key)] = expand(value)
		}
	}
	for key, value := range settings {
		c[key] = cmp.Or(c[key], value)
	}
}

// registry returns the address of the registry for a scoped package.
func (c npmrc) registry(name string) (*url.URL, error) {
	scope, _, _ := strings.Cut(name, "/")
	address, err := url.Parse(cmp.Or(c[scope+":registry"], c["registry"], defaultRegistry))
	if err != nil || address.Host == "" || address.Scheme != "https" && address.Scheme != "http" {
		return nil, errors.New("npm's registry setting is not an HTTP address") // it may hold a password
	}
	return address, nil
}

// authorization returns the Authorization header that is configured for the URL
// or a parent path of it, or "".
func (c npmrc) authorization(address *url.URL) string {
	for at := "//" + address.Host + address.Path; len(at) > len("//"); at = at[:strings.LastIndex(at, "/")] {
		get := func(key string) string { return cmp.Or(c[at+"/:"+key], c[at+":"+key]) }
		password, _ := base64.StdEncoding.DecodeString(get("_password"))
		switch {
		case get("_authToken") != "":
			return "Bearer " + get("_authToken")
		case get("_auth") != "":
			return "Basic " + get("_auth")
		case len(password) > 0:
			return "Basic " + base64.StdEncoding.EncodeToString([]byte(get("username")+":"+string(password)))
		}
	}
	return ""
}

// transport returns a transport that uses npm's proxy and CA settings, or else
// the system's.
func (c npmrc) transport(address *url.URL) (*http.Transport, error) {
	t := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableCompression: true, DisableKeepAlives: true}
	exempt := false
	for host := range strings.SplitSeq(c["noproxy"], ",") {
		exempt = exempt || strings.HasSuffix("."+address.Hostname(), "."+strings.Trim(host, " ."))
	}
	if proxy, err := url.Parse(cmp.Or(c["https-proxy"], c["proxy"])); exempt {
		t.Proxy = nil
	} else if err == nil && proxy.Host != "" {
		t.Proxy = http.ProxyURL(proxy)
	}
	if file := cmp.Or(c["cafile"], os.Getenv("NODE_EXTRA_CA_CERTS")); file != "" {
		pool, err := x509.SystemCertPool()
		if err != nil {
			return nil, fmt.Errorf("reading the system's authorities: %w", err)
		}
		pool.AppendCertsFromPEM(readHead(file, 16<<20)) // npm, too, passes over a bad file
		t.TLSClientConfig = &tls.Config{RootCAs: pool}
	}
	return t, nil
}
