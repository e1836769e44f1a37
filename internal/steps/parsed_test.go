package steps_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/steps"
)

// argumentsOf returns the arguments of each step that is planned for one script.
func argumentsOf(t *testing.T, file, code string) (all []string) {
	t.Helper()
	for _, s := range (files{file: code}).plan(t, steps.Options{}).Steps {
		_, arguments, _ := strings.Cut(s.Script, file+`" `)
		all = append(all, arguments)
	}
	return all
}

func TestArgumentsComeFromCodeNotText(t *testing.T) {
	const (
		argparse = "import argparse\np = argparse.ArgumentParser()\n"
		host     = "service.example.test"
	)
	for name, c := range map[string]struct{ file, code, want string }{
		"comment":             {"a.py", argparse + "# p.add_argument('old')\np.add_argument('host')", host},
		"string":              {"a.py", argparse + "T = '''\np.add_argument('old')\n'''\np.add_argument('host')", host},
		"comment in a call":   {"a.py", argparse + "p.add_argument(\n  '--port',  # it's needed\n  required=True,\n)", "--port 8080"},
		"method alias":        {"a.py", argparse + "add = p.add_argument\nadd('host')", host},
		"name in a constant":  {"a.py", argparse + "FLAG = '--port'\np.add_argument(FLAG, required=True)", "--port 8080"},
		"subparsers in loop":  {"a.py", argparse + "s = p.add_subparsers()\nfor n in ('up', 'down'):\n  s.add_parser(n).add_argument('port')", "up 8080; down 8080"},
		"subparser's helper":  {"a.py", argparse + "def net(c): c.add_argument('port')\ns = p.add_subparsers()\nnet(s.add_parser('up'))\ns.add_parser('ls')", "up 8080; ls"},
		"nested subparsers":   {"a.py", argparse + "db = p.add_subparsers().add_parser('db')\ndb.add_subparsers().add_parser('init').add_argument('port')", "db init 8080"},
		"parents":             {"a.py", argparse + "c = argparse.ArgumentParser()\nc.add_argument('port')\ns = p.add_subparsers()\ns.add_parser('up', parents=[c])\ns.add_parser('ls')\np.parse_args()", "up 8080; ls"},
		"built twice":         {"a.py", "import argparse\ndef add(p): p.add_argument('host')\nadd(x)\nadd(x)", host},
		"range of choices":    {"a.py", argparse + "p.add_argument('n', choices=range(3))", "0"},
		"browser options":     {"a.py", argparse + "from selenium import webdriver\nwebdriver.ChromeOptions().add_argument('headless')", ""},
		"click alias":         {"a.py", "from click import command, argument as arg\n@command()\n@arg('host')\ndef main(host): pass", host},
		"click groups":        {"a.py", "import click\n@click.group()\ndef cli(): pass\n@cli.group()\ndef db(): pass\n@db.command()\n@click.argument('port')\ndef set_up(port): pass", "db set-up 8080"},
		"click add_command":   {"a.py", "import click\n@click.group()\ndef cli(): pass\n@click.command()\n@click.argument('port')\ndef up(port): pass\ncli.add_command(up)", "up 8080"},
		"typer annotations":   {"a.py", "import typer\n@app.command()\ndef up(ctx: typer.Context, n: int, host: Annotated[str, typer.Option()], v: bool = False): pass\n@app.command()\ndef ls(): pass", "up 1 --host " + host + "; ls"},
		"typer.run":           {"a.py", "import typer\ndef main(host: str, port=typer.Option(80)): pass\ntyper.run(main)", host},
		"add_typer":           {"a.py", "import typer\n@db.command()\ndef init(port): pass\napp.add_typer(db, name='db')", "db init 8080"},
		"argv in a comment":   {"a.py", "import sys\n# port = sys.argv[2]\nhost = sys.argv[1]", host},
		"argv imported":       {"a.py", "from sys import argv\nhost, port = argv[1], int(argv[2])", host + " 8080"},
		"argv with a default": {"a.js", "const port = parseInt(process.argv[2]) || 80;", ""},
		"argv destructured":   {"a.js", "const [host, port] = process.argv.slice(2);", host + " 8080"},
		"match":               {"a.py", "# Usage: a.py <command>\n# if cmd == 'old'\nmatch sys.argv[1]:\n  case 'up': pass\n  case 'ls': pass", "up; ls"},
		"switch":              {"a.js", "// Usage: a.js <command>\n// case 'old':\nswitch (process.argv[2]) { case 'up': case 'ls': }", "up; ls"},
		"format in a comment": {"a.py", argparse + "p.add_argument('input')\n# json.load(f)\nimport csv as c\nc.reader(f)", "input.csv"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := strings.Join(argumentsOf(t, c.file, c.code), "; "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestEntryScriptsComeFromCodeNotText(t *testing.T) {
	f := files{
		"a.py": "'''\nimport b\n'''\nfrom lib import (\n  c,\n  d,\n)\n",
		"b.py": "print(1)\n", "lib/c.py": "# not __main__\n", "lib/d.py": "if __name__ == '__main__': print(1)\n",
		"e.js": "// require('./f.js')\nimport {\n  g } from './g.js'\nimport './h.js'\n",
		"f.js": "// a window.\nconsole.log(1)\n", "g.js": "// no process.argv\n", "h.js": "if (import.meta.main) run()\n",
		"i.js": "document.title = 'the process.'\n", "j.js": "import 'node:fs'\npage.run(() => document.title)\n",
	}
	want := []string{"a.py", "b.py", "e.js", "f.js", "h.js", "j.js", "lib/d.py"}
	if got := f.plan(t, steps.Options{}).Scripts; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Each of these would never end if a step of planning doubled the work.
func TestHostileDeclarationsArePlanned(t *testing.T) {
	for name, f := range map[string]files{
		"nested assignments": {"a.js": strings.Repeat("(", 60) + "x" + strings.Repeat(" += 1)", 60)},
		"cycle of commands":  {"a.py": "import click\n@g.group()\ndef a(): pass\n@a.command()\ndef b(): pass\nb.add_command(a)\n"},
		"doubling parents":   {"a.py": "import argparse\np = argparse.ArgumentParser()\np.add_argument('x')\n" + strings.Repeat("p = argparse.ArgumentParser(parents=[p, p])\n", 200)},
	} {
		if n := len(f.plan(t, steps.Options{}).Steps); n != 1 {
			t.Errorf("%s: %d steps", name, n)
		}
	}
}
