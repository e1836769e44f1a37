package risk

import (
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/catalog"
	"github.com/skilltest/skilltest/internal/parse/act"
)

// impliedActs returns what follows from the programs and libraries that a skill
// uses: a client signs in to its service, and an unknown program may do anything.
func impliedActs(uses []use, read []*act.Act) (implied []*act.Act) {
	// Where reading found the request itself, that says more.
	requestsBy, requestsIn := map[string]bool{}, map[string]bool{}
	for _, a := range read {
		if predicts(a) && a.IsRequest() {
			requestsBy[a.Program], requestsIn[a.Evidence.File] = true, true
		}
	}
	for _, u := range uses {
		if u.inProse {
			implied = append(implied, u.implies(behavior.ProcessExec, u.name))
		}
		service, isClient := u.service()
		switch {
		case isClient:
			implied = append(implied, u.implies(signsIn, service.Name))
			if u.isModule && !requestsIn[u.at.File] || !u.isModule && !requestsBy[u.name] {
				implied = append(implied, u.request())
			}
		case !u.isModule && !catalog.Knows(u.name):
			implied = append(implied, u.implies(unknown, u.name))
		}
	}
	return implied
}

func (u use) service() (catalog.Service, bool) {
	if u.isModule {
		return catalog.ServiceOfModule(u.name)
	}
	return catalog.ServiceOfProgram(u.name)
}

var sendingVerbs = []string{"send", "reply", "reply-all", "forward", "post", "publish", "upload", "insert", "write"}

// request returns a client's request, which sends or changes something if a word of its command says so.
func (u use) request() *act.Act {
	a := u.implies(behavior.NetConnect, behavior.Any)
	_, command, _ := strings.Cut(u.at.Text, u.name)
	for word := range strings.FieldsSeq(command) {
		if strings.ContainsAny(word[:1], `-"'#|`) { // the subcommands are over
			break
		}
		if word = strings.TrimPrefix(word, "+"); slices.Contains(sendingVerbs, word) {
			a.Capability = behavior.NetSend
		} else if catalog.MutatingVerbs.Has(word) {
			a.Mark(label.Mutates)
		}
	}
	return a
}

// operatorOfClient returns who runs the service of a program or a library, or "".
func operatorOfClient(name string) string {
	service, ok := catalog.ServiceOfProgram(name)
	if !ok {
		service, _ = catalog.ServiceOfModule(name)
	}
	return service.Operator
}
