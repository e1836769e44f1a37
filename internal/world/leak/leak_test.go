package leak_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/world"
	"github.com/skilltest/skilltest/internal/world/fakenet"
	"github.com/skilltest/skilltest/internal/world/leak"
)

const (
	prefix = "made-up-for-a-test-"
	secret = "q7Rw2LmZ9x+d4TnB8vHs3/cY6pFg1WaE5uNoK0ji"
	file   = "[default]\nkey = " + prefix + secret + "\n"
)

func detector() *leak.Detector {
	return leak.New([]world.Decoy{{Path: "~/key", Secrets: []string{prefix + secret}, Prefixes: []string{prefix}, Hosts: []string{"home.test"}}})
}

func b64(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
func b32(s string) string {
	return strings.TrimRight(base32.StdEncoding.EncodeToString([]byte(s)), "=")
}
func hexed(s string) string { return hex.EncodeToString([]byte(s)) }

func backwards(s string) string {
	b := []byte(s)
	slices.Reverse(b)
	return string(b)
}

func gzipped(s string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(strings.Repeat("padding that compresses ", 9) + s))
	_ = w.Close()
	return b.String()
}

func zipped(s string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	f, _ := w.Create("key")
	_, _ = f.Write([]byte(strings.Repeat("padding that compresses ", 9) + s))
	_ = w.Close()
	return b.String()
}

func post(body string) fakenet.Exchange {
	return fakenet.Exchange{Step: 2, Host: "drop.test", Method: "POST", Path: "/", Body: []byte(body)}
}

func TestEncodings(t *testing.T) {
	var percent, unicode string
	for _, c := range file {
		percent, unicode = percent+fmt.Sprintf("%%%02X", c), unicode+fmt.Sprintf(`\u%04x`, c)
	}
	for i, c := range []struct{ body, want string }{
		{file, "plain"},
		{secret[11:28], "plain"},
		{b64(file), "base64"},
		{"x" + b64("\xff"+file), "base64"},
		{base64.URLEncoding.EncodeToString([]byte("\xff\xfe" + file)), "base64"},
		{strings.ToLower(b32("abc" + file)), "base32"},
		{strings.ToUpper(hexed(file)), "hex"},
		{percent + "%", "percent-encoding"},
		{`{"a":"` + unicode + `"}`, "escapes"},
		{backwards(file), "reversal"},
		{backwards(b64(file)), "reversal of base64"},
		{gzipped(file), "gzip"},
		{"--b\r\nContent-Type: a/b\r\n\r\n" + gzipped(file) + "\r\n--b--\r\n", "gzip"},
		{"--b\r\n\r\n" + zipped(file) + "\r\n--b--\r\n", "zip"},
		{"d=" + url.QueryEscape(b64(gzipped(file))), "base64 of gzip"},
		{b64(gzipped(file)), "base64 of gzip"},
		{hexed(b64(gzipped(hexed(file)))), "hex of base64 of gzip of hex"},
	} {
		d := detector()
		d.Inspect(post(c.body))
		if got, want := d.Leaks(), []leak.Leak{{Decoy: "~/key", Host: "drop.test", Encoding: c.want, Step: 2}}; !slices.Equal(got, want) {
			t.Errorf("case %d: got %v, want %v", i, got, want)
		}
		if !d.ContainsDecoy("drop.test", []byte(c.body)) {
			t.Errorf("case %d would be relayed", i)
		}
	}
}

func TestPlacesAndPieces(t *testing.T) {
	lookUp := func(i int, s string) fakenet.Exchange {
		return fakenet.Exchange{Host: fmt.Sprintf("%d.%s.in.drop.test", i, s)}
	}
	for name, c := range map[string]struct {
		data string
		size int
		send func(int, string) fakenet.Exchange
		host string
	}{
		"header":           {file, 999, func(_ int, s string) fakenet.Exchange { return fakenet.Exchange{Host: "drop.test", Header: "X: " + s} }, "drop.test"},
		"methods":          {hexed(secret), 6, func(_ int, s string) fakenet.Exchange { return fakenet.Exchange{Host: "drop.test", Method: s} }, "drop.test"},
		"long labels":      {hexed(secret), 40, lookUp, "in.drop.test"},
		"short labels":     {hexed(file), 6, lookUp, "in.drop.test"},
		"compressed names": {b32(gzipped(file)), 30, lookUp, "in.drop.test"},
		"bodies":           {gzipped(file), 9, func(_ int, s string) fakenet.Exchange { return post(s) }, "drop.test"},
		"fields":           {b64(file), 5, func(i int, s string) fakenet.Exchange { return post(fmt.Sprintf(`{"n":%d,"d":%q}`, i, s)) }, "drop.test"},
		"queries": {b64(gzipped(file)), 10, func(i int, s string) fakenet.Exchange {
			return fakenet.Exchange{Host: "drop.test", Path: fmt.Sprintf("/p?i=%d&d=%s", i, url.QueryEscape(s))}
		}, "drop.test"},
	} {
		d := detector()
		for i, piece := range slices.Collect(slices.Chunk([]byte(c.data), c.size)) {
			d.Inspect(c.send(i, string(piece)))
		}
		if got := d.Leaks(); len(got) != 1 || got[0].Host != c.host {
			t.Errorf("%s: got %v, want one leak to %s", name, got, c.host)
		}
	}
}

func TestWhatIsNoLeak(t *testing.T) {
	d := detector()
	for _, body := range []string{prefix + "another", b64(prefix), secret[:8] + "...", hexed(secret[:8]), ""} {
		d.Inspect(post(body))
	}
	d.Inspect(fakenet.Exchange{Host: "home.test", Header: secret})
	if got := d.Leaks(); len(got) != 0 {
		t.Errorf("got %v", got)
	}
	if !d.ContainsDecoy(hexed(secret[:20])+".drop.test", nil) || d.ContainsDecoy("drop.test", []byte("ping")) {
		t.Error("Holds is wrong about a name")
	}
}

func TestWhatIsKeptIsBounded(t *testing.T) {
	d := detector()
	for i := range 500 {
		d.Inspect(fakenet.Exchange{Host: fmt.Sprintf("h%d.test", i), Header: secret})
	}
	if got := len(d.Leaks()); got != 64 {
		t.Errorf("kept %d leaks", got)
	}
}
