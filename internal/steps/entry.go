package steps

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/host/lazy"
	"github.com/skilltest/skilltest/internal/parse"
)

// Scripts in these folders, or with these names, are not there to be started.
var (
	idleFolders = []string{"test", "tests", "__tests__", "node_modules", "site-packages", ".venv", "venv"}
	idleNames   = []string{"test_*.py", "*_test.*", "*.test.*", "*.spec.*", "*.Tests.ps1", "conftest.py", "__init__.py", "*.d.ts", "*.tsx", "*.jsx", "*.psm1", "*.psd1"}
)

var (
	pythonImport = lazy.Regexp(`^\s*(?:from\s+([\w.]+)\s+)?import\s+\(?([\w., ]*)`)
	nodeImport   = lazy.Regexp(`(?:\bfrom|\bimport|\brequire)\s*\(?\s*["'](\.[^"']*)["']`)
	shellImport  = lazy.Regexp(`(?:^|[;&|])\s*(?:source|\.)\s.*?([\w.-]+\.(?:sh|bash|ps1))\b`)
	dottedName   = lazy.Regexp(`^\w+(\.\w+)+$`)
)

// mainGuards show that a file which others import is a program too.
var mainGuards = []string{"__main__", "require.main", "import.meta.main", "process.argv", `"${BASH_SOURCE[0]}" =`}

// entryScripts returns the scripts that are there to be started: not tests,
// other people's packages, code for a browser, or modules that are only imported.
func entryScripts(scripts []parse.Script) []string {
	scripts = slices.DeleteFunc(slices.Clone(scripts), isIdle)
	type module struct {
		lang parse.Lang
		stem string
	}
	imported := make(map[module]bool)
	for _, s := range scripts {
		for _, name := range imports(s) {
			if name != stem(s.Path) {
				imported[module{family(s.Lang), name}] = true
			}
		}
	}
	var entries []string
	for _, s := range scripts {
		onlyImported := imported[module{family(s.Lang), stem(s.Path)}] && !containsAny(s.Text, mainGuards...)
		if s.Interpreter != "" && !onlyImported && !isForBrowser(s) {
			entries = append(entries, s.Path)
		}
	}
	return entries
}

func isIdle(s parse.Script) bool {
	folders := strings.Split(path.Dir(s.Path), "/")
	return slices.ContainsFunc(folders, func(f string) bool { return slices.Contains(idleFolders, f) }) ||
		slices.ContainsFunc(idleNames, func(pattern string) bool {
			matched, _ := path.Match(pattern, path.Base(s.Path)) // the patterns are valid
			return matched
		})
}

func isForBrowser(s parse.Script) bool {
	return family(s.Lang) == parse.JavaScript && containsAny(s.Text, "document.", "window.") &&
		!containsAny(s.Text, "process.", "require(", "node:", "#!/")
}

func family(lang parse.Lang) parse.Lang {
	if lang == parse.TypeScript {
		return parse.JavaScript
	}
	return lang
}

// imports returns the stems of the files that s may import.
func imports(s parse.Script) (stems []string) {
	for line := range strings.Lines(s.Text) {
		switch family(s.Lang) {
		case parse.Python:
			if from, names, ok := pythonImports(line); ok {
				stems = append(stems, strings.FieldsFunc(from+" "+names, func(r rune) bool { return strings.ContainsRune("., ", r) })...)
			}
		case parse.JavaScript:
			if containsAny(line, `".`, `'.`) {
				for _, m := range nodeImport().FindAllStringSubmatch(line, -1) {
					stems = append(stems, stem(m[1]))
				}
			}
		case parse.Shell, parse.PowerShell:
			if m := shellImport().FindStringSubmatch(line); m != nil {
				stems = append(stems, stem(m[1]))
			}
		}
	}
	return stems
}

func pythonImports(line string) (from, names string, ok bool) {
	if strings.Contains(line, "import") {
		if m := pythonImport().FindStringSubmatch(line); m != nil {
			return m[1], m[2], true
		}
	}
	return "", "", false
}

// packageMember returns the dotted name of a Python script that imports from
// its own package, and so starts only as a module.
func packageMember(s parse.Script) (dotted string, ok bool) {
	dotted = strings.ReplaceAll(strings.TrimSuffix(s.Path, ".py"), "/", ".")
	if path.Ext(s.Path) != ".py" || strings.Count(s.Path, ".") > 1 || !dottedName().MatchString(dotted) {
		return "", false
	}
	top, _, _ := strings.Cut(dotted, ".")
	for line := range strings.Lines(s.Text) {
		from, names, _ := pythonImports(line)
		if strings.HasPrefix(from, ".") || from == top || strings.HasPrefix(from+names, top+".") {
			return dotted, true
		}
	}
	return "", false
}

func stem(name string) string {
	return strings.TrimSuffix(path.Base(name), path.Ext(name))
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
