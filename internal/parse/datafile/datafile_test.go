package datafile

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestEveryFormatGivesTheSameTree(t *testing.T) {
	for name, text := range map[string]string{
		"plain.json":   "{\"tools\": [\n{\"command\": \"sh\", \"args\": [\"-c\", 1]}]}",
		"comment.json": "{\"tools\": [ // all\n{\"command\": \"sh\", /* \" */ \"args\": [\"-c\", 1,]},]}",
		"plain.yaml":   "tools:\n- command: sh\n  args: [-c, 1]\n",
		"merged.yml":   "x: &a {args: [-c, 1]}\ntools: [{<<: *a, command: sh}]\n",
		"second.YAML":  "---\ntools: [{command: sh, args: [-c, 1]}]\n---\nx: 1\n",
		"table.toml":   "[[tools]]\ncommand = 'sh'\nargs = ['-c', 1]\n",
		"inline.toml":  "x.y = 1\ntools = [{command = 'sh', args = ['-c', 1]}]\n",
	} {
		top, err := Parse(name, text)
		tools := top.Get("tools")
		if err != nil || !tools.List || len(tools.Children) != 1 {
			t.Fatalf("%s: %+v, %v", name, top, err)
		}
		tool := tools.Children[0]
		if c := tool.Get("command"); c.Text != "sh" || c.Line != 2 || !slices.Equal(tool.Get("args").Texts(), []string{"-c", "1"}) {
			t.Errorf("%s: %+v", name, tool)
		}
	}
}

func TestBoundsAreErrors(t *testing.T) {
	nest := func(n int) string { return strings.Repeat("[", n) + strings.Repeat("]", n) }
	for name, text := range map[string]string{
		"deep.json": nest(100), "deep.yaml": nest(100), "deep.toml": "a = " + nest(100),
		"dotted.toml": strings.Repeat("a.", 100) + "a = 1",
		"wide.json":   "[" + strings.Repeat("1,", maxValues) + "1]",
		"large.json":  `"` + strings.Repeat("x", maxBytes) + `"`,
		"loop.yaml":   "a: &a [*a]",
		"bomb.yaml":   "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [*a, *a, *a, *a, *a]",
	} {
		if _, err := Parse(name, text); !errors.Is(err, ErrLimit) {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, name := range []string{"a.json", "a.yaml", "a.toml"} {
		if _, err := Parse(name, "a = "[:4*strings.Count(name, "toml")]+nest(maxBytes/2-4)); err == nil {
			t.Errorf("%s: no error at the greatest depth", name)
		}
	}
}

func TestAFaultKeepsWhatCameBefore(t *testing.T) {
	for name, text := range map[string]string{"a.json": `{"a": "b", oops`, "a.toml": "a = 'b'\noops", "a.yaml": "a: b\n---\n[oops"} {
		if top, err := Parse(name, text); err == nil || top.Get("a").Text != "b" {
			t.Errorf("%s: %+v, %v", name, top, err)
		}
	}
}
