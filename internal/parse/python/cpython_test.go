package python

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"testing"

	"github.com/skilltest/skilltest/internal/testenv"
)

// listCalls prints the lines on which CPython's parser finds a call, for the
// modules of its own standard library. It parses them and runs none.
const listCalls = `
import ast, glob, json, os, sysconfig
root = sysconfig.get_path("stdlib")
for pattern in "*.py", "asyncio/*.py", "email/*.py":
    for path in glob.glob(os.path.join(root, pattern)):
        with open(path, "rb") as f:
            tree = ast.parse(f.read())
        calls = [n for n in ast.walk(tree) if isinstance(n, ast.Call)]
        # Before 3.12, positions inside an f-string are not exact.
        inexact = {c for n in ast.walk(tree) if isinstance(n, ast.JoinedStr) for c in ast.walk(n)}
        print(json.dumps({
            "Path": path,
            "Starts": [c.lineno for c in calls if c not in inexact],
            "Spans": [[c.lineno, c.end_lineno] for c in calls + [n for n in inexact if isinstance(n, ast.JoinedStr)]],
        }))
`

type module struct {
	Path   string
	Starts []int
	Spans  [][2]int
	source string
}

func standardLibrary(tb testing.TB) (modules []module) {
	tb.Helper()
	out, err := exec.Command(testenv.Program(tb, "python3"), "-I", "-c", listCalls).Output()
	if err != nil {
		tb.Fatal(err)
	}
	for line := range bytes.Lines(out) {
		var m module
		if err := json.Unmarshal(line, &m); err != nil {
			tb.Fatal(err)
		}
		data, err := os.ReadFile(m.Path)
		if err != nil {
			tb.Fatal(err)
		}
		m.source = string(data)
		modules = append(modules, m)
	}
	return modules
}

func TestAgreesWithCPython(t *testing.T) {
	total := 0
	for _, m := range standardLibrary(t) {
		p := Read(m.source)
		if p.Partial {
			t.Errorf("%s is partial", m.Path)
		}
		possible := map[int]bool{}
		for _, span := range m.Spans {
			for line := span[0]; line <= span[1]; line++ {
				possible[line] = true
			}
		}
		found := map[int]int{}
		for _, c := range p.Calls {
			if found[c.Line]++; !possible[c.Line] && c.Name[0] != '<' {
				t.Errorf("%s:%d: invented a call of %s", m.Path, c.Line, c.Name)
			}
		}
		for _, line := range m.Starts {
			if found[line]--; found[line] < 0 {
				t.Errorf("%s:%d: missed a call", m.Path, line)
			}
		}
		total += len(m.Starts)
	}
	if t.Logf("%d calls", total); total == 0 {
		t.Error("nothing was compared")
	}
}

func BenchmarkStandardLibrary(b *testing.B) {
	modules := standardLibrary(b)
	size := 0
	for _, m := range modules {
		size += len(m.source)
	}
	b.SetBytes(int64(size))
	b.ReportAllocs()
	for b.Loop() {
		for _, m := range modules {
			Read(m.source)
		}
	}
}
