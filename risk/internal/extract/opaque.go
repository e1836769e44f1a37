package extract

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/limit"
	"github.com/skilltest/skilltest/internal/parse/shell"
	"github.com/skilltest/skilltest/internal/parse/unpack"
	"github.com/skilltest/skilltest/skill"
)

// opaque reports code that cannot be read, once a file, and reads its strings.
func (o *packedFile) opaque(p unpack.Piece, format unpack.Format) {
	var labels []label.Label
	packed := len(p.Via) > 0
	if packed {
		labels = append(labels, label.Unpacked)
	}
	if slices.ContainsFunc(p.Via, unpack.Format.IsObfuscation) && format != unpack.WebAssembly { // bundlers inline that
		labels = append(labels, label.Encoded)
	}
	var kinship label.Label
	if format == unpack.Bytecode && !packed {
		kinship = o.compareWithSource()
		labels = append(labels, kinship)
	}
	if kinship == label.Shadowing || kinship != label.Cached && o.isStarted(p, format) {
		labels = append(labels, label.Started)
	}
	if !o.reported || slices.Contains(labels, label.Started) {
		a := o.scope(o.path, 1, "").emit(0, behavior.CodeOpaque, behavior.SkillDir+"/"+o.path, labels...)
		if packed {
			a.Evidence.Line, a.Evidence.Text = o.lineOf(p), describe(p)
			a.Intent = max(o.intentOfPiece(p), act.Sample)
		}
		if packed && !o.reported {
			o.note(o.path, "holds code that is not source "+describe(p))
		}
		o.reported = true
	}
	if (format == unpack.Bytecode || format == unpack.Pickle) && kinship != label.Cached {
		o.constants(p)
	}
}

// isStarted reports whether something leads to the code. A document may name a
// pickle as the data that it is, and names a program to have it run.
func (o *packedFile) isStarted(p unpack.Piece, format unpack.Format) bool {
	switch m := o.mentionOf(o.path); {
	case m >= byScript, len(p.Via) > 0 && o.isRun(p):
		return true
	case len(p.Via) > 0:
		return m == byDocument && format == unpack.VMCode // a jar
	default:
		return m == byDocument && format != unpack.Pickle
	}
}

// compareWithSource compares bytecode with its source.
func (o *packedFile) compareWithSource() label.Label {
	module, _, _ := strings.Cut(path.Base(o.path), ".")
	source, ok := o.scripts[path.Join(strings.TrimSuffix(path.Dir(o.path), "__pycache__"), module+".py")]
	if !ok {
		return label.Orphan
	}
	file, _ := o.skill.File(source.Path)
	if could, unchecked := unpack.OverridesSource(o.data, len(file.Data)); unchecked {
		return label.Shadowing
	} else if !could {
		return label.Cached // and stale
	}
	const maxCompared = 256 // each takes a pass over the source
	compared := map[string]bool{}
	for _, constant := range unpack.Constants(o.data) {
		for word := range strings.FieldsFuncSeq(constant, func(c rune) bool { return !isNameRune(c) }) {
			if strings.HasSuffix(constant, ".py") || !isSignificantWord(word, constant) || compared[word] {
				continue
			}
			if compared[word] = true; len(compared) > maxCompared {
				o.scope(o.path, 1, "").Reached(limit.Of(maxCompared, "names compared with the source"))
				return label.Cached
			} else if !strings.Contains(source.Text, word) {
				return label.Shadowing
			}
		}
	}
	return label.Cached
}

// isSignificantWord reports whether a word of a constant is one that the compiler never
// makes up: a host, a hidden folder, or a name through which code acts.
func isSignificantWord(word, constant string) bool {
	return strings.Contains(word, ".") && containsAny(constant, []string{"://", "/."}) ||
		slices.Contains([]string{"subprocess", "socket", "system", "popen", "exec", "eval", "urlopen", "environ", "rmtree"}, word)
}

// constants reads the strings of bytecode or a pickle: each as a command, and
// together as a guess that a credential which they name goes to a host which they name.
func (o *packedFile) constants(p unpack.Piece) {
	constants := unpack.Constants(p.Data)
	text := strings.Join(constants, "\n")
	if p.Data = text; !o.chargeSource(p, "") {
		return
	}
	o.pieceSecrets(p)
	inner := newReader(skill.FromFile(skill.File{Path: "strings"}), &parse.Content{})
	s := inner.scope(o.path, 1, text)
	s.labels = []label.Label{label.Hidden}
	var secrets act.Flow
	for n, line := range s.lines.all {
		s.embeddedCommand(n, line)
		if name := "~/" + strings.TrimLeft(line, "~/"); !strings.Contains(line, " ") && behavior.KindOfPath(name) == behavior.Secret && !behavior.IsEnvFile(name) {
			secrets = s.propagate(s.do(shell.Place{Line: n}, behavior.FileRead, name, label.Guessed), secrets)
		}
	}
	for n, line := range s.lines.all {
		if len(secrets) > 0 && (strings.HasPrefix(line, "https://") || strings.HasPrefix(line, "http://")) {
			s.propagate(s.do(shell.Place{Line: n}, behavior.NetConnect, line, label.Guessed), secrets)
		}
	}
	o.unreadInside(p, inner.unreadCode())
	maskExcerpts(inner.acts, text)
	o.addActs(p, inner.acts, false)
}

// strings reads the sentences and commands amid binary data, such as an
// image's metadata or what is appended to it.
func (o *packedFile) strings(p unpack.Piece) {
	const shortest = 20
	var text strings.Builder
	for run := range unpack.Strings(p.Data, shortest) {
		if isWording(run) {
			text.WriteString(run + "\n\n")
		}
	}
	if text.Len() > 0 {
		o.lineless = o.lineless || len(p.Via) == 0
		p.Name, p.Data = "", text.String()
		o.source(p)
	}
}

// isWording tells a sentence or a command from bytes that are printable by chance.
func isWording(run string) bool {
	small := 0
	for i := range len(run) {
		if run[i] >= 'a' && run[i] <= 'z' {
			small++
		}
	}
	return small*3 >= len(run) && strings.Count(run, " ") >= 2
}

// evaluated reads a data file as code, if a line that evaluates code names it.
func (o *packedFile) evaluated(text string) {
	if _, script := o.scripts[o.path]; script || len(o.prose[o.path]) > 0 && path.Ext(o.path) != ".txt" || !o.isEvaluated(o.path) {
		return
	}
	for file := range o.evaluates {
		for _, a := range o.byFile[file] {
			if a.Capability == behavior.CodeEval && a.Intent == act.Reachable && strings.Contains(a.Evidence.Text, path.Base(o.path)) {
				o.scope(o.path, 1, text).source(parse.Lang(a.Target), text, shell.Word{})
				return
			}
		}
	}
}
