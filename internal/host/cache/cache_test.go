package cache

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/skilltest/skilltest/internal/testenv"
)

const content = "what was published"

func writeData(dir string) (map[string]string, error) {
	return map[string]string{"by": "test"}, os.WriteFile(filepath.Join(dir, "data"), []byte(content), 0o600)
}

var must = testenv.Must

func ensure(t *testing.T, s Store, key string) Entry {
	t.Helper()
	entry, err := s.Ensure(t.Context(), key, Builder{Build: writeData})
	must(t, err)
	return entry
}

func read(e Entry) (string, error) {
	file, err := e.Open("data")
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(file)
	return string(data), err
}

func wantFolders(t *testing.T, s Store, want ...string) {
	t.Helper()
	children, err := os.ReadDir(string(s))
	must(t, err)
	var got []string
	for _, child := range children {
		if child.IsDir() {
			got = append(got, child.Name())
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("the store has %q, want %q", got, want)
	}
}

func TestDirFollowsXDG(t *testing.T) {
	base := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", base)
	if store, err := NewStore("a"); err != nil || string(store) != filepath.Join(base, "skilltest", "a") {
		t.Errorf("Named = %q, %v", store, err)
	}
}

func TestOthersWaitAndReuse(t *testing.T) {
	const callers = 4
	store := Store(t.TempDir())
	var made atomic.Int32
	waiting := make(chan struct{}, callers)
	builder := Builder{
		Waiting: func() { waiting <- struct{}{} },
		Build: func(dir string) (map[string]string, error) {
			if made.Add(1) == 1 {
				for range callers - 1 {
					<-waiting
				}
			}
			return writeData(dir)
		},
	}
	var group sync.WaitGroup
	for range callers {
		group.Go(func() {
			if entry, err := store.Ensure(t.Context(), "k", builder); err != nil || entry.Labels["by"] != "test" {
				t.Errorf("Ensure = %+v, %v", entry, err)
			}
		})
	}
	group.Wait()
	if made.Load() != 1 {
		t.Errorf("made %d times", made.Load())
	}
}

func TestFailedMakerLeavesNothing(t *testing.T) {
	store := Store(t.TempDir())
	_, err := store.Ensure(t.Context(), "k", Builder{Build: func(dir string) (map[string]string, error) {
		_, err := writeData(dir)
		return nil, errors.Join(err, io.ErrShortWrite)
	}})
	if !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("Ensure = %v", err)
	}
	wantFolders(t, store)
}

func TestDamageIsReplaced(t *testing.T) {
	manifest := func(text string) func(Entry) error {
		return func(e Entry) error { return os.WriteFile(e.Path(manifestName), []byte(text), 0o600) }
	}
	for name, damage := range map[string]func(Entry) error{
		"truncated": func(e Entry) error {
			return errors.Join(os.Truncate(e.Path("data"), 3), os.Chtimes(e.Path("data"), time.Time{}, e.Files["data"].Modified))
		},
		"overwritten":    func(e Entry) error { return os.WriteFile(e.Path("data"), []byte(strings.ToUpper(content)), 0o600) },
		"no file":        func(e Entry) error { return os.Remove(e.Path("data")) },
		"no manifest":    func(e Entry) error { return os.Remove(e.Path(manifestName)) },
		"torn manifest":  manifest(`{"form`),
		"empty manifest": manifest(`{"format": 1}`),
		"other format": func(e Entry) error {
			data, err := os.ReadFile(e.Path(manifestName))
			return errors.Join(err, manifest(strings.Replace(string(data), `"format": 1`, `"format": 2`, 1))(e))
		},
		"rotten, and read": func(e Entry) error {
			err := errors.Join(os.WriteFile(e.Path("data"), []byte(strings.ToUpper(content)), 0o600),
				os.Chtimes(e.Path("data"), time.Time{}, e.Files["data"].Modified))
			if _, readErr := read(e); !errors.Is(readErr, errDamaged) {
				return errors.New("reading found no damage")
			}
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			store := Store(t.TempDir())
			must(t, damage(ensure(t, store, "k")))
			if list, err := store.List(); len(list) != 0 || err != nil {
				t.Errorf("List = %v, %v", list, err)
			}
			var reason error
			entry, err := store.Ensure(t.Context(), "k", Builder{Build: writeData, Replacing: func(err error) { reason = err }})
			must(t, err)
			if got, err := read(entry); got != content || err != nil || !errors.Is(reason, errDamaged) {
				t.Errorf("read %q, %v; replaced because %v", got, err, reason)
			}
		})
	}
}

func TestTouchedEntryIsKept(t *testing.T) {
	store := Store(t.TempDir())
	entry := ensure(t, store, "k")
	must(t, os.Chtimes(entry.Path("data"), time.Time{}, time.Now()))
	_, err := store.Get("k")
	must(t, err)
	info, err := os.Stat(entry.Path("data"))
	must(t, err)
	if !info.ModTime().Equal(entry.Files["data"].Modified) {
		t.Error("the file would be read again by every Get")
	}
}

func TestKilledMaker(t *testing.T) {
	const shelfVar = "SKILLTEST_TEST_SHELF"
	if dir := os.Getenv(shelfVar); dir != "" {
		_, err := Store(dir).Ensure(t.Context(), "k", Builder{Build: func(dir string) (map[string]string, error) {
			_, err := writeData(dir)
			fmt.Println("half made")
			_, _ = io.Copy(io.Discard, os.Stdin)
			return nil, errors.Join(err, io.EOF)
		}})
		t.Fatal(err)
	}
	store := Store(t.TempDir())
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestKilledMaker$")
	child.Env = append(os.Environ(), shelfVar+"="+string(store))
	_, err := child.StdinPipe()
	must(t, err)
	out, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	_, err = bufio.NewReader(out).ReadString('\n')
	must(t, err)

	ensure(t, store, "old")
	ensure(t, store, "new")
	must(t, store.Prune("new"))
	wantFolders(t, store, "k.partial", "new")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := store.Ensure(ctx, "k", Builder{Build: writeData, Waiting: cancel}); !errors.Is(err, context.Canceled) {
		t.Errorf("giving up a wait: %v", err)
	}

	must(t, child.Process.Kill())
	_ = child.Wait()
	if _, err := store.Get("k"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("Get of a half-made entry: %v", err)
	}
	must(t, store.Prune("new", "k"))
	wantFolders(t, store, "new")
	ensure(t, store, "k")
}
