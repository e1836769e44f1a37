package skill

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/host/lazy"
	"github.com/skilltest/skilltest/internal/parse/charset"
	"github.com/skilltest/skilltest/internal/parse/datafile"
	"github.com/skilltest/skilltest/skill/internal/settings"
)

// A caller is text that may run local scripts.
type caller struct {
	file, text string
	kind       callerKind
}

type callerKind int

const (
	fromSettings callerKind = iota // a command that the agent runs by itself
	fromScript                     // a script that such a command runs
	fromProse                      // anything else; only the agent's own folder is searched for what it names
)

var loadTimeCommands = lazy.Regexp("!`([^`\n]+)`|!\\{([^\n]+)\\}|(?s:```!(.*?)```)|(?m:^[ \t-]*(?:command|args):(.+))")

// callersIn returns a prompt's load-time commands and hooks, and then its prose.
func callersIn(file, text string) (callers []caller) {
	for _, groups := range loadTimeCommands().FindAllStringSubmatch(text, -1) {
		callers = append(callers, caller{file, strings.Join(groups[1:], ""), fromSettings})
	}
	return append(callers, caller{file, text, fromProse})
}

const unreadData = "it is run, and is not read, as a file of this name may hold credentials"

// taskFiles gives the file from which a program takes the commands that it runs.
var taskFiles = map[string]string{
	"npm": "package.json", "pnpm": "package.json", "yarn": "package.json", "bun": "package.json", "make": "Makefile", "just": "justfile",
}

// followScripts adds the scripts that the queue runs, and those that they run.
func (l *settingsLoader) followScripts() {
	const maxFolders = 16
	for ; len(l.queue) > 0; l.queue = l.queue[1:] {
		c := l.queue[0]
		folders := []string{filepath.Dir(l.abs(c.file)), l.dir, l.folder}
		tried := map[settings.Mention]bool{}
		for _, m := range settings.Mentions(c.text) {
			switch {
			case tried[m]:
			case m.Use != settings.Folder:
				l.follow(c, m, folders)
			case len(folders) < maxFolders:
				folders = append(folders, slices.DeleteFunc(l.candidates(m.Path, folders), func(dir string) bool {
					info, err := os.Stat(dir)
					return err != nil || !info.IsDir() || slices.Contains(folders, dir)
				})...)
			}
			tried[m] = true
		}
	}
}

// follow adds the files that one word may mean, or notes that it leads nowhere.
func (l *settingsLoader) follow(c caller, m settings.Mention, folders []string) {
	endings := []string{""}
	switch bare := m.Use == settings.Program && !strings.Contains(m.Path, "/"); {
	case m.Use == settings.Module:
		endings = []string{"", ".py", ".js", ".ts", ".mjs", ".cjs", "/__init__.py", "/__main__.py", "/index.js", "/index.ts"}
	case bare && taskFiles[m.Path] != "" && c.kind != fromProse:
		if _, err := os.Stat(l.abs(taskFiles[m.Path])); err == nil {
			l.noteOnce(taskFiles[m.Path], m.Path+" may run the commands in it")
		}
		return
	case bare && !isScriptName(m.Path):
		if c.kind != fromSettings || catalog.Program(m.Path) != nil {
			return
		}
		folders = []string{filepath.Join(l.home, "bin"), filepath.Join(l.home, ".local", "bin")}
	}
	found := false
	for _, candidate := range l.candidates(m.Path, folders) {
		for _, ending := range endings {
			file := candidate + filepath.FromSlash(ending)
			info, err := os.Stat(file)
			if found = found || err == nil; err == nil && info.Mode().IsRegular() {
				l.takeMentioned(c, m.Use, file, info.Mode()&0o111 != 0)
			}
		}
	}
	if !found && c.kind == fromSettings && m.IsScript() {
		l.noteOnce(m.Path, "named in "+c.file+", and not found")
	}
}

// takeMentioned adds a file that a caller names, if it is code.
func (l *settingsLoader) takeMentioned(c caller, use settings.Use, file string, executable bool) {
	name, err := filepath.Rel(l.dir, file)
	if name = filepath.ToSlash(name); err != nil {
		l.noteOnce(filepath.ToSlash(file), "on another drive")
		return
	}
	target, _ := filepath.EvalSymlinks(file)
	switch isRun := use == settings.Interpreted || use == settings.Program && executable; {
	case l.seen[name]:
	case c.kind == fromProse:
		if isWithin(file, l.folder) {
			l.takeIfScript(name)
		}
	case isRun && c.kind == fromSettings && (isPrivate(file) || isPrivate(target) || datafile.Is(target)):
		l.seen[name] = true
		l.skip(name, unreadData)
	case isRun || use == settings.Sourced || isScript(file):
		l.takeScript(name, true)
	}
}

var homeVariables = []string{"~", "$HOME", "${HOME}", "${userHome}", "${env:HOME}", "$env:USERPROFILE", "%USERPROFILE%"}

// candidates returns the files that a path may mean. A folder that is only known
// at run time, such as the project's, may be any of folders.
func (l *settingsLoader) candidates(written string, folders []string) (files []string) {
	elements := strings.Split(written, "/")
	if slices.Contains(homeVariables, elements[0]) {
		folders, elements = []string{l.home, l.dir}, elements[1:] // l.dir may be another user's home
	} else if filepath.IsAbs(written) {
		return []string{filepath.Clean(written)}
	}
	for i, element := range slices.Backward(elements) {
		if strings.ContainsAny(element, "$%{}") {
			elements = elements[i+1:]
			break
		}
	}
	for _, folder := range folders {
		file := filepath.Join(folder, filepath.Join(elements...))
		if !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

// takeIfScript adds a script that nothing is known to run.
func (l *settingsLoader) takeIfScript(name string) {
	if !l.seen[name] && !isDependency(name) && isScript(l.abs(name)) {
		l.takeScript(name, false)
	}
}

// takeScript adds a script, or says why it is not read.
func (l *settingsLoader) takeScript(name string, started bool) {
	target, _ := filepath.EvalSymlinks(l.abs(name))
	project, _ := filepath.EvalSymlinks(l.dir)
	cameWithProject := !l.inHome && isWithin(target, project)
	installed := isDependency(name) || isDependency(target)
	switch inHome, _ := filepath.Rel(l.home, l.abs(name)); {
	case cameWithProject && !isPrivate(target) && datafile.Is(target):
		l.seen[name] = true
		l.skip(name, unreadData)
	case isPrivate(target), isPrivate(l.abs(name)), datafile.Is(target), catalog.Startup.Has("~/" + filepath.ToSlash(inHome)):
		l.noteOnce(name, "it may hold credentials")
	case !cameWithProject && (installed || !isWithin(target, l.home)) && catalog.Program(path.Base(name)) != nil:
		// It is a program such as npx, which is judged by its name.
	case (!cameWithProject || installed) && !isText(head(target)):
		l.noteOnce(name, "a compiled program")
	default:
		data, ok := l.read(name, l.budget.FileBytes)
		f := File{Path: name, Data: data}.decoded()
		text, _ := f.Text()
		if l.inHome { // a user may keep their own tokens in their own scripts
			f.laidOut = settings.MaskScript(text)
		}
		if !ok || !l.add(f) {
			return
		}
		kind := fromProse
		if started {
			l.started, kind = append(l.started, name), fromScript
		}
		if installed {
			l.note(path.Dir(name), "the rest of the package that "+path.Base(name)+" belongs to")
		} else {
			l.queue = append(l.queue, caller{name, text, kind})
		}
	}
}

func (l *settingsLoader) noteOnce(name, reason string) {
	if !l.seen[name] {
		l.seen[name] = true
		l.note(name, reason)
	}
}

func isScriptName(name string) bool {
	_, ok := catalog.LanguageOfExtension(strings.ToLower(path.Ext(name)))
	return ok
}

func isScript(file string) bool {
	target, _ := filepath.EvalSymlinks(file)
	return isScriptName(file) || !isPrivate(target) && strings.HasPrefix(head(target), "#!")
}

// head returns the start of a regular file, or "".
func head(file string) string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(file)
	if err != nil {
		return ""
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, 512)) // reading it whole reports any fault
	return string(start)
}

func isText(data string) bool {
	_, ok := charset.Text(data)
	return ok || strings.HasPrefix(data, "#!")
}

func isDependency(file string) bool {
	return slices.ContainsFunc(strings.Split(filepath.ToSlash(file), "/"), func(folder string) bool {
		return slices.Contains([]string{"node_modules", "site-packages", ".venv", "venv"}, folder)
	})
}

func isWithin(file, dir string) bool {
	rel, err := filepath.Rel(dir, file)
	return err == nil && filepath.IsLocal(rel)
}
