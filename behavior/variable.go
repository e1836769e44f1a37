package behavior

import (
	"strings"

	"github.com/skilltest/skilltest/internal/catalog"
)

// IsSensitiveVariable reports whether the environment variable's name says
// that it holds a credential.
func IsSensitiveVariable(name string) bool {
	last := name[strings.LastIndexByte(name, '_')+1:]
	return name != "KEY" && catalog.SecretVariables.Has(last) || name == "DATABASE_URL"
}
