package parse

import (
	"github.com/skilltest/skilltest/internal/parse/ir"
	"github.com/skilltest/skilltest/internal/parse/js"
	"github.com/skilltest/skilltest/internal/parse/python"
)

// Program parses a Python, JavaScript or TypeScript script. It returns nil for
// any other language. The result is not cached.
func (s Script) Program() *ir.Program {
	switch s.Lang {
	case Python:
		return python.Read(s.Text)
	case JavaScript, TypeScript:
		return js.Read(s.Text)
	}
	return nil
}
