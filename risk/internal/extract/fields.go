package extract

import (
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/catalog/table"
	"github.com/skilltest/skilltest/internal/host/lazy"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/internal/parse/ir"
	"github.com/skilltest/skilltest/internal/parse/shell"
)

// One field of a .env file or of the environment is not all of it, and what only
// says where a request goes is not sent.

// plainEndings end the names of variables that hold no secret.
var plainEndings = []string{
	"PORT", "HOST", "HOSTNAME", "DOMAIN", "ENDPOINT", "REGION", "DIR", "PATH", "NAME", "MODEL", "ENV", "VERSION", "TIMEOUT", "LEVEL", "MODE",
	"BASE_URL", "API_URL", "API_BASE",
}

func isPlainVariable(name string) bool {
	return slices.ContainsFunc(plainEndings, func(end string) bool { return name == end || strings.HasSuffix(name, "_"+end) })
}

// leavesOut reports whether the field with that key holds none of what makes a source matter.
// A credential that is picked from the environment is a source of its own.
func leavesOut(key string, source *act.Act) bool {
	return source.Has(label.Whole) || source.Has(label.EnvFile) && isPlainVariable(key)
}

// pickedVariables records the credentials that a program picks from a copy of the environment.
func (s *scope) pickedVariables(p *ir.Program, flows *tracker) {
	if !flows.sorts.HasLabel(label.Whole) {
		return
	}
	var picks []*ir.Call
	for _, call := range p.Calls {
		if call.Name == ir.Pick && behavior.IsSensitiveVariable(call.Arg(0).Text) && flows.into(call.Receiver).HasLabel(label.Whole) {
			picks = append(picks, call)
		}
	}
	for _, call := range picks {
		flows.add(call, act.Flow{s.emit(call.Line, behavior.EnvRead, call.Arg(0).Text)})
	}
}

// keyPatterns match the command lines that print only the line for one key.
var keyPatterns = lazy.Regexp(`^(?:` +
	`e?grep(?: -[EFhsw]+| -m ?1)* (\^?)(?:export )?([A-Z][A-Z0-9_]+)(=?)|` +
	`sed -n s/(\^?)([A-Z][A-Z0-9_]+)(=)//p|` +
	`awk -F ?= /(\^?)([A-Z][A-Z0-9_]+)(=?)/ ?\{ ?print \$2 ?\})(?: [^-\s]\S*)?$`)

// pickedKey returns the key for which a command prints the line or its value, or "".
func pickedKey(c shell.Command) string {
	if !slices.Contains([]string{"grep", "egrep", "sed", "awk"}, c.Args[0].Text) {
		return ""
	}
	m := keyPatterns().FindStringSubmatch(spellWords(c.Args))
	if m == nil {
		return ""
	}
	anchor, key, equals := m[1]+m[4]+m[7], m[2]+m[5]+m[8], m[3]+m[6]+m[9]
	if !isPlainVariable(key) && (anchor == "" || equals == "") {
		return "" // it may match many
	}
	return key
}

func spellWords(words []shell.Word) string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = word.Text
	}
	return strings.Join(texts, " ")
}

// pickedLine returns the sources of a command's output, less those that it leaves out
// by printing only the line for one key.
func (s *scope) pickedLine(c shell.Command, out act.Flow) act.Flow {
	key := pickedKey(c)
	if key == "" {
		return out
	}
	rest := slices.DeleteFunc(slices.Clone(out), func(a *act.Act) bool { return leavesOut(key, a) })
	if out.HasLabel(label.Whole) {
		rest = rest.With(s.Getenv(c.Place, key).Flow)
	}
	return rest
}

var (
	// unknownPort matches a URL of which only the port is unknown.
	unknownPort = lazy.Regexp(`^(\w+://)?[\w.-]+:\x00(/[^\x00]*)?$`)
	// unknownBase matches one of which only the server is.
	unknownBase = lazy.Regexp(`^(\w+://)?(\x00|\$\{\w+\})(:(\x00|\d+))?/[^\x00]+$`)
)

// sentInURL returns the sources of a URL that the request gives away. Configuration,
// or an earlier reply, that only names the server is not sent to it.
func sentInURL(url string, f act.Flow) act.Flow {
	if len(f) == 0 || !unknownPort().MatchString(url) && !unknownBase().MatchString(url) {
		return f
	}
	return withoutAddresses(f)
}

func withoutAddresses(f act.Flow) act.Flow {
	return slices.DeleteFunc(slices.Clone(f), func(a *act.Act) bool { return a.Has(label.EnvFile) || a.IsRequest() })
}

// withoutAddressing returns a command whose words carry only what it may send.
func withoutAddressing(c shell.Command, name string, rows []*table.Row) shell.Command {
	if !slices.ContainsFunc(c.Args, func(w shell.Word) bool { return len(w.Flow) > 0 }) {
		return c
	}
	c.Args = slices.Clone(c.Args)
	for i, arg := range c.Args[1:] {
		if c.Args[i].Text == "--region" && rows != nil {
			c.Args[i+1].Flow = withoutAddresses(arg.Flow)
		}
	}
	if name == "curl" || name == "wget" {
		for _, url := range parseArgv(c, rows).operands {
			c.Args[url.index].Flow = sentInURL(url.Text, url.Flow)
		}
	}
	return c
}
