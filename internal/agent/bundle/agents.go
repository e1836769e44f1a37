package bundle

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/skilltest/skilltest/internal/fault"
)

// The releases that are fetched, which scripts/agents.sh installs for the tests.
// A new one needs new digests below: `npm view NAME@VERSION dist.integrity`.
const (
	claudeVersion = "2.1.358"
	codexVersion  = "0.177.3"
)

// An agent describes where a vendor's installers put its program, and which
// release to download if the host has none.
type agent struct {
	name, title string
	wrapper     string // the npm package that users install
	version     string
	release     release // for the sandbox's architecture

	// installed lists the candidate installations, given the file that the
	// agent's name on PATH resolves to. It is empty if that file is not one of
	// the vendor's.
	installed func(file string) []installation
}

// A release is an npm package that holds a Linux build.
type release struct {
	name, version string
	integrity     string
	files         map[string]string // from a name in the layer to one in the package
}

// Claude returns Claude Code: the host's installation if a sandbox can run it,
// and otherwise a pinned release from the user's npm registry.
func Claude(ctx context.Context, o Options) (Program, error) {
	return claude(runtime.GOARCH).get(ctx, o)
}

// Codex is like [Claude].
func Codex(ctx context.Context, o Options) (Program, error) {
	return codex(runtime.GOARCH).get(ctx, o)
}

func (a agent) get(ctx context.Context, o Options) (Program, error) {
	if o.Progress == nil {
		o.Progress = func(string) {}
	}
	found, absent := a.findOnHost()
	if absent == nil {
		return found.copySpec(copyStore, a.name, func() { o.Progress("copying " + a.title + " for the sandbox, once") }).ensure(ctx, o.Progress)
	}
	install := "`npm install -g " + a.wrapper + "`"
	next := "check your npm registry and run the command again"
	if o.Offline {
		next = "run once without --offline"
	}
	if runtime.GOOS == "linux" {
		next += ", or install it with " + install
	}
	return layerSpec{
		store: downloadStore, key: digest(a.release.integrity, fmt.Sprint(a.release.files)), name: a.name, version: a.version,
		fill: func(dir string) error {
			err := errors.New("this run is offline")
			if !o.Offline {
				o.Progress(fmt.Sprintf("downloading %s %s from npm, once: %v", a.title, a.version, absent))
				err = a.release.fetch(ctx, dir)
			}
			if err != nil {
				return fault.Wrap(fault.NoAgent, fmt.Errorf("%w, and %s cannot be downloaded: %w", absent, a.title, err), next)
			}
			return nil
		},
	}.ensure(ctx, o.Progress)
}

// npmPlatform is what the packages call Linux on an architecture.
func npmPlatform(arch string) string { return "linux-" + strings.Replace(arch, "amd64", "x64", 1) }

func claude(arch string) agent {
	const wrapper = "@anthropic-ai/claude-code"
	native := wrapper + "-" + npmPlatform(arch)
	return agent{
		name: "claude", title: "Claude Code", wrapper: wrapper, version: claudeVersion,
		release: release{
			name: native, version: claudeVersion, files: map[string]string{"bin/claude": "claude"},
			integrity: map[string]string{
				"amd64": "sha512-hJzq7K+oWwLZAe6VlpCAvk2WE3ZQKybzSveBE3a+9VD5ICQHkoc+J5wu1aiabJuTafMImHES9i9CQYI6LfF1KA==",
				"arm64": "sha512-Ygp6cwBQruDgABJMGuNqU9vzBke06TY2XnS6TWr+7LgQfiKSBwqrrTFmKCICdVQRZIw1+Z8OToxAMqvUq+caEg==",
			}[arch],
		},
		installed: func(file string) (all []installation) {
			add := func(file, version string) {
				all = append(all, installation{map[string]string{"bin/claude": file}, version})
			}
			dir, name := filepath.Dir(file), filepath.Base(file)
			if root, version, ok := packageOf(file, wrapper); ok {
				// The install script, if it ran, put the program in the wrapper's place.
				add(file, version)
				for _, dependency := range dependencyDirs(root, native) {
					add(filepath.Join(dependency, "claude"), versionIn(dependency))
				}
			} else if filepath.Base(dir) == "versions" && isVersion(name) { // the native installer
				add(file, name)
			} else if name == "claude" {
				_, version, _ := packageOf(file, native)
				add(file, version)
			}
			return all
		},
	}
}

// codexFiles are Codex and the helpers that it looks for beside itself. Its
// speech libraries are left out.
var codexFiles = []string{"bin/codex", "bin/codex-code-mode-host", "codex-package.json", "codex-path/rg", "codex-resources/bwrap"}

func codex(arch string) agent {
	const wrapper = "@openai/codex"
	target := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[arch] + "-unknown-linux-musl"
	below := func(root string) map[string]string {
		files := map[string]string{}
		for _, name := range codexFiles {
			files[name] = root + "/" + name
		}
		return files
	}
	return agent{
		name: "codex", title: "Codex", wrapper: wrapper, version: codexVersion,
		release: release{
			name: wrapper, version: codexVersion + "-" + npmPlatform(arch), files: below("vendor/" + target),
			integrity: map[string]string{
				"amd64": "sha512-l6avzBA53njl5CfebGNa2PN/sYb7QrNMgb598P9SRgpGmemNGVrt3IeW8Ov4ZCsZdMzkoZvl897mBzR+RjzRmg==",
				"arm64": "sha512-UKpOueFYuSQzb9g004tLHgrGbTTBSQ9NVU5AOLxI+urQkaXayKKrEUj5SJtnmdmm8ADSboSICNIT3EUplwoXPA==",
			}[arch],
		},
		installed: func(file string) (all []installation) {
			name, above := filepath.Base(file), filepath.Dir(filepath.Dir(file))
			if root, version, ok := packageOf(file, wrapper); ok && name == "codex.js" {
				for _, dir := range append(dependencyDirs(root, wrapper+"-"+npmPlatform(arch)), root) {
					all = append(all, installation{below(filepath.Join(dir, "vendor", target)), version})
				}
			} else if version := readManifest(filepath.Join(above, "codex-package.json")).Version; name == "codex" && version != "" {
				all = append(all, installation{below(above), version})
			} else if name == "codex" || name == "codex-"+target {
				all = append(all, installation{files: map[string]string{"bin/codex": file}})
			}
			return all
		},
	}
}

func isVersion(text string) bool {
	ok, _ := regexp.MatchString(`^\d+\.\d+\.\d+[-+.\w]{0,40}$`, text)
	return ok
}
