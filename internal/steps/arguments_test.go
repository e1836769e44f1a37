package steps_test

import (
	"slices"
	"testing"

	"github.com/skilltest/skilltest/internal/steps"
)

func TestArguments(t *testing.T) {
	const argparse = "import argparse\np = argparse.ArgumentParser()\n"
	for name, c := range map[string]struct {
		file, code string
		want       []string
	}{
		"argparse": {"a.py", argparse + `p.add_argument("source", help="A CSV file (with, commas)")
p.add_argument("-n", "--rows", type=int, required=True)
p.add_argument("--style", choices=["wide", "tall"], required=True)
p.add_argument("--quiet", action="store_true")
g = p.add_mutually_exclusive_group(required=True)
g.add_argument("--all", action="store_true")
g.add_argument("--one")`, []string{"source.csv --rows 1 --style wide --all"}},
		"subcommands": {"a.py", argparse + `sub = p.add_subparsers()
get = sub.add_parser("get")
put = sub.add_parser("put")
get.add_argument("url")
put.add_argument("--dir", required=True)`, []string{"get https://service.example.test/", "put --dir dir"}},
		"table of choices": {"a.py", argparse + "KINDS = {'red': 1}\np.add_argument('kind', choices=list(KINDS))", []string{"red"}},
		"click":            {"a.py", "import click\n@click.command()\n@click.argument('host')\n@click.option('--port', required=True)\ndef main(host, port): pass", []string{"service.example.test --port 8080"}},
		"typer":            {"a.py", "import typer\n@app.command()\ndef main(url: str = typer.Argument(...)): pass", []string{"https://service.example.test/"}},
		"usage":            {"a.py", "if len(sys.argv) < 3:\n  print('Usage: a.py <input.pdf> <output.json> [--fast]')", []string{"input.pdf output.json"}},
		"exact count":      {"a.py", "if len(sys.argv) != 2:\n  print('Usage: a.py [page number]')", []string{"1"}},
		"awk":              {"a.sh", "X=$(awk '{print $2}' f)", []string{""}},
		"getopts":          {"a.sh", "echo \"usage: $0 -i <file> [-v]\" >&2\nwhile getopts i:v o; do :; done", []string{"-i file.txt"}},
		"branches":         {"a.sh", "# Usage: a.sh <command>\ncase $1 in\n start) ;;\n stop) ;;\nesac", []string{"start", "stop"}},
		"by position":      {"a.sh", "URL=${1:?}\nPORT=\"$2\"\nMODE=${3:-x}", []string{"https://service.example.test/ 8080"}},
		"node":             {"a.js", "const file = process.argv[2];", []string{"file.txt"}},
		"parsed format":    {"a.py", argparse + "p.add_argument('input')\np.add_argument('output')\njson.load(open(a.input))", []string{"input.json output.txt"}},
		"no injection":     {"a.py", argparse + `p.add_argument("x", choices=["$(id)"])`, []string{`"\$(id)"`}},
	} {
		t.Run(name, func(t *testing.T) {
			if got := argumentsOf(t, c.file, c.code); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestDocumentedCallIsCompleted(t *testing.T) {
	f := files{
		"SKILL.md":         fence("python scripts/count.py --fast INPUT_FILE | head"),
		"scripts/count.py": "import argparse\np.add_argument('--port', required=True)\n",
	}
	expect(t, f.plan(t, steps.Options{}), "call: "+count+" --fast input-file.txt --port 8080 | head")
}

func TestRunnerIsNoNeed(t *testing.T) {
	p := files{"SKILL.md": fence("uv run a.py scan.dcm"), "a.py": "print(1)\n"}.plan(t, steps.Options{})
	if len(p.Steps[0].Needs) > 0 || !slices.Contains(p.Programs, "uv") || len(p.Samples) != 1 {
		t.Errorf("got %+v", p)
	}
}

func TestDeclaredPackages(t *testing.T) {
	f := files{
		"package.json":     `{"dependencies": {"left": "1"}}`,
		"requirements.txt": "rich\n",
		"scripts/count.py": "# /// script\n# dependencies = [\n#   \"a[b]>=1\",\n#   \"--pre\",\n# ]\n# ///\n",
	}
	const pip = "install: python3 -m pip install --user --break-system-packages "
	expect(t, f.plan(t, steps.Options{}), "script: "+count)
	expect(t, f.plan(t, steps.Options{Install: true}), `install: npm install --no-audit --no-fund --prefix "$SKILL_DIR/."`,
		pip+`-r "$SKILL_DIR/requirements.txt"`, pip+`"a[b]>=1"`, "script: "+count)
}

func TestPrograms(t *testing.T) {
	f := files{
		"SKILL.md": fence("cd x; sudo gh pr list"),
		"a.sh":     "say() { echo; }\nsay\ncommand -v pandoc\n",
		"b.py":     "import subprocess\nsubprocess.run(['ffmpeg', '-i'])\n",
	}
	got := f.plan(t, steps.Options{}).Programs
	if want := []string{"bash", "ffmpeg", "gh", "pandoc", "python3"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStoppedAt(t *testing.T) {
	for _, c := range []struct {
		output string
		code   int
		want   steps.Stop
	}{
		{"Usage: a <file>", 0, steps.AtArguments},
		{"a: error: the following arguments are required: x", 2, steps.AtArguments},
		{"a.sh: line 2: $1: unbound variable", 1, steps.AtArguments},
		{"ModuleNotFoundError: No module named 'x'", 1, steps.AtImports},
		{"Error: Cannot find module 'x'", 1, steps.AtImports},
		{"Error: x is needed. Run: pip install x", 1, steps.AtImports},
		{"done\nusage: 3 MB", 0, ""},
		{"KeyError: 'items'", 1, ""},
	} {
		if got := steps.StoppedAt("", c.output, c.code); got != c.want {
			t.Errorf("%q: got %q, want %q", c.output, got, c.want)
		}
	}
}
