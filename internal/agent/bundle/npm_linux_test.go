package bundle

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"encoding/pem"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/skilltest/skilltest/internal/fault"
)

// published returns an agent whose release is a package of these entries.
func published(t *testing.T, entries ...tar.Header) (a agent, archive []byte) {
	t.Helper()
	var out bytes.Buffer
	packed := gzip.NewWriter(&out)
	w := tar.NewWriter(packed)
	for _, entry := range entries {
		must(t, w.WriteHeader(&entry))
		_, err := w.Write(make([]byte, entry.Size))
		must(t, err)
	}
	must(t, w.Close())
	must(t, packed.Close())
	a = claude("arm64")
	sum := sha512.Sum512(out.Bytes())
	a.release.integrity = "sha512-" + base64.StdEncoding.EncodeToString(sum[:])
	return a, out.Bytes()
}

func wholePackage(t *testing.T) (agent, []byte) {
	t.Helper()
	return published(t,
		tar.Header{Name: "package/../../../../stray", Size: 1}, tar.Header{Name: "package/install.cjs", Size: 1},
		tar.Header{Name: "package/claude", Size: 4, Mode: 0o4700})
}

// serve makes a new home whose registry is handle.
func serve(t *testing.T, handle http.HandlerFunc) (home, address string) {
	t.Helper()
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return newHome(t, map[string]string{".npmrc": "registry = " + server.URL + "/npm ; a mirror\n"}), server.URL
}

func TestDownload(t *testing.T) {
	a, archive := wholePackage(t)
	var requests atomic.Int32
	home, address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.URL.Path != "/npm/@anthropic-ai/claude-code-linux-arm64/-/claude-code-linux-arm64-"+claudeVersion+".tgz" {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(archive)
	})
	must(t, os.WriteFile(home+"/skill/.npmrc", []byte("@anthropic-ai:registry="+address+"/of-the-skill"), 0o600))

	_, err := a.get(t.Context(), Options{Offline: true})
	wantFault(t, err, "without --offline")

	var together errgroup.Group
	for range 3 {
		together.Go(func() error { _, err := a.get(t.Context(), Options{}); return err })
	}
	must(t, together.Wait())
	p, err := a.get(t.Context(), Options{Offline: true})
	must(t, err)
	if got := filesOf(t, p); !slices.Equal(got, []string{"bin/claude"}) || p.Version != claudeVersion || requests.Load() != 1 {
		t.Errorf("%d requests gave %+v with %q", requests.Load(), p, got)
	}
	if kept, _ := filepath.Glob(filepath.Dir(p.Layer.Dir) + "/*"); len(kept) != 2 {
		t.Errorf("the cache has more than the layer and its manifest: %q", kept)
	}
}

func TestFailedDownloadLeavesNothing(t *testing.T) {
	a, archive := wholePackage(t)
	_, other := published(t, tar.Header{Name: "package/claude", Size: 5})
	linked, link := published(t, tar.Header{Name: "package/claude", Typeflag: tar.TypeSymlink, Linkname: "/decoy"})
	for want, test := range map[string]struct {
		agent
		handle http.HandlerFunc
	}{
		"404 Not Found":   {a, http.NotFound},
		"not the makers'": {a, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(other) }},
		"lacks a file":    {linked, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(link) }},
		"without end":     {a, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/", http.StatusFound) }},
		"sent nothing": {a, func(w http.ResponseWriter, r *http.Request) {
			_, _ = w.Write(archive[:10])
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		}},
	} {
		t.Run(want, func(t *testing.T) {
			if want == "sent nothing" {
				defer func(was time.Duration) { idleTimeout = was }(idleTimeout)
				idleTimeout = 100 * time.Millisecond
			}
			serve(t, test.handle)
			_, err := test.get(t.Context(), Options{})
			wantFault(t, err, want)
			if left, _ := filepath.Glob(os.Getenv("XDG_CACHE_HOME") + "/*/*/*/*"); left != nil {
				t.Errorf("left in the cache: %q", left)
			}
		})
	}
}

func TestInterruptedDownload(t *testing.T) {
	a, archive := wholePackage(t)
	ctx, interrupt := context.WithCancel(t.Context())
	serve(t, func(w http.ResponseWriter, r *http.Request) {
		if ctx.Err() == nil {
			interrupt()
			<-r.Context().Done()
		}
		_, _ = w.Write(archive)
	})
	if _, err := a.get(ctx, Options{}); err == nil || fault.From(err).Code != fault.Interrupted {
		t.Errorf("an interruption gave %v", err)
	}
	_, err := a.get(t.Context(), Options{})
	must(t, err)
}

func TestLoginGoesOnlyToTheRegistry(t *testing.T) {
	a, archive := wholePackage(t)
	storage := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if login := r.Header.Get("Authorization"); login != "" {
			t.Errorf("another server got %q", login)
		}
		_, _ = w.Write(archive)
	}))
	defer storage.Close()
	registry := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer dummy" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.Redirect(w, r, storage.URL, http.StatusFound)
	}))
	defer registry.Close()
	at := strings.TrimPrefix(registry.URL, "https:")
	newHome(t, map[string]string{
		"ca.pem": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: registry.Certificate().Raw})),
		".npmrc": "registry=" + storage.URL + "/unused\ncafile=${HOME}/ca.pem\n@anthropic-ai:registry=" + registry.URL + "/npm/\n" +
			at + "/npm/:_authToken=\"${MIRROR_TOKEN}\"\n" + at + "/npm/other/:_authToken=wrong\n",
	})
	_, err := a.get(t.Context(), Options{})
	wantFault(t, err, "401")
	t.Setenv("MIRROR_TOKEN", "dummy")
	_, err = a.get(t.Context(), Options{})
	must(t, err)
}

func TestRegistrySetting(t *testing.T) {
	home := newHome(t, map[string]string{"bin/node": sound()})
	check := func(want string) {
		t.Helper()
		if got, err := readNpmrc().registry("@scope/name"); err != nil || got.String() != want {
			t.Errorf("the registry is %v, %v; want %s", got, err, want)
		}
	}
	check(defaultRegistry)
	must(t, os.Mkdir(home+"/etc", 0o755))
	must(t, os.WriteFile(home+"/etc/npmrc", []byte("registry=https://global.test"), 0o600))
	check("https://global.test")
	must(t, os.WriteFile(home+"/.npmrc", []byte("registry=https://user.test\r\n# registry=https://old.test"), 0o600))
	check("https://user.test")
	t.Setenv("NPM_CONFIG_REGISTRY", "https://variable.test")
	check("https://variable.test")
}
