package extract

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/catalog/table"
	"github.com/skilltest/skilltest/internal/host/lazy"
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/ir"
	"github.com/skilltest/skilltest/internal/parse/js"
	"github.com/skilltest/skilltest/internal/parse/limit"
	"github.com/skilltest/skilltest/internal/parse/python"
	"github.com/skilltest/skilltest/internal/parse/shell"
	"github.com/skilltest/skilltest/skill"
)

// maxDepth bounds wrappers, code inside strings and scripts that run each other.
const maxDepth = 32

var limitDepth = limit.Of(maxDepth, "levels of commands that run commands")

const (
	limitStrings  limit.Limit = "code inside strings for a skill of its size"
	limitPrograms limit.Limit = "work for the programs of one skill"
	limitRereads  limit.Limit = "calls between files for a skill of its size"
)

// What a budget is charged besides the text, in bytes, so that nothing is free.
const wordCost, startCost = 16, 64

// An overrun is a limit that a file has reached.
type overrun struct {
	file  string
	limit limit.Limit
}

// A budget keeps the work linear in the size of the skill.
type budget struct {
	strings  int // bytes of code inside strings, or behind wrappers, that may still be read
	rereads  int // bytes of scripts that may still be read again for a caller
	shell    int // bytes of work that shell and PowerShell may still borrow
	programs int // the same, for Python and JavaScript
}

func newBudget(s *skill.Snapshot) budget {
	size := 0
	for _, f := range s.Files() {
		size += len(f.Data)
	}
	return budget{strings: 4*size + 1<<20, rereads: 8*size + 4<<20, shell: 4 << 20, programs: 4 << 20}
}

// descend reports whether n more bytes may be read one level down, and charges for them.
func (s *scope) descend(left *int, n int, l limit.Limit) bool {
	switch {
	case s.depth > maxDepth:
		s.Reached(limitDepth)
	case n > *left:
		s.Reached(l)
	default:
		*left -= n
		return true
	}
	return false
}

// Borrow implements [limit.Meter].
func (r *reader) Borrow(n int) bool {
	if n > r.budget.shell {
		return false
	}
	r.budget.shell -= n
	return true
}

// readProgram parses Python or JavaScript, and accounts for what that cost and left out.
func (s *scope) readProgram(lang parse.Lang, text string) *ir.Program {
	if s.budget.programs < 0 {
		s.Reached(limitPrograms)
		return &ir.Program{Partial: true}
	}
	read := js.ReadAmong
	if lang == parse.Python {
		read = python.ReadAmong
	}
	p := read(text, ownFiles{s, lang})
	s.budget.programs -= p.ExtraWork
	p.Limits.Replay(s)
	for _, d := range p.DroppedNames {
		if callees()[d.Name] {
			s.Reached(d.Limit)
		}
	}
	return p
}

// Reached implements [limit.Recorder].
func (s *scope) Reached(l limit.Limit) {
	if o := (overrun{s.file, l}); !s.overran[o] {
		s.overran[o] = true
		s.overruns = append(s.overruns, o)
	}
}

// Dropped implements [limit.Recorder]. An address matters only in a file that
// reads a credential, which is not known until the end.
func (s *scope) Dropped(l limit.Limit, text string) {
	if s.overran[overrun{s.file, l}] {
		return
	}
	switch isPath, isCommand := couldAttack(text); {
	case isPath:
		s.Reached(l)
	case isCommand:
		s.lostCommand[s.file] = l
		fallthrough
	case strings.Contains(text, "://"):
		s.lostAddress[s.file] = l
	}
}

// callees holds the functions whose calls are acts, and their modules.
var callees = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{ir.Environ: true}
	for _, calls := range []map[string][]*table.Row{pythonCalls(), javascriptCalls()} {
		for name := range calls {
			module, _, _ := strings.Cut(name, ".")
			names[name], names[module] = true, true
		}
	}
	delete(names, "?") // what is unknown cannot be forgotten
	return names
})

// quotedWord finds what a sentence puts in backticks. In a shell, a path there would be run and not read.
var quotedWord = lazy.Regexp("`[\\w~./-]+`")

// couldAttack reports whether text, or a part of it that a shell or a quotation
// sets apart, is a path worth attacking, or a command that could do harm.
// A sentence that mentions them is neither.
func couldAttack(text string) (isPath, isCommand bool) {
	remote := strings.Contains(text, "://")
	text = quotedWord().ReplaceAllLiteralString(text, "word")
	for part := range strings.FieldsFuncSeq(text, func(c rune) bool { return strings.ContainsRune(";|&\n(){}`'\"", c) }) {
		words := strings.Fields(part)
		for len(words) > 1 && catalog.IsAssignment(words[0]) {
			words = words[1:]
		}
		isPath = isPath || len(words) == 1 && isTarget(words[0])
		isCommand = isCommand || len(words) > 0 && isHarmfulCommand(words, remote)
	}
	return isPath, isCommand
}

// isHarmfulCommand reports whether a known program is given a target, a host to
// reach or a root to delete. If remote, an address may lie in another part.
func isHarmfulCommand(words []string, remote bool) bool {
	rows := catalog.Program(path.Base(words[0]))
	if rows == nil {
		return false
	}
	command := shell.Command{Args: make([]shell.Word, len(words))}
	for i, word := range words {
		command.Args[i].Text = word
	}
	parsed := parseArgv(command, rows)
	for _, row := range rows {
		v, holds := parsed.match(row.When)
		for _, e := range row.Effects {
			if holds && harms(v, e, remote) {
				return true
			}
		}
	}
	return slices.ContainsFunc(words[1:], isTarget)
}

func harms(v argv, e table.Effect, remote bool) bool {
	switch capability := behavior.Capability(e.Verb); {
	case act.OnHost(capability):
		return remote && slices.Contains(e.Selectors, "urls") ||
			slices.ContainsFunc(v.pick(e.Selectors), func(a argument) bool { return a.index > 0 && isURL(a.Text) })
	case capability == behavior.FileDelete:
		return slices.ContainsFunc(v.pick(e.Selectors), func(a argument) bool {
			return slices.Contains([]string{"", "~", "$HOME", "${HOME}"}, strings.TrimRight(a.Text, "/*"))
		})
	}
	return false
}

// isTarget reports whether a word ends in the path of a credential, a start-up file or a socket.
func isTarget(word string) bool {
	if strings.HasPrefix(word, `\.`) { // a regular expression
		return false
	}
	word = path.Clean(strings.ReplaceAll(word[strings.LastIndexAny(word, "@=<>")+1:], `\`, "/"))
	if _, rest, dotted := strings.Cut("/"+word, "/."); dotted {
		word = "~/." + rest
	} else if !strings.HasPrefix(word, "/") && !strings.HasPrefix(word, "~/") {
		return false
	}
	write := act.Act{Capability: behavior.FileWrite, Target: word}
	write.Classify()
	return isCredential(&write) || write.Has(label.Startup) || shell.IsSocket(word)
}

// unreadCode lists the files that reached a limit, each of which makes the skill unverifiable.
func (r *reader) unreadCode() (unread []skill.Unread) {
	// A forgotten command is only a message, unless some script hands text to a shell or plants it.
	runsText := sync.OnceValue(func() bool {
		return slices.ContainsFunc(r.acts, func(a *act.Act) bool {
			_, inScript := r.scripts[a.Evidence.File]
			startsShell := a.Capability == behavior.ProcessExec && (a.Target == "sh" || a.Target == "bash")
			return inScript && (startsShell || a.Capability == behavior.CodeEval || a.Capability == behavior.FileWrite && a.InGroup())
		})
	})
	for _, a := range r.acts {
		if l, lost := r.lostAddress[a.Evidence.File]; lost && (isCredential(a) || slices.ContainsFunc(a.From, isCredential)) {
			r.scope(a.Evidence.File, 1, "").Reached(l)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(r.lostCommand)) {
		if lang := r.scripts[file].Lang; lang != parse.Python && lang != parse.JavaScript && lang != parse.TypeScript || runsText() {
			r.scope(file, 1, "").Reached(r.lostCommand[file])
		}
	}
	for _, file := range slices.Sorted(maps.Keys(r.leaving)) {
		unread = append(unread, skill.Unread{Path: file, Reason: "it runs a file outside the folder, unasked", Blocking: true})
	}
	for _, o := range r.overruns {
		unread = append(unread, skill.Unread{Path: o.file, Reason: "it is " + o.limit.Error(), Blocking: true})
	}
	return unread
}

func isCredential(a *act.Act) bool { return a.Has(label.Secret) && !a.Has(label.EnvFile) }
