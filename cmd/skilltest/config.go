package main

import (
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/internal/policy/config"
)

// programKey finds the program in a command's context.
type programKey struct{}

// configure loads the configuration, and takes from it the command's own flags
// that were not given. The pipeline does the same for those of a scan.
func (f *scanFlags) configure(c *cli.Context) error {
	if c.IsSet("config") && f.configFile == "" {
		return misuse(c, "--config needs a file")
	}
	loaded, err := config.Load(config.Options{
		File: f.configFile, Dir: ".", Now: time.Now(),
		AcceptsUnverifiable: c.Bool("allow-unverifiable") || c.IsSet("fail-on"),
	})
	if err != nil {
		return err
	}

	f.scan.Config = &loaded

	d := &loaded.Defaults
	if c.IsSet("strict") {
		d.Strict = false // so that --strict=false overrides it
	}
	orDefault(c, "ci", &f.ci, d.CI)
	orDefault(c, "yes", &f.yes, d.Yes)
	orDefault(c, "depth", &f.scan.Depth, d.Depth())
	if !c.IsSet("format") {
		orDefault(c, "json", &f.output.json, d.JSON)
	}

	if p, ok := c.Context.Value(programKey{}).(*program); ok {
		p.json, f.scan.Progress, f.scan.Warn = f.output.json, p.term.Progress, p.term.Warn
		for _, notice := range loaded.Notices {
			p.term.Warn(notice)
		}
	}
	return nil
}

func orDefault[T comparable](c *cli.Context, flag string, into *T, configured T) {
	var unset T
	if configured != unset && !c.IsSet(flag) {
		*into = configured
	}
}
