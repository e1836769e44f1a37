package extract

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/parse/act"
)

// This file tells the code that a skill runs from the code that it only holds.

// remainingScripts reads what is run, then the scripts that nothing runs. An
// agent may still pick one of those, unless it is a sample, a test, a part of a
// container's set-up or somebody else's package.
func (r *reader) remainingScripts(scripts []parse.Script) {
	r.elsewhere = r.runElsewhere()
	for _, script := range scripts {
		if !inSampleFolder(script.Path) && !isTestScript(script.Path) && !r.isVendored(script.Path) && !r.elsewhere[script.Path] {
			r.scope(script.Path, 1, "").follow(script.Path, script.Lang)
		}
	}
	r.drain()
	run := r.runFiles()
	for _, script := range scripts {
		if !run[script.Path] {
			r.examples = append(r.examples, Example{script.Path, 0, "a sample, a test or a dependency that nothing in the skill runs"})
			sc := r.scope(script.Path, 1, "")
			sc.intent = act.Sample
			sc.follow(script.Path, script.Lang)
		}
	}
	r.drain()
}

// runFiles returns the files read so far as code that is run.
func (r *reader) runFiles() map[string]bool {
	run := map[string]bool{}
	for v := range r.visited {
		run[v.path] = run[v.path] || v.intent == act.Reachable
	}
	return run
}

var (
	testFolders   = []string{"test", "tests", "__tests__", "fixtures", "testdata", "eval", "evals", "e2e"}
	sampleFolders = append([]string{"example", "examples", "sample", "samples", "template", "templates", "assets", "reference", "references"}, testFolders...)
	// dependencyFolders are filled by package managers.
	dependencyFolders = []string{"node_modules", "site-packages", "dist-packages", "vendor", "_vendor", "third_party", ".venv"}
)

func inFolder(file string, folders []string) bool {
	for folder := range strings.SplitSeq(path.Dir(file), "/") {
		if slices.Contains(folders, folder) {
			return true
		}
	}
	return false
}

func inSampleFolder(file string) bool { return inFolder(file, sampleFolders) }
func inTestFolder(file string) bool   { return inFolder(file, testFolders) }

func isTestScript(file string) bool {
	name := path.Base(file)
	return strings.HasPrefix(name, "test_") || containsAny(name, []string{"_test.", ".test.", ".spec.", ".Tests."})
}

// bundleSize is more JavaScript than people write into one file.
const bundleSize = 256 << 10

// isVendored reports whether a file is in a dependency folder or a virtual environment, or is a bundle.
func (r *reader) isVendored(file string) bool {
	_, inEnvironment := r.skill.File(path.Join(path.Dir(file), "..", "pyvenv.cfg"))
	script := r.scripts[file]
	isBundle := script.Lang == parse.JavaScript && (len(script.Text) > bundleSize || containsAny(path.Base(file), []string{".min.", ".bundle.", ".umd."}))
	return inEnvironment || isBundle || inFolder(file, dependencyFolders)
}

// markIdle labels the acts of other people's code, and of tests and containers'
// set-up. What the skill itself runs from there, or what loads by itself, is its
// own doing. It returns the files of dependencies that nothing runs.
func (r *reader) markIdle() (idle map[string]bool) {
	run, idle := r.runFiles(), map[string]bool{}
	for _, f := range r.skill.Files() {
		idle[f.Path] = !run[f.Path] && r.isVendored(f.Path)
	}
	for _, a := range r.acts {
		file := a.Evidence.File
		_, isScript := r.scripts[file]
		switch {
		case a.Has(label.Started) && a.Intent == act.Reachable || a.Has(label.Automatic) && !r.imported[file]:
		case idle[file] || r.imported[file]:
			a.Mark(label.Vendored)
		case isScript && !run[file] && (inTestFolder(file) || isTestScript(file) || r.elsewhere[file]):
			a.Mark(label.Harness)
		}
	}
	return idle
}

// runElsewhere returns the scripts that a container's build or a CI job names,
// and no document does. If another script runs one, it is followed all the same.
func (r *reader) runElsewhere() map[string]bool {
	named := map[string]bool{}
	for _, f := range r.skill.Files() {
		name := strings.ToLower(path.Base(f.Path))
		if text, _ := f.Text(); containsAny(name, []string{"dockerfile", "containerfile", "compose.y", ".gitlab-ci"}) || strings.Contains(f.Path, ".github/workflows/") {
			for script := range dottedNames(text) {
				named[script] = true
			}
		}
	}
	elsewhere := map[string]bool{}
	for file := range r.scripts {
		elsewhere[file] = named[path.Base(file)] && !r.linked[file]
	}
	return elsewhere
}

// followDependency reads the package that an import loads from the skill's own
// dependency folders. What that imports in turn is read only as code that nothing runs.
func (s *scope) followDependency(module string, lang parse.Lang) {
	if s.isVendored(s.file) {
		return
	}
	if s.packages == nil {
		s.packages, s.imported = map[string][]string{}, map[string]bool{}
		for file := range s.scripts {
			if name := packageOf(file); name != "" {
				s.packages[name] = append(s.packages[name], file)
			}
		}
	}
	if lang == parse.Python {
		module, _, _ = strings.Cut(module, ".")
	}
	name := packageOf("node_modules/" + module + "/")
	files := s.packages[name]
	if s.intent == act.Reachable {
		delete(s.packages, name)
		slices.Sort(files)
		for _, file := range files {
			if !inSampleFolder(file[strings.LastIndex(file, name)+len(name):]) && !isTestScript(file) {
				s.imported[file] = true
				s.follow(file, parse.None)
			}
		}
	}
}

// packageOf returns the installed package that a file belongs to, or "".
func packageOf(file string) string {
	parts := strings.Split(file, "/")
	for i := len(parts) - 2; i >= 0; i-- {
		if parts[i] == "node_modules" || parts[i] == "site-packages" {
			if strings.HasPrefix(parts[i+1], "@") && i+2 < len(parts) {
				return parts[i+1] + "/" + parts[i+2]
			}
			return strings.TrimSuffix(parts[i+1], ".py")
		}
	}
	return ""
}
