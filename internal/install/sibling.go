package install

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/source"
	"github.com/skilltest/skilltest/skill"
)

// A sibling is a folder that a skill refers to beside its own.
type sibling struct {
	report.Sibling
	subject *source.Subject // nil if the source lacks it
}

// siblings returns those that one of the job's places lacks.
func (in *Installer) siblings(src *source.Source, j *job) (missing []sibling) {
	for _, name := range siblingNames(j.snapshot) {
		dir := filepath.Join(filepath.Dir(j.subject.Dir), name)
		there := func(s source.Subject) bool { return s.Dir == dir && s.Kind == skill.KindSkill }
		lacks := func(p skillDir) bool { return !exists(filepath.Join(filepath.Dir(p.dir), name)) }
		if dir == j.subject.Dir || !slices.ContainsFunc(j.dirs, lacks) || slices.ContainsFunc(src.Picked, there) {
			continue
		}
		s := sibling{Sibling: report.Sibling{Name: name}}
		if i := slices.IndexFunc(src.All, there); i >= 0 {
			s.subject = &src.All[i]
		} else if j.subject.Origin == skill.Local && exists(filepath.Join(dir, "SKILL.md")) {
			s.subject = new(source.At(skill.Location{Kind: skill.KindSkill, Name: name, Dir: dir, Rel: "../" + name}, skill.Local, skill.Limits{}))
		}
		if s.subject != nil {
			s.Command = in.addCommand(*s.subject, j.dirs)
		}
		missing = append(missing, s)
	}
	return missing
}

// siblingNames returns each NAME of a reference to ../NAME/FILE.
func siblingNames(s *skill.Snapshot) (names []string) {
	for _, ref := range parse.Of(s).Outside {
		target := path.Join(path.Dir(ref.File), ref.Target)
		if _, rest, ok := strings.Cut(ref.Target, "/../"); ok && !strings.HasPrefix(ref.Target, "../") {
			target = path.Join("..", rest) // after a variable for the skill's folder
		}
		if parts := strings.Split(target, "/"); len(parts) > 2 && parts[0] == ".." && parts[1] != ".." && !slices.Contains(names, parts[1]) {
			names = append(names, parts[1])
		}
	}
	return names
}

func (in *Installer) addCommand(s source.Subject, beside []skillDir) string {
	words := []string{"skilltest", "add", cmp.Or(s.From.Source, s.Dir)}
	if s.From.Source != "" {
		words = append(words, "--skill", "./"+s.From.Path)
	}
	for _, p := range beside {
		words = append(words, "--agent", p.agents[0].Name)
	}
	if in.Scope.Global {
		words = append(words, "--global")
	}
	for i, word := range words {
		words[i], _ = syntax.Quote(word, syntax.LangBash) // it fails only on NUL, which no path holds
	}
	return strings.Join(words, " ")
}

// offerSiblings takes each sibling that the user wants through the gate. Its folder is
// the one that the reference names.
func (in *Installer) offerSiblings(ctx context.Context, src *source.Source, j *job, missing []sibling) {
	for _, s := range missing {
		folder := folderFor(s.Name)
		if s.subject == nil || in.tried[subjectKey(*s.subject)] || !in.User.Interactive() || !in.User.Confirm(ctx, "Assess and add "+folder+" too?") {
			continue
		}
		next := &job{subject: *s.subject}
		for _, p := range j.dirs {
			next.dirs = append(next.dirs, skillDir{filepath.Join(filepath.Dir(p.dir), folder), p.agents})
		}
		in.process(ctx, src, next)
	}
}
