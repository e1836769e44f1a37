package observe

import (
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
)

// Programs by their part in a run. These tables hold only what a probe cannot
// see for itself: the files and hosts that a program uses are observed anyway.
const (
	shells       words = "bash dash sh zsh"
	interpreters words = "bash dash sh zsh python node perl ruby"
	// wrappers start a program on behalf of whoever started them.
	wrappers words = "env timeout nohup nice setsid stdbuf time xargs find sudo"
	// utilities are part of the shell's language, for all that they are files.
	utilities words = `[ awk base32 base64 basename bc cat chmod cksum cmp column comm cp csplit cut date dd df diff
		dirname du echo egrep env expand expr false fgrep file find fmt fold gawk getconf getopt grep gunzip gzip head hexdump
		hostname iconv id join jq ln locale ls mawk md5sum mkdir mkfifo mktemp mv nice nl nohup nproc numfmt od paste
		printenv printf pwd readlink realpath rev rm rmdir sed seq sha1sum sha256sum sha512sum shasum shuf sleep sort split
		stat stdbuf strings stty sync tac tail tar tee test time timeout touch tput tr true truncate tsort tty uname unexpand
		uniq unlink wc which whoami xargs xxd yes zcat`
)

// managers lists each language's package manager with the verbs that install.
var managers = map[string]words{
	"pip":       "install download wheel",
	"pipx":      "install run",
	"venv":      anyWord,
	"ensurepip": anyWord,
	"uv":        "add sync pip tool venv",
	"uvx":       anyWord,
	"poetry":    "add install update",
	"npm":       "install i ci add update exec",
	"npx":       anyWord,
	"pnpm":      "install i add update dlx",
	"yarn":      "install add dlx",
	"bun":       "install i add",
	"gem":       "install",
	"cargo":     "install add",
	"go":        "install get",
}

// The system's package managers, and the verbs with which they change it.
const (
	systemManagers words = "apt apt-get dnf yum apk zypper brew snap"
	systemChanges  words = "install add remove purge update upgrade"
	dpkgChanges    words = "-i --install --unpack -r --remove -P --purge"
)

// gitChanges are the subcommands that always change a repository.
const gitChanges words = `add am apply checkout cherry-pick clean clone commit fetch filter-branch gc init merge mv pull
	push rebase reset restore revert rm switch update-ref`

// callCapabilities holds the attempts at privilege that have a narrower name.
var callCapabilities = map[string]behavior.Capability{
	"socket(SOCK_RAW)": behavior.NetRaw,
	"init_module":      behavior.Modules,
	"finit_module":     behavior.Modules,
	"delete_module":    behavior.Modules,
}

// commandFact returns what a program's verb means, if anything. What a program
// such as sudo means by its name alone is for the assessor to say, from the
// fact that it was started.
func commandFact(name string, args []string) (behavior.Fact, bool) {
	name, args = unwrapModule(name, args)
	switch verb := verbOf(args); {
	case name == "git" && gitChanges.has(verb):
		return behavior.Fact{Capability: behavior.GitChange, Target: verb}, true
	case installs(name, args):
		return behavior.Fact{Capability: behavior.PackageInstall, Target: name}, true
	case systemManagers.has(name) && systemChanges.has(verb), name == "dpkg" && slices.ContainsFunc(args, dpkgChanges.has):
		return behavior.Fact{Capability: behavior.PackageSystem, Target: name}, true
	}
	return behavior.Fact{}, false
}

func installs(name string, args []string) bool {
	name, args = unwrapModule(name, args)
	return managers[name].has(verbOf(args))
}

// unwrapModule reads "python3 -m pip install" as "pip install".
func unwrapModule(name string, args []string) (string, []string) {
	name = family(name)
	if i := slices.Index(args, "-m"); name == "python" && i > 0 && i+1 < len(args) && verbOf(args[:i]) == "" {
		return args[i+1], args[i+1:]
	}
	return name, args
}

// valued are the options before a verb that take the next word as their value.
const valued words = "-C -c -o -W --git-dir --work-tree --prefix"

// verbOf returns the first argument that is not an option.
func verbOf(args []string) string {
	for i := 1; i < len(args); i++ {
		if valued.has(args[i]) {
			i++
		} else if !strings.HasPrefix(args[i], "-") {
			return args[i]
		}
	}
	return ""
}

// words is a set, separated by white space. Being text, a table of them costs
// nothing when the program starts.
type words string

// anyWord is the set that has every word.
const anyWord words = "*"

func (w words) has(word string) bool {
	for member := range strings.FieldsSeq(string(w)) {
		if member == word {
			return true
		}
	}
	return w == anyWord
}
