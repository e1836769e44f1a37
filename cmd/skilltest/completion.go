package main

import (
	"embed"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/skilltest/skilltest/internal/host/reexec"
)

// The scripts know no command or flag. They pass the line to the stage below,
// which reads the command tree, so they never fall behind it.
//
//go:embed completion
var completionScripts embed.FS

var shells = []string{"bash", "zsh", "fish"}

// The stage takes the words after the program's name, up to the cursor.
var _ = reexec.Register("complete", func(words []string) error {
	_, err := fmt.Print(complete(new(program).app(), words))
	return err
})

func (*program) completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print the script that completes commands in a shell",
		UsageText: "skilltest completion " + strings.Join(shells, "|"),
		Description: "bash  in ~/.bashrc: eval \"$(skilltest completion bash)\"\n" +
			"zsh   in ~/.zshrc, after compinit: source <(skilltest completion zsh)\n" +
			"fish  in config.fish: skilltest completion fish | source",
		Before: func(c *cli.Context) error { return atMost(c, 1) },
		Action: func(c *cli.Context) error {
			if c.NArg() == 0 {
				return misuse(c, "name a shell: "+strings.Join(shells, ", "))
			}
			if err := oneOf("shell", c.Args().First(), shells...); err != nil {
				return err
			}
			script, err := completionScripts.ReadFile("completion/skilltest." + c.Args().First())
			if err == nil {
				_, err = os.Stdout.Write(script)
			}
			return err
		},
	}
}

// An candidates is what may stand at the cursor. Paths are left to the shell, which
// knows how to quote them.
type candidates struct {
	paths   string // "files" or "folders"; "" if there are choices instead
	choices []choice
}

type choice struct{ word, meaning string }

var files, folders = candidates{paths: "files"}, candidates{paths: "folders"}

func wordCandidates(words ...string) (o candidates) {
	for _, word := range words {
		o.choices = append(o.choices, choice{word: word})
	}
	return o
}

// matching keeps the choices that begin as typed, and puts lead before each.
func (o candidates) matching(lead, typed string) candidates {
	kept := candidates{paths: o.paths}
	for _, c := range o.choices {
		if strings.HasPrefix(c.word, typed) {
			kept.choices = append(kept.choices, choice{lead + c.word, c.meaning})
		}
	}
	return kept
}

// String is the answer that the scripts read: a line that says "files", "folders"
// or "words", and then a line for each word, with any meaning after a tab.
func (o candidates) String() string {
	if o.paths != "" {
		return o.paths + "\n"
	}
	lines := []string{"words"}
	for _, c := range o.choices {
		lines = append(lines, strings.TrimSuffix(c.word+"\t"+c.meaning, "\t"))
	}
	return strings.Join(lines, "\n") + "\n"
}

// complete makes an offer for the last of words, reading the others as flagsFirst does.
func complete(app *cli.App, words []string) candidates {
	if len(words) == 0 {
		words = []string{""}
	}
	before, typed := slices.Clone(words[:len(words)-1]), words[len(words)-1]
	command := &cli.Command{Subcommands: app.Commands, Flags: []cli.Flag{cli.VersionFlag}}
	for len(command.Subcommands) > 0 {
		i := commandIndex(command.Subcommands, before)
		if i < 0 {
			break
		}
		command, before = command.Command(before[i]), slices.Delete(before, i, i+1)
	}

	var args []string
	for i := 0; i < len(before); i++ {
		switch flag := valueFlag(command, before[i]); {
		case before[i] == "--":
			return completeArgument(command, append(args, before[i+1:]...)).matching("", typed)
		case flag != nil && i+1 == len(before):
			return completeValue(flag, "", typed)
		case flag != nil:
			i++
		case !isFlag(before[i]):
			args = append(args, before[i])
		}
	}
	name, value, hasValue := strings.Cut(typed, "=")
	switch flag := valueFlag(command, name); {
	case hasValue && flag != nil:
		return completeValue(flag, name+"=", value)
	case strings.HasPrefix(typed, "-"):
		return completeFlag(command).matching("", typed)
	}
	return completeArgument(command, args).matching("", typed)
}

// valueFlag returns the flag that word names, if that takes a value.
func valueFlag(command *cli.Command, word string) cli.DocGenerationFlag {
	for _, f := range describedFlags(command.Flags) {
		if isFlag(word) && f.TakesValue() && slices.Contains(f.Names(), strings.TrimLeft(word, "-")) {
			return f
		}
	}
	return nil
}

func completeFlag(command *cli.Command) (o candidates) {
	for _, f := range describedFlags(append(command.VisibleFlags(), cli.HelpFlag)) {
		o.choices = append(o.choices, choice{"--" + f.Names()[0], strings.ReplaceAll(f.GetUsage(), "`", "")})
	}
	return o
}
