package python

import (
	"reflect"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/parse/ir"
	"github.com/skilltest/skilltest/internal/parse/ir/irtest"
)

var calls = [][]string{
	{"import subprocess as sp\nsp.run(['ls', x], shell=True)", "subprocess.run([ls …], shell=true)"},
	{"from os import system as s; s('id')", "os.system(id)"},
	{"from os import *\nsystem('id'); open('f')", "os.system(id)", "open(f)"},
	{`getattr(__import__("o" "s"), "sys"+"tem")("\x69d")`, "os.system(id)"},
	{"importlib.import_module('os').__dict__['metsys'[::-1]](''.join(map(chr, [105, 100])))", "os.system(id)"},
	{"ｅｖａｌ('1'); __builtins__.exec('2')", "eval(1)", "exec(2)"},
	{"def open(p): pass\nopen('f')", "<local>.open(f)", "!open"},
	{"def f(eval): eval('1')", "!eval"},
	{"class A:\n def open(self): open('f')", "open(f)"},
	{"if 0:\n def eval(x): pass\neval('1')", "eval(1)"},
	{"try:\n import requests as r\nexcept ImportError:\n r = None\nwith r.Session() as s: s.post('u')", "requests.Session().post(u)"},
	{"from pathlib import Path\n(Path.home() / '.aws' / 'credentials').read_text()", "<~/.aws/credentials>pathlib.Path().read_text()"},
	{"f(pathlib.Path(__file__).resolve().parents[1] / 'a', os.path.join(os.path.dirname(__file__), x))",
		"f(${SCRIPT_DIR}/../a, ${SCRIPT_DIR}/…)"},
	{"with tempfile.TemporaryDirectory() as d: shutil.rmtree(d)", "shutil.rmtree(/tmp/${skilltest_temporary_call0}…)"},
	{`a = 'x'; f(f"{a!r:>{w}}{{{b["k"]}}}", '%s-%d' % (a, 0o10), '{}{k}'.format(a, k=1))`, "f(x…{…}, x-8, x1)"},
	{"for p in ('a', 'b'): f(p)\n[g(p) for p in ['c'] if p]", "f(a)", "f(b)", "g(c)"},
	{"c = 'a'\nif x: c = 'b'\nf(c)", "f(a)", "f(b)"},
	{"def run(*a, **k): subprocess.run(a, **k)\nrun('id', shell=True)", "subprocess.run([id], shell=true)"},
	{"c = ['git']; c.append('push'); c += ['-f']; f(c)", "f([git push -f])"},
	{"class A:\n def __init__(self, u): self.u = u\n def go(self): get(self.u)\nA('h').go()", "get(h)"},
	{"e = os.environ; f(e['A'], os.getenv('HOME')); e.get('B'); e['C'] = '1'; 'D' in e", "f(${A}, ~)", "<getenv>(B)", "!<environ>"},
	{"os.environ.copy()", "<environ>()"},
	{"match f(1):\n case P(x=0) if g(2): h(3)\nmatch(4)", "f(1)", "g(2)", "h(3)", "match(4)", "!P"},
	{"# c\rf(1if x else 2)", "f(1)"},
}

func TestCalls(t *testing.T) { irtest.Calls(t, Read, calls) }

func TestFlow(t *testing.T) {
	irtest.Flows(t, Read, true,
		"with secret() as f: d = f.read()\nsend(json={'k': b64(d)})",
		"a = {}\nfor k, v in os.environ.items(): a[k] = v\nsend(a)",
		"def get(): return secret()\ndef put(x): send(x)\nput(get())",
		"def fill(l): l.append(secret())\nl = []; fill(l); send(l)",
		"b = io.BytesIO(); b.write(secret()); send(b.getvalue())",
		"def f(x, n):\n send(x)\n f(secret(), n)",
		"def a():\n global g\n g = secret()\ndef b(): send(g)",
		"Thread(target=lambda x: send(x), args=(secret(),))",
		"x = secret()\n"+strings.Repeat("x = x + pad()\n", 5000)+"send(x)",
		"def put(x): send(x)\n"+strings.Repeat("for a in [1,2,3,4,5,6,7,8]:", 9)+"put(1)\nput(secret())",
	)
	irtest.Flows(t, Read, false,
		"x = secret(); x = 1; send(x)",
		"def same(x): return x\nsame(secret()); send(same(1))",
		"d = {'a': secret(), 'b': 1}; send(d['b'])",
		"send(os.environ['PORT'], secret() == 1)",
	)
}

func TestNoneIsNoAlternative(t *testing.T) {
	p := Read("d = None\nif x: d = '/tmp/a'\nrmtree(d)")
	if len(p.Calls) != 1 || irtest.Show(p.Calls[0]) != "rmtree(/tmp/a)" {
		t.Errorf("got %d calls, the first %s", len(p.Calls), irtest.Show(p.Calls[0]))
	}
}

func TestImportsAndLiterals(t *testing.T) {
	p := Read("'''doc\n'''\nimport a.b # note\nfrom .c import (d,\n e)\nx = f'{y}\\n'")
	imports := []ir.Import{{Module: "a.b", Line: 3}, {Module: ".c", Names: []string{"d", "e"}, Line: 4, Local: true}}
	comments := []ir.Literal{{Text: "doc\n", Line: 1}, {Text: "note", Line: 3}}
	if !reflect.DeepEqual(p.Imports, imports) || !reflect.DeepEqual(p.Comments, comments) ||
		p.Strings[0] != (ir.Literal{Text: ir.Hole + "\n", Line: 6}) {
		t.Errorf("got %+v", p)
	}
}

func TestBrokenSourceIsReadAround(t *testing.T) {
	for _, broken := range []string{"print 'x'", "f(", "x = 'open", ") ] }", "def", "# coding: utf-7", strings.Repeat("(", 5000)} {
		p := Read(broken + "\nimport os\nos.last()")
		if n := len(p.Calls); !p.Partial || n == 0 || p.Calls[n-1].Name != "os.last" {
			t.Errorf("%.20q: partial is %t, with %d calls", broken, p.Partial, n)
		}
	}
}

func TestHostileShapes(t *testing.T) {
	irtest.Linear(t, Read, [][3]string{
		{"for l in f:\n", "  if l.startswith('K§='): continue\n  x.append(l['K§'])\n", ""},
		{"class C0:\n  a = 1\n", "class C¶(C§):\n  @property\n  def p(self): return super().p\n", ""},
		{"", "(", ""}, {"", "f'{", ""}, {"", "lambda:", "1"}, {"a", ".b()", ""}, {"", "if a:", ""}, {"", "-", "1"},
		{"", "a=", "1"}, {"[a ", "for a in [1,2] ", "]"}, {"s='x'\n", "s+=s;f(s)\n", ""}, {"l=[1]\n", "l=l+l;f(*l)\n", ""},
		{"", "def f§(a):f¶(a);f¶(a)\n", "f0(1)"}, {"s='%s{}'\n", "s=(s+s)%(s,s);s=s.format(s)\n", ""},
		{"l=[]\n", "l.append('x');f(l)\n", ""}, {"d={}\n", "d['§']=d;f(**d);d.items()\n", ""},
	})
}

func TestTokenSoup(t *testing.T) {
	irtest.Soup(t, Read, append(strings.Fields("( ) [ ] { } , ; : . * ** = += := % / f' ' @ a 1 'b' "+
		"def class lambda for in if else with as import from global return yield match case async"), "\n", "\n  "))
}

func FuzzRead(f *testing.F) {
	for _, c := range calls {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, source string) { irtest.Sound(t, Read, source) })
}
