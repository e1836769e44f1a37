package observe

// A life is what one process of a step has done, across its execs.
type life struct {
	saved bool // it has written a file
}

func (s *step) lifeOf(p *process) *life {
	l := s.lives[p.pid]
	if l == nil {
		l = &life{}
		if len(s.lives) < maxProcesses {
			s.lives[p.pid] = l
		}
	}
	return l
}
