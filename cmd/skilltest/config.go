package main

import (
	"time"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/internal/policy/config"
	"github.com/skilltest/skilltest/internal/report"
)

// programKey finds the program in a command's context.
type programKey struct{}

// configure loads the configuration, and lets it stand in for each flag that
// was not given.
func (f *judgeFlags) configure(c *cli.Context) (err error) {
	if c.IsSet("config") && f.configFile == "" {
		return misuse(c, "--config needs a file")
	}
	f.config, err = config.Load(config.Options{
		File: f.configFile, Dir: ".", Now: time.Now(),
		AcceptsUnverifiable: c.Bool("allow-unverifiable") || c.IsSet("fail-on"),
	})
	if err != nil {
		return err
	}

	d, r := f.config.Defaults, f.config.Resolver
	orDefault(c, "strict", &f.strict, d.Strict)
	orDefault(c, "ci", &f.ci, d.CI)
	orDefault(c, "yes", &f.yes, d.Yes)
	if d.Quick {
		orDefault(c, "depth", &f.depth, string(report.Quick))
	}
	if !c.IsSet("format") {
		orDefault(c, "json", &f.output.json, d.JSON)
	}
	orDefault(c, "github-timeout-ms", &f.source.Timeout, r.Timeout)
	orDefault(c, "github-retries", &f.source.Retries, r.Retries)
	orDefault(c, "github-retry-base-ms", &f.source.RetryBase, r.RetryBase)
	orDefault(c, "max-file-bytes", &f.source.Limits.FileBytes, r.Limits.FileBytes)
	orDefault(c, "max-aux-files", &f.source.Limits.AuxFiles, r.Limits.AuxFiles)
	orDefault(c, "max-total-files", &f.source.Limits.TotalFiles, r.Limits.TotalFiles)
	for _, name := range c.LocalFlagNames() {
		delete(f.config.SetBy, "--"+name)
	}

	if p, ok := c.Context.Value(programKey{}).(*program); ok {
		p.json, f.warn = f.output.json, p.term.Warn
		for _, notice := range f.config.Notices {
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
