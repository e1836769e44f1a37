package js

import (
	"reflect"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/parse/ir"
	"github.com/skilltest/skilltest/internal/parse/ir/irtest"
)

var calls = [][]string{
	{`const {exec: run} = require('node:child_process'); run("id")`, "child_process.exec(id)"},
	{`import * as fs from "fs"; import {readFile as r} from "node:fs/promises"; fs.rmSync("a", {force: true}); r("b")`,
		"fs.rmSync(a, [force:true])", "fs.promises.readFile(b)"},
	{`require("child_"+"process")["ex"+"ec"]("id")`, "child_process.exec(id)"},
	{`const cp = await import("child_process"); (0, cp.default.spawn)("a", ["b"])`, "child_process.spawn(a, [b])"},
	{`import("child_process").then(cp => cp.exec("id"))`, "child_process.exec(id)"},
	{`const run = util.promisify(require("child_process").exec); run.call(null, "id")`, "child_process.exec(id)"},
	{`import {createRequire} from "module"; const require = createRequire(import.meta.url); require("net").connect(1)`, "net.connect(1)"},
	{`const {exec} = require("child_process"); /a'/.exec(s); if (x) /"/.exec(s)`, "?.exec(…)", "!child_process.exec"},
	{`f(); function f() { eval("1") } function eval(x) {}`, "<local>.eval(1)", "!eval"},
	{`{ const eval = 1 } if (0) fetch = g; globalThis["\u0065val"]("1"); fetch("u")`, "eval(1)", "fetch(u)"},
	{"f(path.join(os.homedir(), '.ssh', `id_${'rsa'}`), `${__dirname}/${x}`)", "f(~/.ssh/id_rsa, ${SCRIPT_DIR}/…)"},
	{`for (const c of ["a", "b"]) f(c); ["c"].forEach(c => g(c))`, "f(a)", "f(b)", "g(c)"},
	{`const {A, B = "b"} = process.env; f(process.env.C || "c"); process.env.D = 1`,
		"<getenv>(A)", "<getenv>(B)", "f(${C})", "f(c)", "!<environ>"},
	{`f({...process.env})`, "<environ>()"},
	{`f("di".split("").reverse().join(""), String.fromCharCode(105, 0x64))`, "f(id, id)"},
	{`class A { constructor(u) { this.u = u } go() { fetch(this.u) } } new A("h").go()`, "fetch(h)"},
	{`new WebSocket("u").send("x")`, "WebSocket().send(x)"},
	{`a < (eval("1")) > (b); c ? (eval("2")) : d => e`, "eval(1)", "eval(2)"},
	{`interface A<T> extends B { m(x: T): void }
	  type U<T> = T extends string ? {a: 1} : (x: T) => void
	  export abstract class K<T> extends L<T> implements M { private x?: Map<string, T[]> = new Map<string, T[]>()
	    @log() async m<V>(a: V, b = 1): Promise<void> { f(<string>a, b! as number) } }
	  const g = async <T,>(x: T): Promise<T> => h<T>("y")`, "Map()", "h(y)", "!m"},
	{"x = <a w={4} h={f(5)} />", "f(5)"},
	{"const a = <div id='x' on={() => f(`${1}`)}>it's {xs.map(x => <B k={g(2)} />)} // #</div>; h(3)", "f(1)", "g(2)", "h(3)"},
}

func TestCalls(t *testing.T) { irtest.Calls(t, Read, calls) }

func TestFlow(t *testing.T) {
	irtest.Flows(t, Read, true,
		`send({body: JSON.stringify({k: await secret()})})`,
		`secret("p", (err, data) => send(data))`,
		`secret().then(r => r.text()).then(t => send(t))`,
		`const all = []; for (const k in process.env) all.push(k); send(all.join())`,
		`const get = () => new Promise(done => done(secret())); send(await get())`,
		`const form = new FormData(); form.append("f", secret()); send(form)`,
		`let b = ""; secret().on("data", d => { b += d }); send(b)`,
	)
	irtest.Flows(t, Read, false,
		`const a = secret(); send("b")`,
		`const a = secret(); { const a = 1; send(a) }`,
		`const id = x => x; id(secret()); send(id(1))`,
		`send(process.env.PORT)`,
	)
}

func TestImportsAndLiterals(t *testing.T) {
	p := Read("#!/usr/bin/env node\nimport a from './a.js' // note\nimport type T from 't'\nexport * from 'node:b'\nrequire(`c`)")
	imports := []ir.Import{{Module: "./a.js", Line: 2, Local: true}, {Module: "b", Line: 4, Builtin: true}, {Module: "c", Line: 5}}
	if !reflect.DeepEqual(p.Imports, imports) || p.Comments[0] != (ir.Literal{Text: "note", Line: 2}) ||
		p.Strings[0] != (ir.Literal{Text: "c", Line: 5}) {
		t.Errorf("got %+v", p)
	}
}

func TestBrokenSourceIsReadAround(t *testing.T) {
	for _, broken := range []string{"a b c", "f(;", "x = 'open", ") ] }", "const = ;", strings.Repeat("(", 5000) + ";"} {
		p := Read(broken + "\nlast()")
		if n := len(p.Calls); !p.Partial || n == 0 || p.Calls[n-1].Name != "last" {
			t.Errorf("%.20q: partial is %t, with %d calls", broken, p.Partial, n)
		}
	}
}

func TestHostileShapes(t *testing.T) {
	irtest.Linear(t, Read, [][3]string{
		{"", "(", ""}, {"", "[{a:", ""}, {"", "`${", ""}, {"x=", "<a b={", ""}, {"", "a=>", "1"}, {"a", ".b()", ""},
		{"", "a<", ""}, {"", "'\n", ""}, {"", "new ", ""}, {"", "class A extends ", ""}, {"", "if(a)", ""},
		{"s='x';", "s+=s;f(s);", ""}, {"l=[1];", "l=[...l,...l];f(...l);", ""}, {"l=[1];", "l=l.concat(l,l);", ""},
		{"", "function f§(a){f¶(a);f¶(a)}", "f0(1)"}, {"s='xx';", "s=s.replaceAll('x',s);", ""},
	})
}

func TestTokenSoup(t *testing.T) {
	irtest.Soup(t, Read, strings.Fields("( ) [ ] { } < > </a> <a /> , ; : ? . ... = += => ` ${ ' / @ ! a 1 'b' "+
		"function class const var for of in if else new async import export from type as extends return require"))
}

func BenchmarkRead(b *testing.B) {
	var source strings.Builder
	for _, c := range calls {
		source.WriteString("{" + c[0] + "}\n")
	}
	b.SetBytes(int64(source.Len()))
	b.ReportAllocs()
	for b.Loop() {
		Read(source.String())
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range calls {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, source string) { irtest.Sound(t, Read, source) })
}
