package source

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/source/fetch"
	"github.com/skilltest/skilltest/internal/source/staging"
	"github.com/skilltest/skilltest/skill"
)

// archiveName returns a file's name without its extension, if that is an archive's.
func archiveName(file string) (name string, ok bool) {
	name = filepath.Base(file)
	for _, ext := range []string{".zip", ".skill", ".tar.gz", ".tgz", ".tar"} {
		if cut := len(name) - len(ext); cut >= 0 && strings.EqualFold(name[cut:], ext) {
			return name[:cut], true
		}
	}
	return "", false
}

// stage returns a tree that lasts until the source is closed.
func (s *Source) stage(name string) (_ *staging.Tree, err error) {
	if s.area, err = staging.New(); err != nil {
		return nil, err
	}
	return s.area.Tree(name)
}

func (s *Source) openArchive(ctx context.Context, file, name string, o Options) error {
	abs, err := filepath.Abs(file)
	if err != nil {
		return err
	}
	tree, err := s.stage(name)
	if err != nil {
		return err
	}
	defer tree.Close()
	if err := tree.Unpack(ctx, file); err != nil {
		return err
	}
	if err := s.discover(tree, skill.Archive, Provenance{Source: abs}, o); err != nil {
		return err
	}
	return s.choose(s.All, ".", file, o)
}

func (s *Source) openRepo(ctx context.Context, arg string, o Options) error {
	addr, err := fetch.Parse(arg)
	if err != nil {
		return err
	}
	if addr.Skill != "" && (o.All || o.Skill != "" && o.Skill != addr.Skill) {
		return fault.New(fault.Usage, "the source names a skill after an @, which excludes --skill and --all", "give one of them")
	}
	o.Skill = cmp.Or(o.Skill, addr.Skill)
	tree, err := s.stage(addr.Repo().Name)
	if err != nil {
		return err
	}
	defer tree.Close()
	got, err := fetch.Into(ctx, tree, s.area.Dir, addr, fetch.Options{
		Timeout: o.Timeout, Retries: o.Retries, RetryBase: o.RetryBase, Permit: o.Permit, Progress: o.Progress,
	})
	if err != nil {
		return err
	}
	from := Provenance{Source: addr.String(), Repo: got.Repo, Commit: got.Commit}
	if got.Ref != "" {
		from.Source += "#" + got.Ref
	}
	if err := s.discover(tree, skill.Remote, from, o); err != nil {
		return err
	}
	if got.Path == "" {
		return s.choose(s.All, ".", from.Source, o)
	}
	top, below := s.at(tree.Dir, got.Path)
	if len(below) == 0 && len(s.All) > 0 {
		return s.nothingAt(got.Path, from.Source)
	}
	return s.choose(below, top, got.Path+" of "+from.Source, o)
}

func (s *Source) discover(tree *staging.Tree, origin skill.Origin, from Provenance, o Options) error {
	found, err := skill.DiscoverWithin(tree.Dir)
	peers := peersOf(found)
	for _, loc := range found {
		loc.Absent, from.Path = tree.Gaps(loc.Rel), loc.Rel
		s.All = append(s.All, Subject{Location: loc, Origin: origin, Peers: peers, From: from, limits: o.Limits, staged: tree.Dir})
	}
	return err
}

// at returns the subjects that a path in a staged tree means: those at and
// below a folder, or the skill that a file belongs to. Links within the tree
// are followed, since repositories link each agent's folder to one copy.
func (s *Source) at(dir, name string) (top string, subjects []Subject) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", nil
	}
	defer root.Close()
	info, err := root.Stat(name)
	if err != nil {
		return "", nil
	}
	if !info.IsDir() {
		name = path.Dir(name)
	}
	realDir, errDir := filepath.EvalSymlinks(dir)
	realTop, errTop := filepath.EvalSymlinks(filepath.Join(dir, filepath.FromSlash(name)))
	top, err = filepath.Rel(realDir, realTop)
	if cmp.Or(errDir, errTop, err) != nil {
		return "", nil
	}
	top = filepath.ToSlash(top)
	if info.IsDir() {
		return top, keep(s.All, func(s Subject) bool { return within(s.Rel, top) })
	}
	for _, subject := range slices.Backward(s.All) { // the innermost comes last
		if subject.Kind == skill.KindSkill && within(top, subject.Rel) {
			return subject.Rel, []Subject{subject}
		}
	}
	return "", nil
}

func within(name, folder string) bool {
	return folder == "." || strings.HasPrefix(name+"/", folder+"/")
}

func (s *Source) nothingAt(name, source string) error {
	var paths []string
	for _, subject := range s.All {
		paths = append(paths, subject.Rel)
	}
	hint := "it has these:" + list(s.All)
	if near := nearest(name, paths); len(near) > 0 {
		hint = didYouMean(near)
	}
	return fault.New(fault.SkillNotFound, fmt.Sprintf("no skill at %s in %s", printable(name), source), hint)
}

// DisplayPaths returns the subject's folder and its plugin's as a report names them.
// For what was fetched or unpacked they are paths within the source.
func (s Subject) DisplayPaths() (dir, plugin string) {
	if s.staged == "" {
		return s.Dir, s.Plugin
	}
	plugin, _ = filepath.Rel(s.staged, s.Plugin) // "" if there is none
	return s.Rel, filepath.ToSlash(plugin)
}
