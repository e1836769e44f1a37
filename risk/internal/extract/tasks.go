package extract

import (
	"path"
	"slices"

	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/parse/shell"
)

// tasksOf indexes the scripts of the skill's project files by name.
func tasksOf(found *parse.Content) map[string][]parse.Snippet {
	tasks := map[string][]parse.Snippet{}
	for _, s := range found.Snippets {
		if s.Kind == parse.Task {
			tasks[s.Event] = append(tasks[s.Event], s)
		}
	}
	return tasks
}

// followLauncher reads what a command that runs unasked starts through a package
// manager or a runtime, as in "npm run start" or "bun server.ts". That runs unasked too.
func (s *scope) followLauncher(c shell.Command) {
	if !slices.Contains(s.labels, label.Automatic) {
		return
	}
	program := path.Base(c.Args[0].Text)
	_, isManager := catalog.ManagerNamed(program)
	if !isManager && catalog.Program(program) != nil {
		return
	}
	s.runTask(program)
	if !isManager && program != "deno" {
		return
	}
	for _, arg := range c.Args[1:] {
		if script := s.scriptAt(c.Place, arg.Text); script.Path != "" {
			s.follow(script.Path, parse.None)
		}
		s.runTask("pre" + arg.Text)
		s.runTask(arg.Text)
		s.runTask("post" + arg.Text)
	}
}

// runTask reads the scripts of that name, once.
func (s *scope) runTask(name string) {
	tasks := s.tasks[name]
	delete(s.tasks, name)
	for _, task := range tasks {
		task.Kind = parse.Hook
		s.pendingTasks = append(s.pendingTasks, task)
	}
}
