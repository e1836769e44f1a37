package boot

import (
	"archive/tar"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/skilltest/skilltest/images"
	"github.com/skilltest/skilltest/internal/host/cache"
	"github.com/skilltest/skilltest/internal/testenv"
)

var must = testenv.Must

func ensureReal(tb testing.TB, o Options) Files {
	tb.Helper()
	testenv.Sandbox(tb)
	if built, _ := images.List(); len(built) == 0 {
		testenv.Missing(tb, "the image is not built; run: skilltest image build")
	}
	testenv.Program(tb, sqfstar)
	files, err := Ensure(tb.Context(), o)
	must(tb, err)
	return files
}

func TestAnotherGuestChangesOnlyTheInitramfs(t *testing.T) {
	first := ensureReal(t, Options{Guest: testenv.Binary(t)})
	silent := func(line string) { t.Errorf("something slow was made again: %s", line) }
	second := ensureReal(t, Options{Guest: testenv.Build(t, "sandbox/sandboxtest/internal/actor"), Progress: silent})
	if second.ID == first.ID || second.Initramfs == first.Initramfs || second.Kernel != first.Kernel || second.Disk != first.Disk {
		t.Errorf("first %+v\nsecond %+v", first, second)
	}
	if _, err := os.Stat(first.Initramfs); err != nil {
		t.Errorf("the second build removed the first's: %v", err)
	}
}

func TestDynamicGuestIsRefused(t *testing.T) {
	_, err := Ensure(t.Context(), Options{Guest: testenv.Program(t, "dpkg-deb")})
	if err == nil || !strings.Contains(err.Error(), "linked dynamically") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyIdleEntriesArePruned(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	s := store{"things", time.Hour}
	use := func(key string) cache.Entry {
		entry, err := s.ensure(t.Context(), key, nil, func(dir string) error {
			return os.WriteFile(filepath.Join(dir, "file"), nil, 0o600)
		})
		must(t, err)
		return entry
	}
	idle, reused, recent := use("idle"), use("reused"), use("recent")
	for _, entry := range []cache.Entry{idle, reused} {
		must(t, os.Chtimes(entry.Dir, time.Time{}, time.Now().Add(-2*s.maxIdle)))
	}
	use("reused")
	for dir, want := range map[string]bool{idle.Dir: false, reused.Dir: true, recent.Dir: true} {
		if _, err := os.Stat(dir); (err == nil) != want {
			t.Errorf("%s: kept should be %v; %v", filepath.Base(dir), want, err)
		}
	}
}

// A packageEngine exports files, as an engine does the image that it has built.
type packageEngine map[string]string

func (files packageEngine) Build(_ context.Context, _ string, _ func(string), export io.Writer) error {
	archive := tar.NewWriter(export)
	for name, data := range files {
		_ = archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(data))}) // Close reports
		_, _ = io.WriteString(archive, data)
	}
	return archive.Close()
}

func TestKernelWithoutApt(t *testing.T) {
	const kernel, builtin = "kernel/boot/vmlinuz-6.1", "kernel/lib/modules/6.1/modules.builtin"
	for name, c := range map[string]struct {
		engine images.Engine
		want   string
	}{
		"no engine": {nil, "apt-get is not installed"},
		"no kernel": {packageEngine{builtin: wantedModules}, "has no kernel"},
		"no module": {packageEngine{kernel: "k", builtin: "kernel/drivers/virtio/virtio-pci.ko"}, "no module virtio_blk"},
		"built in":  {packageEngine{kernel: "k", builtin: wantedModules}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("XDG_CACHE_HOME", t.TempDir())
			t.Setenv("PATH", "")
			_, err := ensureKernel(t.Context(), Options{Engine: c.engine, Progress: func(string) {}})
			if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func BenchmarkEnsureCached(b *testing.B) {
	o := Options{Guest: testenv.Binary(b)}
	for b.Loop() {
		ensureReal(b, o)
	}
}
