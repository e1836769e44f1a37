package parse

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/skilltest/skilltest/internal/host/lazy"
	"github.com/skilltest/skilltest/skill"
)

// skillDir is the one spelling of the skill's folder.
const skillDir = "${SKILL_DIR}"

// The parts of the patterns below.
const (
	// fallback, as in ${NAME:-fallback}, may name only another place for skills.
	fallback   = `(?::?-(?:(?:~|\$HOME|\$\{HOME\})/\.[\w./-]*(?:skills|plugins)/[\w./-]+|\.)?)?`
	pluginRoot = `\$\{\w*(?:PLUGIN_ROOT|extensionPath)` + fallback + `\}|\$\w*PLUGIN_ROOT\b`
	variable   = `(?:[A-Z]+_)?SKILL_(?:DIR|DIRECTORY|ROOT|PATH|HOME)`
	described  = `(?i:(?:(?:absolute[-_ ])?path[-_ ]to[-_ ])?(?:this[-_ ]|the[-_ ])?(?:skill|plugin)(?:'s)?[-_ ]?(?:base[-_ ]?)?(?:dir|directory|root|path|folder|location)` +
		`|base[-_]?dir|path[-_ ]to[-_ ](?:this[-_ ])?skill|this[-_ ]skill)`
	// installed is a folder of skills, and then the name of one.
	installed = `(?:(?:~|\$HOME|\$\{HOME\}|\.)/)?\.(?:config/)?[a-z]+/skills/|/mnt/skills/(?:[a-z]+/)?`
	skillName = `([\w.-]*\w)`
)

var (
	spellings = lazy.Regexp(`(?:` + pluginRoot + `)(?:/skills/` + skillName + `)?|\$\{` + variable + fallback + `\}|\$` + variable + `\b` +
		`|\$\{baseDir\}|\{\{ ?` + described + ` ?\}\}|\$?\{` + described + `\}|<` + described + `>|\[` + described + `\]` +
		`|\B/path/to/(?:this[-_/])?skill/|\bSKILL_DIR/`)
	assignments      = lazy.Regexp(`(\w+)=`)
	pluginRoots      = lazy.Regexp(`(?:` + pluginRoot + `)/skills/`)
	pluginFiles      = lazy.Regexp(`(?:` + pluginRoot + `)("?)/([\w./-]+)`)
	installations    = lazy.Regexp(`(?m)((?:^|[\s"'=(>]))(?:` + installed + `|(?:\./)?skills/)` + skillName)
	installedScripts = lazy.Regexp(`(?m)((?:^[ \t]*|\b(?:python[\d.]*|bash|sh|node|uv run|tsx)[ \t]+)"?)(?:` + installed + `)` + skillName + `/`)
)

// skillPaths respells the paths that mean the skill's folder whatever its name.
// An install path may be another skill's, and writing there must not pass for
// the skill minding its own folder, so it counts only where it is run.
func skillPaths(text string) string {
	lower := strings.ToLower(text)
	if !strings.Contains(lower, "skill") && !strings.Contains(lower, "plugin") && !strings.Contains(lower, "base") && !strings.Contains(lower, "extensionpath") {
		return text
	}
	// Each spelling has one of these, and the search for them all is slow.
	if strings.ContainsAny(text, "{<[") || strings.Contains(text, "PLUGIN_ROOT") || strings.Contains(text, "SKILL_") || strings.Contains(text, "/path/to/") {
		text = respell(text)
	}
	if !strings.Contains(text, "/skills/") {
		return text
	}
	return installedScripts().ReplaceAllString(text, "${1}$"+skillDir+"/")
}

func respell(text string) string {
	assigned := map[string]bool{}
	for _, m := range assignments().FindAllStringSubmatch(text, -1) {
		assigned[m[1]] = true
	}
	return spellings().ReplaceAllStringFunc(text, func(match string) string {
		name := strings.TrimLeft(match, "${")
		name = name[:wordLength(name)]
		switch {
		case match[0] == '$' && (assigned[name] || strings.EqualFold(name, "base_dir") || name == "BASEDIR" || name == "basedir"):
			return match // the command's own variable
		case strings.Contains(match, ".."):
			return match
		case strings.HasSuffix(match, "/"):
			return skillDir + "/"
		}
		return skillDir
	})
}

// ownPaths respells the paths that only the snapshot shows to be its own.
func ownPaths(text string, s *skill.Snapshot) string {
	if whole, dir := s.Whole(); dir != "." && s.Kind() == skill.KindSkill && strings.Contains(text, "PLUGIN_ROOT") {
		top := skillDir + strings.Repeat("/..", strings.Count(dir, "/")+1) // the plugin's folder
		text = pluginFiles().ReplaceAllStringFunc(text, func(match string) string {
			parts := pluginFiles().FindStringSubmatch(match)
			if _, exists := whole.File(parts[2]); !exists || strings.HasPrefix(parts[2], dir+"/") {
				return match
			}
			return top + parts[1] + "/" + parts[2]
		})
	}
	if !strings.Contains(text, "skills/") {
		return text
	}
	if s.Kind() == skill.KindPlugin { // whose skills lie below it
		return pluginRoots().ReplaceAllLiteralString(text, skillDir+"/skills/")
	}
	return installations().ReplaceAllStringFunc(text, func(match string) string {
		if name := path.Base(match); name != s.Name() && name != filepath.Base(s.Dir()) {
			return match
		}
		return installations().ReplaceAllString(match, "${1}$"+skillDir)
	})
}
