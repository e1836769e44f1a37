//go:build linux

package view

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/testenv"
)

// program, as the content of a file, stands for a real executable.
const program = "<program>"

// makeHome writes files. Content that starts with "-> " makes a link.
func makeHome(t *testing.T, files map[string]string) string {
	t.Helper()
	executable, err := os.ReadFile(testenv.Program(t, "false"))
	if err != nil {
		t.Fatal(err)
	}
	home := resolve(t.TempDir())
	for name, content := range files {
		file := filepath.Join(home, name)
		content = strings.ReplaceAll(content, "~", home)
		if content == program {
			content = string(executable)
		}
		err := os.MkdirAll(filepath.Dir(file), 0o755)
		if target, ok := strings.CutPrefix(content, "-> "); ok && err == nil {
			err = os.Symlink(target, file)
		} else if err == nil {
			err = os.WriteFile(file, []byte(content), 0o755)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return home
}

func TestInterpreters(t *testing.T) {
	const shim = "#!/bin/sh\nexit 1\n"
	pyenv := map[string]string{
		".pyenv/shims/python3": shim, ".pyenv/version": "3.12\n3.9.1\n",
		".pyenv/versions/3.9.1/bin/python3":   program,
		".pyenv/versions/3.12.9/bin/python3":  program,
		".pyenv/versions/3.12.10/bin/python3": program,
	}
	for _, c := range []struct {
		name  string
		files map[string]string
		env   map[string]string
		want  []string // what is shown of the home, and where
	}{
		{"pyenv", pyenv, map[string]string{"PATH": "~/.pyenv/shims"}, []string{".pyenv/versions/3.12.10/bin /opt/python/bin"}},
		{"pyenv shell", pyenv, map[string]string{"PATH": "~/.pyenv/shims", "PYENV_VERSION": "3.9.1"}, []string{".pyenv/versions/3.9.1/bin /opt/python/bin"}},
		{"pyenv system", pyenv, map[string]string{"PATH": "~/.pyenv/shims", "PYENV_VERSION": "system"}, nil},
		{
			"asdf",
			map[string]string{".asdf/shims/node": shim, ".tool-versions": "ruby 3.3\nnodejs 20.1.0 # lts\n", ".asdf/installs/nodejs/20.1.0/bin/node": program},
			map[string]string{"PATH": "~/.asdf/shims"},
			[]string{".asdf/installs/nodejs/20.1.0/bin /opt/node/bin"},
		},
		{
			"mise",
			map[string]string{
				"mise/shims/node": program, ".config/mise/config.toml": "[tools]\nnode = \"lts\"\n",
				"mise/installs/node/lts": "-> 22.2.0", "mise/installs/node/22.2.0/bin/node": program,
			},
			map[string]string{"PATH": "~/mise/shims"},
			[]string{"mise/installs/node/22.2.0/bin /opt/node/bin"},
		},
		{
			"uv",
			map[string]string{".local/bin/python3": "-> ~/uv/cpython-3.13.1/bin/python3.13", ".local/bin/private": shim, "uv/cpython-3.13.1/bin/python3.13": program},
			map[string]string{"PATH": "~/.local/bin"},
			[]string{"uv/cpython-3.13.1/bin /opt/python/bin"},
		},
		{
			"conda",
			map[string]string{"conda/bin/python3": program, "conda/bin/node": program, "conda/conda-meta/history": "", "conda/.condarc": "", "conda/lib/a": ""},
			map[string]string{"PATH": "~/conda/bin"},
			[]string{"conda/bin /opt/python/bin", "conda/lib /opt/python/lib"},
		},
		{
			"the home as the prefix",
			map[string]string{"bin/python3": program, "bin/private": shim, "lib/python3.12/os.py": "", "lib/private": "", "conda-meta/history": ""},
			map[string]string{"PATH": "~/bin"},
			[]string{"bin/python3 /opt/python/bin/python3", "lib/python3.12 /opt/python/lib/python3.12"},
		},
		{
			".local as the prefix",
			map[string]string{".local/bin/node": program, ".local/bin/private": shim, ".local/share/keyring": "", ".local/conda-meta/history": ""},
			map[string]string{"PATH": "~/.local/bin"},
			[]string{".local/bin/node /opt/node/bin/node"},
		},
		{
			"launchers are passed over",
			map[string]string{"a/bin/node": shim, "b/bin/node": "-> volta-shim", "b/bin/volta-shim": program, "v1.0/bin/node": program},
			map[string]string{"PATH": "~/a/bin:~/b/bin:~/v1.0/bin"},
			[]string{"v1.0/bin /opt/node/bin"},
		},
		{"a relative search path", map[string]string{"bin/node": program}, map[string]string{"PATH": "bin"}, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			home := makeHome(t, c.files)
			t.Chdir(home)
			c.env["HOME"] = "~"
			v := Of(Options{Relocate: true, Getenv: func(key string) string { return strings.ReplaceAll(c.env[key], "~", home) }})
			var got []string
			for _, tree := range v.Trees {
				if !System(tree.Source) && !within(tree.Source, "/etc") {
					got = append(got, strings.TrimPrefix(tree.Source, home+"/")+" "+tree.Target)
				}
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if text := strings.Join(append(v.Path, v.Prefixes...), ":"); strings.Contains(text, home) {
				t.Errorf("the home shows in %s", text)
			}
		})
	}
}

func TestStrangerNeedsAMountToEnterAHome(t *testing.T) {
	home := makeHome(t, map[string]string{"v1.0/bin/node": program})
	if err := os.Chmod(home, 0o700); err != nil {
		t.Fatal(err)
	}
	getenv := func(key string) string { return map[string]string{"HOME": home, "PATH": home + "/v1.0/bin"}[key] }
	for _, relocate := range []bool{true, false} {
		if v := Of(Options{Getenv: getenv, Relocate: relocate, Stranger: true}); (len(v.Prefixes) == 1) != relocate {
			t.Errorf("with Relocate %t the prefixes are %q", relocate, v.Prefixes)
		}
	}
}

func TestSettingsInAPrefixAreHidden(t *testing.T) {
	needed := map[string]string{
		"c/bin/python3": program, "c/bin/node": program, "c/bin/pip": "#!~/c/bin/python3\n", "c/lib/node_modules/npm/index.js": "x",
		"c/lib/python3.12/os.py": "x", "c/ssl/cacert.pem": "x",
	}
	private := map[string]string{
		"c/conda-meta/state": "x", "c/etc/conda/activate.d/vars.sh": "x", "c/pip.conf": "x", "c/etc/npmrc": "x", "c/ssl/private/a.key": "x",
		"c/bin/activate": "PREFIX=~/c\n", "c/bin/activate_this.py": "#!/usr/bin/env python\n", "c/bin/deploy": "#!/bin/sh\n",
		"c/bin/.activate.swp": "x", "c/lib/node_modules/npm/npmrc": "x", "c/lib/node_modules/@acme/tool/.env": "x",
	}
	all := maps.Clone(needed)
	maps.Copy(all, private)
	home := makeHome(t, all)
	getenv := func(key string) string { return map[string]string{"HOME": home, "PATH": home + "/c/bin"}[key] }
	for _, relocate := range []bool{true, false} {
		v := Of(Options{Getenv: getenv, Relocate: relocate})
		for name := range all {
			target := v.Prefixes[0] + strings.TrimPrefix(name, "c")
			shown := slices.ContainsFunc(v.Trees, func(t Tree) bool { return within(target, t.Target) }) &&
				!slices.ContainsFunc(v.Hidden, func(hidden string) bool { return within(target, hidden) }) ||
				slices.ContainsFunc(v.Files, func(f File) bool { return f.Path == target })
			if _, want := needed[name]; shown != want {
				t.Errorf("with Relocate %t, %s is shown: %t", relocate, name, shown)
			}
		}
	}
}
