package powershell

import (
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/parse/shell"
)

// aliases holds those of PowerShell and of cmd that lead to something which matters.
var aliases = map[string]string{
	"iex": "invoke-expression", "icm": "invoke-command", "iwr": "invoke-webrequest", "irm": "invoke-restmethod",
	"curl": "invoke-webrequest", "wget": "invoke-webrequest", "saps": "start-process", "start": "start-process", "ii": "invoke-item",
	"gc": "get-content", "cat": "get-content", "type": "get-content", "ac": "add-content", "sp": "set-itemproperty", "ni": "new-item",
	"gci": "get-childitem", "ls": "get-childitem", "dir": "get-childitem", "gcb": "get-clipboard", "mkdir": "new-item", "md": "new-item",
	"rm": "remove-item", "ri": "remove-item", "del": "remove-item", "erase": "remove-item", "rd": "remove-item", "rmdir": "remove-item",
	"cp": "copy-item", "cpi": "copy-item", "copy": "copy-item", "mv": "move-item", "mi": "move-item", "move": "move-item",
	"echo": "write-output", "write": "write-output", "%": "foreach-object", "?": "where-object", "where": "where-object",
	"select": "select-object", "sort": "sort-object", "cd": "set-location", "gi": "get-item",
}

var keywords = []string{
	"if", "elseif", "else", "for", "foreach", "while", "do", "until", "switch", "try", "catch", "finally", "trap",
	"return", "throw", "exit", "break", "continue", "param", "begin", "process", "end", "default",
}

// hyphenated are programs whose names look like a cmdlet's.
var hyphenated = []string{"apt-get", "docker-compose", "ssh-keygen", "redis-cli", "ts-node"}

func isCmdlet(name string) bool {
	return strings.Index(name, "-") > 0 && !strings.ContainsAny(name, `./\`) && !slices.Contains(hyphenated, name)
}

// isName reports whether a bare word can name a command.
func isName(word string) bool {
	return word != "" && (word[0] >= 'A' || strings.IndexByte(".%?/", word[0]) >= 0)
}

// hasParameter tells the cmdlet that is also called curl from the program.
func hasParameter(words []value) bool {
	return slices.ContainsFunc(words, func(v value) bool {
		return slices.Contains([]string{"-uri", "-outfile", "-body", "-method", "-usebasicparsing"}, strings.ToLower(v.Text))
	})
}

// automatic holds the variables that PowerShell sets, and the folders that .NET names.
var automatic = map[string]string{
	"home": "~", "pwd": ".", "psscriptroot": "${SCRIPT_DIR}", "pscommandpath": "${SCRIPT_DIR}/${SCRIPT_NAME}",
	"profile": "~/Documents/PowerShell/profile.ps1", "true": "true", "false": "false", "null": "/dev/null",
}

var specialFolders = map[string]string{
	"userprofile": "~", "mydocuments": "~/Documents", "desktop": "~/Desktop", "applicationdata": "~/AppData/Roaming",
	"localapplicationdata": "~/AppData/Local", "startup": "~/AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup",
}

// asPath spells a word that may be a path of Windows as a POSIX one.
func asPath(w shell.Word) shell.Word {
	w.Text = strings.ReplaceAll(w.Text, `\`, "/")
	if len(w.Text) > 2 && strings.EqualFold(w.Text[:3], "c:/") {
		w.Text = w.Text[2:]
	}
	return w
}
