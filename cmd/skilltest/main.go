// Skilltest reads an agent skill, predicts what it will do, runs it in a
// sandbox, and reports the difference.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest"
	"github.com/skilltest/skilltest/internal/policy"
)

func main() {
	skilltest.Init()
	delayFirstGC()
	os.Exit(int(execute(os.Args)))
}

// A program is one invocation of the command line.
type program struct {
	term    *terminal
	outcome policy.Outcome // the worst so far
	json    bool           // the flags or the configuration ask for it

	output *outputFlags // of a command that reports, once they are checked
}

func execute(args []string) exitCode {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal does not wait for clean-up

	p := &program{term: newTerminal()}
	app := p.app()
	cli.VersionPrinter, cli.HelpPrinter = printVersion, printHelp
	ordered, err := flagsFirst(app, args)
	if err == nil {
		err = p.term.readLogLevel()
	}
	if err == nil {
		err = app.RunContext(context.WithValue(ctx, programKey{}, p), ordered)
	}
	if err != nil {
		p.fail(err, wantsJSON(args))
		p.output.writeFailure(p.term, err)
	}
	return exitCodes[p.outcome]
}

func (p *program) app() *cli.App {
	app := &cli.App{
		Name:    "skilltest",
		Usage:   "see what an agent skill does before you trust it",
		Version: version(),
		Commands: []*cli.Command{
			p.runCommand(),
			p.scanCommand(),
			p.verifyCommand(),
			p.addCommand(),
			p.updateCommand(),
			p.removeCommand(),
			p.scanLocalCommand(),
			p.installedCommand(),
			p.diffCommand(),
			p.attestCommand(),
			p.reportCommand(),
			p.openclawCommand(),
			p.doctorCommand(),
			p.imageCommand(),
			p.rulesCommand(),
			p.cleanCommand(),
			p.completionCommand(),
			p.manualCommand(),
		},
		OnUsageError:   usageError,
		ExitErrHandler: func(*cli.Context, error) {}, // the default one exits, past all clean-up

		DisableSliceFlagSeparator: true,
	}
	configure(app.Commands)
	return app
}

func configure(commands []*cli.Command) {
	for _, c := range commands {
		c.OnUsageError = usageError
		c.HideHelpCommand = true // a skill may be called "help"
		configure(c.Subcommands)
	}
}
