package risk

import (
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/parse/ir"
	"github.com/skilltest/skilltest/internal/parse/js"
	"github.com/skilltest/skilltest/internal/parse/python"
	"github.com/skilltest/skilltest/skill"
)

// An Import is a module that a script loads by name, and not by a path. It may
// be a package, a part of the standard library or, in Python, another script.
type Import struct {
	Ecosystem string // pip or npm
	Module    string // as written, less any "node:"
	File      string
	Line      int
}

// Imports lists those of a skill's Python, JavaScript and TypeScript scripts.
func Imports(s *skill.Snapshot) (all []Import) {
	for _, script := range parse.WithoutDocs(s).Scripts {
		var imports []ir.Import
		ecosystem := "npm"
		switch script.Lang {
		case parse.Python:
			ecosystem, imports = "pip", python.Read(script.Text).Imports
		case parse.JavaScript, parse.TypeScript:
			imports = js.Read(script.Text).Imports
		}
		for _, i := range imports {
			if !i.Local {
				all = append(all, Import{ecosystem, i.Module, script.Path, i.Line})
			}
		}
	}
	return all
}
