package builder

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/skilltest/skilltest/images/internal/bootstrap"
	"github.com/skilltest/skilltest/images/internal/recipe"
	"github.com/skilltest/skilltest/internal/environment/debian"
	"github.com/skilltest/skilltest/internal/host/cache"
	"github.com/skilltest/skilltest/internal/testenv"
)

const control = "Package: tiny\nVersion: 1\nArchitecture: all\nMaintainer: Test <test@example.test>\nDescription: tiny\n"

var must = testenv.Must

// mirror serves, on loopback, an apt repository of one real package. It calls
// hold, if that is set, before it sends the package.
func mirror(t *testing.T, hold func(*http.Request)) (url string) {
	t.Helper()
	testenv.Sandbox(t)
	if err := bootstrap.Check(t.Context()); err != nil {
		testenv.Missing(t, err.Error())
	}
	tree, file := t.TempDir(), filepath.Join(t.TempDir(), "tiny.deb")
	for name, data := range map[string]string{"DEBIAN/control": control, "opt/tiny": "from the mirror"} {
		must(t, os.MkdirAll(filepath.Join(tree, path.Dir(name)), 0o755))
		must(t, os.WriteFile(filepath.Join(tree, name), []byte(data), 0o644))
	}
	pack := exec.Command(testenv.Program(t, "dpkg-deb"), "--nocheck", "--root-owner-group", "--build", tree, file)
	if out, err := pack.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	deb, err := os.ReadFile(file)
	must(t, err)

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path.Base(r.URL.Path) {
		case "Packages":
			fmt.Fprintf(w, "%sFilename: tiny.deb\nSize: %d\nSHA256: %x\n", control, len(deb), sha256.Sum256(deb))
		case "tiny.deb":
			if hold != nil {
				hold(r)
			}
			_, _ = w.Write(deb)
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// tiny returns a builder of that one package.
func tiny(t *testing.T, dir, url string) Builder {
	t.Helper()
	return Builder{
		Recipe: recipe.Recipe{
			Suite: "bookworm", Arch: runtime.GOARCH, Base: "registry.invalid/absent", Variant: "extract",
			Packages: []string{"tiny"},
			Omit:     recipe.Standard().Omit,
			Files:    []recipe.File{{Path: "etc/hostname", Mode: 0o644, Data: "ours"}, {Path: "etc/resolv.conf", Mode: 0o644}},
		},
		Store: cache.Store(dir),
		Apt: func(context.Context, string) debian.Apt {
			return debian.Apt{
				Sources: "deb [trusted=yes] " + url + " bookworm main\n",
				Config:  `Acquire::http::Proxy "DIRECT"; Acquire::http::Timeout "3600"; Acquire::http::User-Agent "` + hostSecret + `";`,
			}
		},
		Progress: func(line string) { t.Log(line) },
	}
}

const hostSecret = "a-setting-of-the-host"
