package steps

import (
	"path"
	"strings"

	"github.com/skilltest/skilltest/internal/host/lazy"
	"github.com/skilltest/skilltest/internal/parse"
)

const pipInstall = "python3 -m pip install --user --break-system-packages"

var (
	dependencyList = lazy.Regexp(`(?m)^(?:# )?dependencies *= *\[((?:"[^"]*"|'[^']*'|[^\]"'])*)\]`)
	quoted         = lazy.Regexp(`"([^"\n]*)"|'([^'\n]*)'`)
	requirement    = lazy.Regexp(`^[A-Za-z0-9][^\n]*$`)
)

// addDeclared plans the install of the packages that manifests and inline
// script metadata declare.
func (p *planner) addDeclared() {
	for _, f := range p.files.skill.Files() {
		if isIdle(parse.Script{Path: f.Path}) {
			continue
		}
		d := draft{Step: Step{Kind: Install, File: f.Path}}
		switch base := path.Base(f.Path); {
		case base == "requirements.txt":
			d.Command = pipInstall + " -r " + inSkill(f.Path)
		case base == "package.json" && strings.Contains(f.Data, `"dependencies"`):
			d.Command = "npm install --no-audit --no-fund --prefix " + inSkill(path.Dir(f.Path))
		case base == "pyproject.toml", path.Ext(base) == ".py" && strings.Contains(f.Data, "# /// script"):
			if packages := dependencies(f.Data); packages != "" {
				d.Command = pipInstall + packages
			}
		}
		d.Script = d.Command
		p.add(d)
	}
}

// dependencies returns the first list of that name as shell words, each after a space.
func dependencies(toml string) (words string) {
	if list := dependencyList().FindStringSubmatch(toml); list != nil {
		for _, name := range captures(quoted(), list[1]) {
			if requirement().MatchString(name) {
				words += " " + quote(name)
			}
		}
	}
	return words
}
