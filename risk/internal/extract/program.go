package extract

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/host/lazy"
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/shell"
)

// This file tells the first word of a command from what only stands in its place.

// isShellWord reports whether the shell does a command itself, as it does "return" and "[".
func isShellWord(name string) bool {
	return name == "[" || name == ":" || catalog.Builtins.Has(name) && name != "kill" // xargs and sudo start a kill of their own
}

var packageSpec = lazy.Regexp(`^(@[\w.-]+/[\w.-]+|github:[\w.-]+/[\w.-]+|[\w.-]+)(?:[@#][\w.^~*-]+)?$`)

// packageName returns the package that npx or uvx means by "@scope/name" or "name@2", without the version.
func packageName(word string) (string, bool) {
	if !strings.ContainsAny(word, "@:") {
		return "", false
	}
	match := packageSpec().FindStringSubmatch(word)
	if match == nil {
		return "", false
	}
	return match[1], true
}

// isActivation reports whether a file is the one that a script sources to enter a Python environment.
func isActivation(target string) bool { return strings.HasSuffix(target, "/bin/activate") }

// isOwnPath reports whether a word leads to a file of the skill.
func (s *scope) isOwnPath(at shell.Place, word string) bool {
	target, _ := s.path(at, word)
	_, own := s.ownFile(target)
	return own
}

// startsNothing reports whether an unknown command is no program. Fences marked
// as shell also hold output, listings of folders, routes and sentences. Their
// redirections and substitutions still count, and so does any file that the
// skill brings or writes, whatever it is called.
func (s *scope) startsNothing(c shell.Command) bool {
	word := c.Args[0]
	if c.Function {
		return true
	}
	if !s.document || s.launched || slices.Contains(s.labels, label.Automatic) || len(word.Flow) > 0 {
		return false
	}
	name, computed := wildcards(word.Text)
	if computed || looksLikeProgram(name, c.Args[1:]) {
		return false
	}
	target, _ := s.path(c.Place, word.Text)
	if file, own := s.ownFile(target); own {
		return s.isOnlyListed(file, c)
	}
	return !s.hasContent(target)
}

// hasContent reports whether the skill is known to have put something in a file.
func (s *scope) hasContent(target string) bool {
	file := s.identify(target, "")
	return len(s.contents[file]) > 0 || s.written[file] != ""
}

// isOnlyListed reports whether a line names one of the skill's documents as a
// listing does, and a shell would refuse to run it.
func (s *scope) isOnlyListed(file string, c shell.Command) bool {
	f, _ := s.skill.File(file)
	if _, script := s.scripts[file]; script || f.Executable || strings.HasPrefix(c.Args[0].Text, "./") {
		return false
	}
	s.listed = append(s.listed, listedFile{s, file, c})
	return true
}

// A listedFile is a document that stands where a command's program would.
type listedFile struct {
	scope   *scope
	name    string
	command shell.Command
}

// runListed reads the listed documents as programs after all, if the skill changes
// their modes. Where it changes those of files that cannot be told, they are read
// as samples, to which only the severe rules apply.
func (r *reader) runListed() {
	if len(r.listed) == 0 {
		return
	}
	changed := map[string]bool{} // the last part of each path
	unknown := false
	for _, a := range r.acts {
		if !a.Has(label.Mode) && a.Capability != behavior.FileExpose {
			continue
		}
		name := path.Base(a.Target)
		_, script := catalog.LanguageOfExtension(path.Ext(name))
		pattern := !script && strings.ContainsAny(name, "*?[")
		changed[name] = true
		changed["."] = changed["."] || name == behavior.SkillDir || pattern && !a.Has(label.Computed)
		unknown = unknown || pattern
	}
	for _, l := range r.listed {
		s := *l.scope
		if !changed["."] && !slices.ContainsFunc(strings.Split(l.name, "/"), func(part string) bool { return changed[part] }) {
			if !unknown {
				continue
			}
			s.intent = min(s.intent, act.Sample)
		}
		s.runFile(l.command, parse.None, 0)
	}
	r.drain()
}

// nonProgramExtensions end the names of files that are read and not run.
var nonProgramExtensions = []string{".md", ".txt", ".json", ".jsonl", ".csv", ".html", ".css", ".yaml", ".yml", ".toml", ".xml", ".pdf", ".png", ".log"}

// looksLikeProgram reports whether a word is spelled as a program's name or path is.
func looksLikeProgram(name string, args []shell.Word) bool {
	if _, ok := packageName(name); ok {
		return true
	}
	if strings.Contains(name, "://") || strings.HasSuffix(name, "/") || slices.Contains(nonProgramExtensions, path.Ext(name)) {
		return false
	}
	if strings.Contains(name, "/") { // but not a slash command, nor a route
		isRoute := name[0] == '/' && behavior.KindOfPath(name) == behavior.Elsewhere && path.Ext(name) == "" && !strings.Contains(name, "bin/")
		return !isRoute || hasOption(args) && path.Dir(name) != "/"
	}
	if !programName().MatchString(name) {
		return false
	}
	// A capital starts a sentence far more often than it does a command such as Xvfb.
	return !unicode.IsUpper(rune(name[0])) || hasOption(args) || strings.Contains(name, ".")
}

var programName = lazy.Regexp(`^\d*[A-Za-z_](?:[\w.+-]*[\w+])?$`)

func hasOption(args []shell.Word) bool {
	return slices.ContainsFunc(args, func(w shell.Word) bool { return len(w.Text) > 1 && w.Text[0] == '-' })
}
