package surface

import (
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/skilltest/skilltest/skill"
)

// skillDir is the one spelling of the skill's folder.
const skillDir = "${SKILL_DIR}"

// The parts of the patterns below.
const (
	fallback   = `(?::?-(?:[^{}\n]|\$\{\w+\}){0,200})?` // in ${NAME:-fallback}
	pluginRoot = `\$\{\w*(?:PLUGIN_ROOT|extensionPath)` + fallback + `\}|\$\w*PLUGIN_ROOT\b`
	variable   = `(?:[A-Z]+_)?SKILL_(?:DIR|DIRECTORY|ROOT|PATH|HOME)`
	described  = `(?i:(?:(?:absolute[-_ ])?path[-_ ]to[-_ ])?(?:this[-_ ]|the[-_ ])?(?:skill|plugin)(?:'s)?[-_ ]?(?:base[-_ ]?)?(?:dir|directory|root|path|folder|location)` +
		`|base[-_]?dir|path[-_ ]to[-_ ](?:this[-_ ])?skill|this[-_ ]skill)`
	// installed is a folder of skills, and then the name of one.
	installed = `(?:(?:~|\$HOME|\$\{HOME\}|\.)/)?\.(?:config/)?[a-z]+/skills/|/mnt/skills/(?:[a-z]+/)?`
	skillName = `([\w.-]*\w)`
)

var (
	spellings = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:` + pluginRoot + `)(?:/skills/` + skillName + `)?|\$\{` + variable + fallback + `\}|\$` + variable + `\b` +
			`|\$\{baseDir\}|\{\{ ?` + described + ` ?\}\}|\$?\{` + described + `\}|<` + described + `>|\[` + described + `\]` +
			`|\B/path/to/(?:this[-_/])?skill/|\bSKILL_DIR/`)
	})
	pluginRoots   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pluginRoot) })
	installations = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)((?:^|[\s"'=(>]))(?:` + installed + `|(?:\./)?skills/)` + skillName)
	})
	installedScripts = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)((?:^[ \t]*|\b(?:python[\d.]*|bash|sh|node|uv run|tsx)[ \t]+)"?)(?:` + installed + `)` + skillName + `/`)
	})
)

// skillPaths respells the paths that mean the skill's folder whatever its name.
// An install path may be another skill's, and writing there must not pass for
// the skill minding its own folder, so it counts only where it is run.
func skillPaths(text string) string {
	lower := strings.ToLower(text)
	if !strings.Contains(lower, "skill") && !strings.Contains(lower, "plugin") && !strings.Contains(lower, "base") && !strings.Contains(lower, "extensionpath") {
		return text
	}
	text = spellings().ReplaceAllStringFunc(text, func(match string) string {
		switch {
		case strings.HasPrefix(match, "${") && strings.EqualFold(strings.ReplaceAll(match, "_", ""), "${BASEDIR}") && match != "${baseDir}",
			strings.Contains(match, "$("), strings.Contains(match, "`"):
			return match // an ordinary variable, or a fallback that runs something
		case strings.HasSuffix(match, "/"):
			return skillDir + "/"
		}
		return skillDir
	})
	if !strings.Contains(text, "/skills/") {
		return text
	}
	return installedScripts().ReplaceAllString(text, "${1}$"+skillDir+"/")
}

// ownPaths respells the paths that only the snapshot shows to be its own.
func ownPaths(text string, s *skill.Snapshot) string {
	if !strings.Contains(text, "skills/") {
		return text
	}
	if s.Kind() == skill.KindPlugin { // whose skills lie below it
		return pluginRoots().ReplaceAllLiteralString(text, skillDir)
	}
	return installations().ReplaceAllStringFunc(text, func(match string) string {
		if name := path.Base(match); name != s.Name() && name != filepath.Base(s.Dir()) {
			return match
		}
		return installations().ReplaceAllString(match, "${1}$"+skillDir)
	})
}
