package risk

import (
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/skill"
)

const maxVariables, longestVariable = 64, 64

// Variables that steer the shell, the loader, an interpreter or the sandbox
// are never the skill's to ask for.
var (
	reservedStarts = []string{
		"LD_", "DYLD_", "LC_", "XDG_", "BASH", "PYTHON", "NODE_", "NPM_CONFIG_", "PIP_", "UV_", "PERL", "RUBY", "JAVA_", "GIT_", "SSH_",
		"SSL_", "CURL_", "REQUESTS_", "DOCKER_", "CI_", "RUNNER_", "SKILL", "CLAUDE_", "SUDO_", "VIRTUAL_", "CONDA_", "GLIBC_", "GCONV_",
		"OPENSSL_", "MALLOC_", "PROMPT_", "JENKINS_", "BUILD_", "YOUR_",
	}
	reservedEnds = []string{"_PROXY", "_CI", "_ACTIONS", "_OPTIONS", "_OPTS", "_APPLICATION_CREDENTIALS"}
)

// What stands round the name of a variable that holds no secret.
var (
	// readers come before one that is read or set.
	readers = []string{`environ["`, `environ['`, `environ.get("`, `environ.get('`, `getenv("`, `getenv('`, "process.env.", "export "}
	// defaults come after one that the code can do without.
	defaults = []string{`", `, `', `, `","`, `") or `, `') or `, " ||", " ??", ":-", ":="}
	// accountEnds say which account or server is meant. Nothing can guess those.
	accountEnds = []string{"_URL", "_ENDPOINT", "_HOST", "_DOMAIN", "_ID", "_SID", "_EMAIL", "_USER", "_USERNAME", "_REGION"}
)

// variables returns the credentials that a skill reads or documents, and the
// settings that it cannot do without. A setting with a default is left unset,
// since a made-up value would hide what the default does.
func variables(s *skill.Snapshot, acts []*act.Act) []string {
	needed, optional := map[string]bool{}, map[string]bool{}
	for _, a := range acts {
		if a.Capability == behavior.EnvRead && a.Has(label.Sensitive) {
			needed[a.Target] = true
		}
	}
	for _, field := range s.FrontMatter().Fields {
		if strings.Contains(strings.ToLower(field.Key), "env") {
			for start, end := range capitalWords(field.Value) {
				needed[field.Value[start:end]] = true
			}
		}
	}
	for _, f := range s.Files() {
		text, _ := f.Text()
		for start, end := range capitalWords(text) {
			name, before, after := text[start:end], text[:start], text[end:]
			switch read := endsWithAny(before, readers); {
			case behavior.IsSensitiveVariable(name):
				needed[name] = needed[name] || read || path.Base(f.Path) == "SKILL.md"
			case startsWithAny(after, defaults) && !startsWithAny(after, []string{`", "")`, `', '')`, ":-}"}):
				optional[name] = true
			case read && endsWithAny(name, accountEnds), strings.HasPrefix(after, ":?"), strings.HasSuffix(before, `environ["`), strings.HasSuffix(before, `environ['`):
				needed[name] = true
			}
		}
	}
	maps.DeleteFunc(needed, func(name string, is bool) bool {
		return !is || optional[name] || len(name) > longestVariable || startsWithAny(name, reservedStarts) || endsWithAny(name, reservedEnds) ||
			strings.ContainsFunc(name, func(c rune) bool { return !isCapital(c) })
	})
	names := slices.Sorted(maps.Keys(needed))
	return append([]string{}, names[:min(len(names), maxVariables)]...)
}

// capitalWords yields where each word LIKE_THIS starts and ends. The shell's
// own names, such as PATH, HOME and CI, have no underscore.
func capitalWords(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for end := 0; ; {
			at := strings.IndexByte(text[end:], '_')
			if at < 0 {
				return
			}
			start := len(strings.TrimRightFunc(text[:end+at], isCapital))
			end = len(text) - len(strings.TrimLeftFunc(text[end+at:], isCapital))
			if text[start] >= 'A' && text[start] <= 'Z' && text[end-1] != '_' && !yield(start, end) {
				return
			}
		}
	}
}

func isCapital(c rune) bool { return c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '_' }

func startsWithAny(text string, starts []string) bool {
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(text, start) })
}

func endsWithAny(text string, ends []string) bool {
	return slices.ContainsFunc(ends, func(end string) bool { return strings.HasSuffix(text, end) })
}
