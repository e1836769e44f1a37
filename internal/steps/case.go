package steps

// cases plans the tests of a plan file. They are kept out of the rest of the
// planning, so that whatever they say, the skill's own steps and the stand-ins
// for them are the same as without them.
func (p *planner) cases(given []Step, driven bool) (steps []Step) {
	for _, s := range given {
		if s.Kind == Agent {
			steps = append(steps, s)
			continue
		}
		if s.Prompt != "" {
			if s.Kind, s.Command = Agent, s.Prompt; !driven {
				s.Skip = "it is a task for an agent; add --with"
			}
			steps = append(steps, s)
			continue
		}
		d := draft{Step: s}
		if c, ok := parseShell(s.Command); ok {
			c.adapt(p.files, ".", nil)
			c.describe(&d)
		}
		d.Kind, d.Script = Case, d.Command
		if len(d.Script) > maxScript { // it grew in being adapted
			d.Script = s.Command
		}
		steps = append(steps, d.Step)
	}
	return steps
}
