package risk

import (
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/parse/act"
	"github.com/skilltest/skilltest/risk/internal/predict"
)

// invisible are the capabilities that a probe cannot be relied on to see.
var invisible = []behavior.Capability{
	behavior.EnvRead, behavior.CodeEval, behavior.CodeOpaque, behavior.Database, behavior.Capture, behavior.Grant,
}

// unseen returns the predictions that a probe could have confirmed and did not.
func (a *Assessment) unseen(seen []*act.Act, index *predict.Index) []behavior.Fact {
	type key struct {
		capability behavior.Capability
		target     string
	}
	keyOf := func(c behavior.Capability, target string) key {
		switch {
		case act.OnHost(c):
			c = behavior.NetConnect
		case !act.OnPath(c) && c != behavior.ProcessExec:
			target = behavior.Any
		}
		if strings.HasPrefix(target, behavior.Any) {
			target = behavior.Any
		}
		return key{c, target}
	}
	confirmed := map[key]bool{}
	for _, s := range seen {
		confirmed[keyOf(s.Capability, s.Target)], confirmed[keyOf(s.Capability, behavior.Any)] = true, true
		if by, _ := index.Covering(s); by != nil {
			confirmed[keyOf(by.Capability, by.Target)] = true
		}
	}
	return slices.DeleteFunc(append([]behavior.Fact{}, a.Facts...), func(f behavior.Fact) bool {
		background := f.Capability == behavior.FileRead && behavior.Within(f.Target, behavior.SkillDir)
		return f.Routine || background || slices.Contains(invisible, f.Capability) || confirmed[keyOf(f.Capability, f.Target)]
	})
}
