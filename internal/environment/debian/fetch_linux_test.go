package debian

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/testenv"
)

// makeMirror makes an unsigned archive of one package and its metapackage.
const makeMirror = `
mkdir -p tree/DEBIAN dists/test/main/binary-arm64
chmod 755 tree/DEBIAN
echo genuine >tree/file
printf 'Package: real-1\nVersion: 1\nArchitecture: arm64\nMaintainer: none\nDescription: none\n' >tree/DEBIAN/control
dpkg-deb -Znone --build tree real.deb
cd dists/test
index=main/binary-arm64/Packages
{
	cat ../../tree/DEBIAN/control
	printf 'Filename: real.deb\nSize: %s\nSHA256: %.64s\n\n' $(wc -c <../../real.deb) "$(sha256sum <../../real.deb)"
	printf 'Package: meta\nVersion: 1\nArchitecture: arm64\nDepends: real-1 (= 1)\nFilename: meta.deb\nSize: 1\n'
} >$index
printf 'Suite: test\nDate: Sat, 01 Jan 2000 00:00:00 UTC\nSHA256:\n %.64s %s %s\n' "$(sha256sum <$index)" $(wc -c <$index) $index >Release
cd ../..
`

func TestFetch(t *testing.T) {
	if err := CanFetch(); err != nil {
		testenv.Missing(t, err.Error())
	}
	trusted := func(uri, suite string) string { return "deb [trusted=yes] " + uri + " " + suite + " main\n" }
	for name, c := range map[string]struct {
		source      func(uri, suite string) string
		then, error string
	}{
		"sound":    {source: trusted},
		"unsigned": {source: sourceLine, error: "not signed"},
		"altered":  {source: trusted, then: "sed -i s/genuine/altered/ real.deb", error: "Hash Sum mismatch"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mirror, scratch := t.TempDir(), filepath.Join(t.TempDir(), "with space")
			cmd := exec.Command("sh", "-ec", makeMirror+c.then)
			cmd.Dir = mirror
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			var archive bytes.Buffer
			err := Apt{Sources: c.source("copy:"+mirror, "test")}.Fetch(t.Context(), scratch, "arm64", "meta", &archive)
			if c.error == "" && (err != nil || !strings.Contains(archive.String(), "genuine")) {
				t.Errorf("got %d bytes and %v", archive.Len(), err)
			}
			if c.error != "" && (err == nil || !strings.Contains(err.Error(), c.error) || archive.Len() > 0) {
				t.Errorf("got %d bytes and %v, want %q", archive.Len(), err, c.error)
			}
			if _, err := os.Stat(scratch); err == nil {
				t.Error("the scratch folder is left")
			}
		})
	}
}
