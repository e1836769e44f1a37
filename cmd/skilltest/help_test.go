package main

import (
	"io"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"
)

func TestHelpFitsAndListsEveryFlag(t *testing.T) {
	defer func(usual func(io.Writer, string, any)) { cli.HelpPrinter = usual }(cli.HelpPrinter)
	cli.HelpPrinter = printHelp
	help := func(path string) string {
		var b strings.Builder
		app := new(program).app()
		app.Writer = &b
		if err := app.Run(strings.Fields("skilltest " + path + " --help")); err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(b.String()) {
			if len(line) > helpWidth+1 {
				t.Errorf("%s --help has a long line: %s", path, line)
			}
		}
		return b.String()
	}
	for _, c := range leaves("", new(program).app().Commands) {
		if parent := strings.TrimSuffix(c.path, c.Name); !strings.Contains(help(parent), "\n  "+c.Name+" ") {
			t.Errorf("%s is not listed", c.path)
		}
		text := help(c.path)
		for _, f := range c.Flags {
			name := "\n  " + dashed(f.Names()[0])
			if n := strings.Count(text, name+" ") + strings.Count(text, name+","); n != 1 {
				t.Errorf("%s --help lists %s %d times", c.path, f.Names()[0], n)
			}
		}
	}
}
