//go:build unix

package registries

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPrecedence(t *testing.T) {
	home, etc := t.TempDir(), t.TempDir()
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if prefix, _, _ := strings.Cut(strings.ToUpper(name), "_"); prefix == "NPM" || prefix == "PIP" || prefix == "XDG" {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", home)
	write := func(dir, name, content string) {
		path := filepath.Join(dir, name)
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want := func(want string) {
		t.Helper()
		if got := fmt.Sprint(npm(home, etc), pip(home, etc)); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	want("[{npm_config_registry https://registry.npmjs.org/}] [{PIP_INDEX_URL https://pypi.org/simple}]")

	write(etc, "npmrc", "registry=http://etc.test\n")
	write(etc, "pip.conf", "[global]\nindex-url = http://etc.test\n")
	want("[{npm_config_registry http://etc.test}] [{PIP_INDEX_URL http://etc.test}]")

	write(home, ".npmrc", "; mine\n//home.test/:_authToken=x\nregistry = \"http://home.test\"\n@us:registry=http://us.test\n")
	write(home, ".config/pip/pip.conf", "[global]\nindex-url: http://home.test/?a=b\nextra-index-url =\n  http://a.test\n  http://b.test\n")
	const extras = " {PIP_EXTRA_INDEX_URL http://a.test} {PIP_EXTRA_INDEX_URL http://b.test}]"
	want("[{npm_config_registry http://home.test} {npm_config_@us:registry http://us.test}] [{PIP_INDEX_URL http://home.test/?a=b}" + extras)

	t.Setenv("NPM_CONFIG_REGISTRY", "http://env.test")
	t.Setenv("PIP_INDEX_URL", "http://env.test")
	want("[{npm_config_registry http://env.test} {npm_config_@us:registry http://us.test}] [{PIP_INDEX_URL http://env.test}" + extras)
}
