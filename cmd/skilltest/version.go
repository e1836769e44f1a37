package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/urfave/cli/v2"
	"golang.org/x/mod/module"

	"github.com/skilltest/skilltest/risk"
)

// A build is what the Go toolchain stamped into the binary. Nothing is set by
// the linker, so a release, make and go install all tell it the same way.
type build struct {
	version string
	commit  string // "" if the source was not under version control
	date    string // the commit's, so that building again gives the same bytes
	cgo     bool
}

func thisBuild() build {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = &debug.BuildInfo{}
	}
	return buildOf(info)
}

func buildOf(info *debug.BuildInfo) build {
	settings := map[string]string{}
	for _, s := range info.Settings {
		settings[s.Key] = s.Value
	}
	b := build{
		version: cmp.Or(info.Main.Version, "(devel)"),
		commit:  settings["vcs.revision"],
		date:    settings["vcs.time"],
		cgo:     settings["CGO_ENABLED"] == "1",
	}
	// A module from a proxy has no repository, but its version may name the commit.
	if when, err := module.PseudoVersionTime(b.version); err == nil && b.commit == "" {
		b.commit, _ = module.PseudoVersionRev(b.version)
		b.date = when.Format(time.RFC3339)
	}
	if settings["vcs.modified"] == "true" {
		b.commit += ", with changes"
	}
	return b
}

func version() string { return thisBuild().version }

func (b build) String() string {
	toolchain := runtime.Version()
	if b.cgo {
		toolchain += ", with cgo"
	}
	return fmt.Sprintf("skilltest version %s\ncommit    %s\ndate      %s\ngo        %s\nplatform  %s/%s\nrules     %s\n",
		b.version, cmp.Or(b.commit, "not recorded"), cmp.Or(b.date, "not recorded"),
		toolchain, runtime.GOOS, runtime.GOARCH, risk.RulesVersion())
}

func printVersion(c *cli.Context) { fmt.Fprint(c.App.Writer, thisBuild()) }
