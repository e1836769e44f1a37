// Package source turns what a user typed into the skills that it names.
package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/skill"
)

// Options choose among the skills of a source.
type Options struct {
	Skill  string // a name, or a path within the source
	All    bool   // every skill and plugin
	Shard  Shard  // of them
	Limits skill.Limits

	Timeout   time.Duration // for a server to send something; zero selects the default
	Retries   *int          // after a passing fault; nil selects the default
	RetryBase time.Duration // the first pause; zero selects the default

	// Permit is asked about a repository before anything is fetched from it.
	Permit func(Repo) error
	// Installed finds the installed skills of a name, for an argument that is no path.
	Installed func(name string) ([]Subject, error)
	Progress  func(text string)
}

// A Repo is a git repository. Owner is the path up to its last element.
type Repo struct{ Host, Owner, Name string }

// A Provenance says where a skill that is no local folder came from.
type Provenance struct {
	Source string // an argument that gets the newest version of the same source; it holds no credential
	Repo   Repo   // zero for an archive
	Commit string
	Path   string // of the skill within the source
}

// A Source is what an argument names. Its subjects can be loaded until it is closed.
type Source struct {
	Picked []Subject // by the options
	All    []Subject // in the source, for a skill that needs its sibling
}

// Open fetches or unpacks what arg names, and picks among its skills.
func Open(_ context.Context, arg string, o Options) (*Source, error) {
	picked, err := Resolve(arg, o)
	return &Source{Picked: picked, All: picked}, err
}

// Close removes what was fetched or unpacked.
func (s *Source) Close() {}

// A Subject is a skill or a plugin that has been found, but not yet read.
type Subject struct {
	skill.Location
	Origin skill.Origin
	Peers  *risk.Peers // the skills of the same source
	From   Provenance
	limits skill.Limits
	held   *skill.Snapshot
}

// At returns the subject at a location that the caller has found.
func At(loc skill.Location, origin skill.Origin, limits skill.Limits) Subject {
	return Subject{Location: loc, Origin: origin, limits: limits}
}

// Load reads the subject afresh, unless it is held. Keep the snapshot: a second one may differ.
func (s Subject) Load() (*skill.Snapshot, error) {
	if s.held != nil {
		return s.held, nil
	}
	return skill.Load(s.Location, s.limits)
}

// Hold reads the subject, and returns one whose every Load gives those same bytes.
func (s Subject) Hold() (_ Subject, err error) {
	s.held, err = s.Load()
	return s, err
}

// Resolve returns the one subject that arg and o pick, or with o.All every
// subject, sorted by path. The argument is a folder or the path of a SKILL.md.
func Resolve(arg string, o Options) ([]Subject, error) {
	if o.All && o.Skill != "" {
		return nil, fault.New(fault.Usage, "--skill and --all exclude each other", "give one of them")
	}
	dir, err := folder(arg)
	if err != nil {
		return nil, err
	}
	found, err := skill.Discover(dir)
	if err != nil {
		return nil, err
	}
	peers := peersOf(found)
	var subjects []Subject
	for _, loc := range found {
		if dir == arg || loc.Rel == "." && loc.Kind == skill.KindSkill { // a SKILL.md names one skill
			subjects = append(subjects, Subject{Location: loc, Origin: skill.Local, Peers: peers, limits: o.Limits})
		}
	}
	switch {
	case len(subjects) == 0:
		return nil, fault.New(fault.SkillNotFound, fmt.Sprintf("no SKILL.md in %s or below it", arg),
			"give the folder that holds a skill's SKILL.md, or one above it")
	case o.All:
		return o.Shard.of(subjects), nil
	case o.Skill != "":
		if subjects, err = named(subjects, o.Skill, arg); err != nil {
			return nil, err
		}
	}
	return pick(subjects, arg, o.Skill)
}

func peersOf(found []skill.Location) *risk.Peers {
	var peers []risk.Peer
	for _, loc := range found {
		if loc.Kind == skill.KindSkill {
			peers = append(peers, risk.Peer{Name: loc.Name, Description: loc.Description, Tools: loc.Tools})
		}
	}
	return risk.NewPeers(peers)
}

// folder returns the folder to search for an argument.
func folder(arg string) (string, error) {
	info, err := os.Stat(arg)
	if link, linkErr := os.Lstat(arg); linkErr == nil && skill.IsMain(link.Name()) && (err != nil || !info.IsDir()) {
		return filepath.Dir(arg), nil
	}
	switch {
	case arg == "":
		return "", fault.New(fault.Usage, "the source is empty", "give a skill's folder, such as . for this one")
	case err == nil && info.IsDir():
		return arg, nil
	case err == nil && isArchive(arg):
		return "", fault.New(fault.BadInput, arg+" is an archive, and only folders can be read",
			"unpack it, and give the folder with --untrusted")
	case err == nil:
		return "", fault.New(fault.BadInput, arg+" is neither a folder nor a SKILL.md", "give the folder that holds the skill's SKILL.md")
	case isURL(arg):
		return "", fault.New(fault.BadInput, arg+" is a remote source, and only local folders can be read", cloneHint)
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return "", missing(arg)
	}
	return "", fault.Wrap(fault.BadInput, fmt.Errorf("cannot read %s: %w", arg, errors.Unwrap(err)), "check the path and its permissions")
}

const cloneHint = "clone it, and give the folder with --untrusted"

func missing(arg string) error {
	hint := "check the path"
	first, _, _ := strings.Cut(arg, "/")
	if near := nearPaths(arg); len(near) > 0 {
		hint = didYouMean(near)
	} else if _, err := os.Lstat(first); err != nil && first != arg && first != "" && !strings.ContainsAny(first, ".~:") {
		hint += "; if it is a repository, " + cloneHint
	}
	return fault.New(fault.SkillNotFound, arg+" does not exist", hint)
}

func isURL(arg string) bool {
	return strings.Contains(arg, "://") || strings.HasPrefix(arg, "git@") || strings.HasPrefix(arg, "github.com/")
}

func isArchive(name string) bool {
	return slices.Contains([]string{".zip", ".skill", ".tar", ".gz", ".tgz"}, strings.ToLower(filepath.Ext(name)))
}
