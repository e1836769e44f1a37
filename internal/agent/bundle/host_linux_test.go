package bundle

import (
	"debug/elf"
	"encoding/binary"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/host/cache"
	"github.com/skilltest/skilltest/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// madeUp returns a program with no code in it.
func madeUp(machine elf.Machine, loader string) string {
	header := elf.Header64{Type: uint16(elf.ET_EXEC), Machine: uint16(machine), Version: 1, Phoff: 64, Phentsize: 56, Phnum: 1}
	copy(header.Ident[:], elf.ELFMAG+"\x02\x01\x01")
	data, _ := binary.Append(nil, binary.LittleEndian, header)
	data, _ = binary.Append(data, binary.LittleEndian, elf.Prog64{Type: uint32(elf.PT_INTERP), Off: 120, Filesz: uint64(len(loader))})
	return string(data) + loader
}

func machine() elf.Machine {
	return map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}[runtime.GOARCH]
}

func sound() string { return madeUp(machine(), loaders[0]) }

// newHome makes a home whose bin is all of PATH, and enters a folder in it. A
// file's text that starts with "->" makes it a link.
func newHome(t *testing.T, files map[string]string) (home string) {
	t.Helper()
	home = t.TempDir()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(strings.ToLower(name), "npm_config_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("HOME", home)
	t.Setenv("PATH", home+"/bin")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	must(t, os.Mkdir(home+"/skill", 0o755))
	t.Chdir(home + "/skill")
	for name, text := range files {
		path := filepath.Join(home, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if to, ok := strings.CutPrefix(text, "->"); ok {
			must(t, os.Symlink(filepath.Join(home, to), path))
		} else {
			must(t, os.WriteFile(path, []byte(text), 0o700))
		}
	}
	return home
}

// filesOf lists a layer, all of which any user must be able to read and run.
func filesOf(t *testing.T, p Program) (names []string) {
	t.Helper()
	must(t, fs.WalkDir(os.DirFS(p.Layer.Dir), ".", func(name string, d fs.DirEntry, err error) error {
		must(t, err)
		info, err := d.Info()
		if err == nil && info.Mode()&^fs.ModeDir != 0o755 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
		if !d.IsDir() {
			names = append(names, name)
		}
		return err
	}))
	return names
}

func wantFault(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %q", text)
	}
	if f := fault.From(err); f.Code != fault.NoAgent || f.Hint == "" || !strings.Contains(err.Error(), text) {
		t.Errorf("got %s: %v\nwant %q and a next step", f.Code, err, text)
	}
}

func TestInstallations(t *testing.T) {
	const (
		claudeDir = "lib/node_modules/@anthropic-ai/claude-code"
		codexDir  = "lib/node_modules/@openai/codex"
	)
	c, x := claude(runtime.GOARCH), codex(runtime.GOARCH)
	vendored := codexDir + "/node_modules/@openai/codex-" + npmPlatform(runtime.GOARCH) + "/" + strings.TrimSuffix(x.release.files["bin/codex"], "bin/codex")
	for name, test := range map[string]struct {
		agent
		files   map[string]string
		version string
		helpers []string
	}{
		"native installer": {c, map[string]string{
			"bin/claude": "->share/claude/versions/1.2.3", "share/claude/versions/1.2.3": sound(), "share/claude/versions/login": "decoy",
		}, "1.2.3", nil},
		"npm, script run": {c, map[string]string{
			"bin/claude": "->" + claudeDir + "/bin/claude.exe", claudeDir + "/bin/claude.exe": sound(),
			claudeDir + "/package.json": `{"name": "@anthropic-ai/claude-code", "version": "1.2.3"}`,
		}, "1.2.3", nil},
		"npm, global": {x, map[string]string{
			"bin/codex": "->" + codexDir + "/bin/codex.js", codexDir + "/bin/codex.js": "#!/usr/bin/env node",
			codexDir + "/package.json": `{"name": "@openai/codex", "version": "1.2.3"}`,
			vendored + "bin/codex":     sound(), vendored + "codex-path/rg": sound(),
			vendored + "auth.json": "decoy", vendored + "codex-resources/bwrap": "->login", "login": "decoy",
		}, "1.2.3", []string{"codex-path/rg"}},
		"one file": {x, map[string]string{"bin/codex": sound(), "codex-path/rg": "not its own"}, "", nil},
	} {
		t.Run(name, func(t *testing.T) {
			newHome(t, test.files)
			p, err := test.get(t.Context(), Options{Offline: true})
			must(t, err)
			if p.Version != test.version || p.Path != "/opt/tools/bin/"+test.name {
				t.Errorf("got %+v", p)
			}
			if got, want := filesOf(t, p), append([]string{"bin/" + test.name}, test.helpers...); !slices.Equal(got, want) {
				t.Errorf("the layer has %q, want %q", got, want)
			}
		})
	}
}

func TestTheRealPackages(t *testing.T) {
	for _, a := range []agent{claude(runtime.GOARCH), codex(runtime.GOARCH)} {
		t.Setenv("PATH", testenv.Agent(t, a.name))
		in, err := a.findOnHost()
		must(t, err)
		if in.version != a.version {
			t.Errorf("%s has version %q, want %s", a.name, in.version, a.version)
		}
		for name := range a.release.files {
			_, err := os.Stat(in.files[name])
			must(t, err)
		}
	}
}

func TestWhatIsPassedOver(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"there is no claude on PATH": nil,
		"not a Linux program":        {"bin/claude": "\xcf\xfa\xed\xfe"},
		"is not built for":           {"bin/claude": madeUp(elf.EM_RISCV, loaders[0])},
		"needs the loader":           {"bin/claude": madeUp(machine(), "/lib/ld-musl-x86_64.so.1")},
		"version manager's shim":     {"bin/claude": "->manager", "manager": sound()},
	} {
		t.Run(want, func(t *testing.T) {
			newHome(t, files)
			_, err := Claude(t.Context(), Options{Offline: true})
			wantFault(t, err, want)
			wantFault(t, err, "npm install -g @anthropic-ai/claude-code")
		})
	}
}

func TestTheWorkingDirectoryDoesNotCount(t *testing.T) {
	home := newHome(t, map[string]string{
		"skill/tools/claude": sound(), "skill/links/claude": "->own/claude", "own/claude": sound(),
		"alias": "->skill/links", "bin/claude": "->skill/tools/claude",
	})
	for _, path := range []string{"tools", "../own", home + "/skill/tools", home + "/alias", home + "/bin"} {
		t.Setenv("PATH", path)
		if found := onPath("claude"); found != nil {
			t.Errorf("PATH=%s gave %q", path, found)
		}
	}
	t.Chdir(home)
	t.Setenv("PATH", home+"/own")
	if onPath("claude") == nil {
		t.Error("in the home, the user's own installation does not count")
	}
}

func TestCopyIsMadeOnceForEachProgram(t *testing.T) {
	large := sound() + strings.Repeat("a", 1<<20)
	home := newHome(t, map[string]string{"bin/claude": large})
	copies := 0
	get := func() Program {
		p, err := Claude(t.Context(), Options{Offline: true, Progress: func(string) { copies++ }})
		must(t, err)
		return p
	}
	first := get()
	if get() != first || copies != 1 {
		t.Errorf("two runs made %d copies", copies)
	}
	must(t, os.Truncate(first.Layer.Dir+"/bin/claude", 1))
	if get() != first || copies != 2 {
		t.Error("a damaged copy was not made again")
	}
	must(t, os.WriteFile(home+"/bin/claude", []byte(large+"b"), 0o700))
	if get().Layer.ID == first.Layer.ID {
		t.Error("an update kept the layer's id")
	}
}

func TestPrune(t *testing.T) {
	for want, hours := range map[string][]int{"abc": {10, 20, 30, 40}, "abcd": {1, 2, 3, 4, 40}} {
		store := t.TempDir()
		for i, age := range hours {
			dir := filepath.Join(store, string(rune('a'+i)))
			must(t, os.Mkdir(dir, 0o700))
			must(t, os.Chtimes(dir, time.Time{}, time.Now().Add(-time.Duration(age)*time.Hour)))
		}
		prune(cache.Store(store))
		if left, _ := fs.Glob(os.DirFS(store), "?"); strings.Join(left, "") != want {
			t.Errorf("%v: %q are left, want %s", hours, left, want)
		}
	}
}

func TestCommand(t *testing.T) {
	curl := testenv.Program(t, "curl")
	home := newHome(t, map[string]string{
		"bin/agent": sound(), "skill/run.py": "#!/usr/bin/env -S A=1 python3 -u\n#1", "bin/notes": "text",
		"bin/ruby-agent": "#!/usr/bin/env ruby\n", "bin/venv-agent": "#!/srv/venv/bin/python3\n", "bin/dos-agent": "#!/bin/sh\r\n",
		"bin/npm-agent": "->node_modules/agent/cli.js", "node_modules/agent/cli.js": "#!/usr/bin/env node\n",
	})
	for name, want := range map[string]string{"agent": "bin/agent", "./run.py": "bin/run.py"} {
		p, err := Command(name)
		must(t, err)
		if got := filesOf(t, p); !slices.Equal(got, []string{want}) || p.Path != "/opt/tools/"+want {
			t.Errorf("%s gave %+v with %q", name, p, got)
		}
	}
	if p, err := Command("python3"); p != (Program{Path: "python3"}) || err != nil {
		t.Errorf("python3 gave %+v, %v", p, err)
	}
	for name, want := range map[string]string{
		"run.py": "on PATH", "./absent": "no program at", home: "no program at", "notes": "not a Linux program", curl: "needs the library",
		"ruby-agent": "ruby", "venv-agent": "/srv/venv", "dos-agent": "line endings", "npm-agent": "npm package",
	} {
		_, err := Command(name)
		wantFault(t, err, want)
	}

	// An edit can keep both size and time.
	before, err := Command("./run.py")
	must(t, err)
	info, err := os.Stat("run.py")
	must(t, err)
	must(t, os.WriteFile("run.py", []byte("#!/usr/bin/env -S A=1 python3 -u\n#2"), 0o700))
	must(t, os.Chtimes("run.py", time.Time{}, info.ModTime()))
	if after, err := Command("./run.py"); err != nil || after.Layer.ID == before.Layer.ID {
		t.Errorf("an edited script kept its layer: %v", err)
	}
}
