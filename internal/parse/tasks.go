package parse

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/parse/datafile"
)

// projectFiles name the commands that a package manager runs for a project.
var projectFiles = []string{"package.json", "deno.json", "deno.jsonc", "pyproject.toml"}

// lifecycleScripts are those that installing a package runs.
var lifecycleScripts = []string{"preinstall", "install", "postinstall", "prepublish", "preprepare", "prepare", "postprepare"}

// project adds the scripts and the entry points of a project file. Some run on
// installation, and the rest when they are asked for.
func (f *finder) project(text string) {
	top, err := datafile.Parse(f.file, text)
	if errors.Is(err, datafile.ErrLimit) {
		f.giveUp(err.Error())
	}
	f.tasks(top)
}

func (f *finder) tasks(group datafile.Node) {
	for _, n := range group.Children {
		task := Snippet{Kind: Task, Lang: Shell, File: f.file, Line: n.Line, Text: n.Text, Event: n.Key}
		switch isTask := group.Key == "scripts" || group.Key == "tasks"; {
		case n.Key == "files" && !isTask || f.full():
			continue
		case isTask && n.Get("command", "cmd").Text != "":
			task.Text = n.Get("command", "cmd").Text
		case n.Text == "":
			f.tasks(n)
			continue
		case isTask && path.Ext(f.file) == ".toml" && !strings.Contains(n.Text, " "): // module:function
			module, _, _ := strings.Cut(n.Text, ":")
			task.Text = "python3 -m " + quote(module)
		case isTask && path.Base(f.file) == "package.json" && slices.Contains(lifecycleScripts, n.Key):
			task.Kind = Lifecycle
		case isTask:
		case f.scriptNamed(n.Text) != "": // such as "main" and "bin"
			task.Text = quote(skillDir + "/" + f.scriptNamed(n.Text))
		default:
			continue
		}
		f.Snippets = append(f.Snippets, task)
	}
}
