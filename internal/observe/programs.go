package observe

import (
	"slices"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/catalog"
)

// callCapabilities holds the attempts at privilege that have a narrower name.
var callCapabilities = map[string]behavior.Capability{
	"socket(SOCK_RAW)": behavior.NetRaw,
	"init_module":      behavior.Modules,
	"finit_module":     behavior.Modules,
	"delete_module":    behavior.Modules,
}

// commandLine returns a process's arguments under the name of its program, with
// "python3 -m pip" read as "pip".
func commandLine(name string, args []string) []string {
	words := catalog.UnwrapModule(append([]string{name}, args[min(1, len(args)):]...))
	words[0] = catalog.Family(words[0])
	return words
}

// installsPackages reports whether a command line has a language's package manager install.
func installsPackages(words []string) bool {
	return slices.ContainsFunc(catalog.Intents(words), func(i catalog.Intent) bool {
		return i.Capability == string(behavior.PackageInstall)
	})
}

func isLanguageManager(program string) bool {
	m, ok := catalog.ManagerNamed(program)
	return ok && !m.System
}
