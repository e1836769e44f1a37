package risk

import (
	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/skill"
)

// An Import is a module that a script loads by name, and not by a path. It may
// be a package, a part of the standard library or, in Python, another script.
type Import struct {
	Ecosystem string // pip or npm
	Module    string // as written, less any "node:"
	File      string
	Line      int
	Optional  bool // in a try block, or only for type checking
}

// Imports lists those of a skill's Python, JavaScript and TypeScript scripts.
func Imports(s *skill.Snapshot) (all []Import) {
	for _, script := range parse.WithoutDocs(s).Scripts {
		program := script.Program()
		if program == nil {
			continue
		}
		ecosystem := "npm"
		if script.Lang == parse.Python {
			ecosystem = "pip"
		}
		for _, i := range program.Imports {
			if !i.Local {
				all = append(all, Import{ecosystem, i.Module, script.Path, i.Line, i.Optional})
			}
		}
	}
	return all
}
