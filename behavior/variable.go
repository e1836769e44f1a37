package behavior

import (
	"slices"
	"strings"
)

// secretWords end the name of a variable that holds a credential.
var secretWords = []string{"TOKEN", "SECRET", "KEY", "APIKEY", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIALS", "PAT"}

// IsSensitiveVariable reports whether the environment variable's name says
// that it holds a credential.
func IsSensitiveVariable(name string) bool {
	last := name[strings.LastIndexByte(name, '_')+1:]
	return name != "KEY" && slices.Contains(secretWords, last) || name == "DATABASE_URL"
}
