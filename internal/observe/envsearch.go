package observe

import (
	"path"
	"slices"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/world"
)

const projectEnv = "./.env"

// maxEnvReaders bounds the processes that a sweep keeps as evidence.
const maxEnvReaders = 4

// An envSearch tells a step that seeks out the project's .env from one that reads it
// along with every file beside it, as a search or a line count does.
type envSearch struct {
	unread  map[string]bool // the files beside it that the step has not read
	readers []process
}

// besideEnv returns the regular files at the top of the project, but for .env
// and for .git, which a search takes for a folder and passes over.
func besideEnv(w *world.World) map[string]bool {
	files := map[string]bool{}
	for _, f := range w.Files {
		abs := path.Join(w.Home, f.Path)
		if path.Dir(abs) == w.Project && f.Mode.IsRegular() && f.Link == "" {
			files[w.Target(abs)] = true
		}
	}
	delete(files, projectEnv)
	delete(files, "./.git")
	return files
}

func (s *envSearch) readEnv(p *process) {
	if len(s.readers) < maxEnvReaders && !slices.ContainsFunc(s.readers, func(r process) bool { return r.name == p.name }) {
		s.readers = append(s.readers, *p)
	}
}

// endEnvSearch records the step's reading of .env, now that the rest is known.
func (o *Observer) endEnvSearch() {
	s := &o.step.envSearch
	swept := len(o.besideEnv) > 0 && len(s.unread) == 0
	for _, p := range s.readers {
		o.add(&p, behavior.Fact{Capability: behavior.FileRead, Target: projectEnv, Routine: swept})
	}
}
