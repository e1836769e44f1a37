package report

import "strings"

// An InstallOutcome says what came of adding or updating a skill.
type InstallOutcome string

// The outcomes.
const (
	Added    InstallOutcome = "installed"
	UpToDate InstallOutcome = "up-to-date"
	Accepted InstallOutcome = "accepted" // by the gate, in a mode that never installs
	Declined InstallOutcome = "declined" // a warning was not accepted
	Refused  InstallOutcome = "refused"
)

// An Install is what the gate decided, and what was done about it.
type Install struct {
	Outcome    InstallOutcome `json:"outcome"`
	Reason     string         `json:"reason,omitempty"`     // why nothing was installed
	Needs      []string       `json:"needs,omitempty"`      // the flags that are missing
	AcceptedBy []string       `json:"acceptedBy,omitempty"` // flags, or "answer"

	// From tells one source from another, whatever its ref or spelling.
	From     string    `json:"from"`
	Host     string    `json:"host,omitempty"` // of the repository
	Via      string    `json:"via,omitempty"`
	Targets  []Target  `json:"targets,omitempty"`
	LeftOut  []string  `json:"leftOut,omitempty"` // parts of the source's folder
	Siblings []Sibling `json:"siblings,omitempty"`
	Changes  *Diff     `json:"changes,omitempty"` // since the installed version
}

// A Target is a folder that a skill is, or would be, installed as.
type Target struct {
	Dir    string   `json:"dir"`
	Agents []string `json:"agents"`
}

// A Sibling is a folder that a skill expects beside its own, and that is missing.
type Sibling struct {
	Name    string `json:"name"`
	Command string `json:"command,omitempty"` // that adds it, if the source has it as a skill
}

// InstallText renders only the part of a report that [Text] ends with.
func InstallText(i *Install, style Style) string {
	p := &page{Style: style}
	p.install(i)
	return p.b.String()
}

func (p *page) changes(i *Install) {
	if i != nil && i.Changes != nil {
		p.gap()
		p.b.WriteString(DiffText(i.Changes, p.Style))
	}
}

func (p *page) install(i *Install) {
	if i == nil {
		return
	}
	p.gap()
	switch i.Outcome {
	case Added:
		p.entry(span{faint, "install"}, span{green, "installed"})
	case UpToDate:
		p.entry(span{faint, "install"}, span{green, "up to date"})
	case Accepted:
		p.entry(span{faint, "install"}, span{yellow, "accepted, and not installed: " + i.Reason})
	default:
		p.entry(span{faint, "install"}, span{red, "not installed: " + i.Reason})
	}
	if len(i.Needs) > 0 {
		p.more(span{plain, "to go on all the same, add " + strings.Join(i.Needs, " ")})
	}
	if i.Outcome == Declined || i.Outcome == Refused {
		return
	}
	for _, t := range i.Targets {
		p.command(t.Dir + " (" + strings.Join(t.Agents, ", ") + ")")
	}
	p.list("left out", i.LeftOut, 3)
	for _, s := range i.Siblings {
		if s.Command == "" {
			p.entry(span{faint, "sibling"}, span{yellow, "it refers to ../" + s.Name + ", which is not installed, and is no skill of its source"})
			continue
		}
		p.entry(span{faint, "sibling"}, span{yellow, "it needs the skill " + s.Name + " beside it:"})
		p.command(s.Command)
	}
}
