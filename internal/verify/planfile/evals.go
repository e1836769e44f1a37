package planfile

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"github.com/skilltest/skilltest/internal/guest/wire"
	"github.com/skilltest/skilltest/skill"
)

// evalsName is where skill authors keep the prompts that they try a skill with.
const evalsName = "evals/evals.json"

// maxEvals limits the number of agent tasks that an untrusted file can make a
// user pay for.
const maxEvals = 10

type eval struct {
	Prompt string   `json:"prompt"`
	Files  []string `json:"files"`
}

// Evals returns the first prompts of the skill's evals as cases that expect
// nothing, and how many more there are.
func Evals(s *skill.Snapshot) (cases []Case, more int, _ error) {
	file, found := s.File(evalsName)
	if !found {
		return nil, 0, nil
	}
	text, _ := file.Text()
	var doc struct {
		Evals []eval `json:"evals"`
	}
	err := json.Unmarshal([]byte(text), &doc)
	if err != nil && json.Unmarshal([]byte(text), &doc.Evals) != nil { // some are a bare list
		return nil, 0, fmt.Errorf("%s: %w", evalsName, err)
	}
	for _, e := range doc.Evals {
		switch prompt := strings.TrimSpace(e.Prompt); {
		case prompt == "" || !isCommand(prompt):
		case len(cases) == maxEvals:
			more++
		default:
			cases = append(cases, Case{Name: fmt.Sprintf("eval %d", len(cases)+1), From: evalsName, Prompt: prompt, Files: e.inputs(s)})
		}
	}
	return cases, more, nil
}

// inputs puts the files that an eval names at the top of the project.
func (e eval) inputs(s *skill.Snapshot) (files []wire.File) {
	for _, name := range e.Files[:min(len(e.Files), maxPatterns)] {
		f, found := s.File(path.Clean(name))
		if base := path.Base(name); found && f.Link == "" && !strings.HasPrefix(base, ".") {
			files = append(files, wire.File{Path: base, Data: f.Data, Mode: 0o644})
		}
	}
	return files
}
