package inventory

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/skilltest/skilltest/internal/fault"
	"github.com/skilltest/skilltest/internal/ledger"
	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/source"
	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/skill"
)

// A Checker assesses installed skills and holds each against its record.
// Identical copies are assessed once. It is safe for concurrent use.
type Checker struct {
	Scan    func(context.Context, source.Subject) (*report.Report, error)
	Approve bool // record what is found, unless it is CRITICAL

	mu    sync.Mutex
	scans map[content]func() (*report.Report, error)
}

// content is all that an assessment depends on.
type content struct {
	kind         skill.Kind
	name, digest string
	origin       skill.Origin
	from         source.Provenance
	folder       string // only if the digest does not cover all of it
}

// Check returns the report on s, with Installed set. It reads s once, so what
// it assesses, compares and approves are the same bytes.
func (c *Checker) Check(ctx context.Context, s Skill) (*report.Report, error) {
	held, err := s.Hold()
	if err != nil {
		return nil, err
	}
	snapshot, err := held.Load()
	if err != nil {
		return nil, err
	}
	key := content{kind: s.Kind, name: snapshot.Name(), digest: snapshot.Digest(), origin: s.Origin, from: s.From}
	if len(snapshot.Unread()) > 0 {
		key.folder = s.folder
	}
	shared, err := c.once(key, func() (*report.Report, error) { return c.Scan(ctx, held) })
	if err != nil {
		return nil, err
	}
	r := *shared
	r.Command, r.Dir, r.Plugin = "installed", s.Path, s.Plugin
	if s.Record != nil {
		keepOrigin(&r, s.Record.Report)
	}
	in := s.standing(snapshot, &r)
	settled := in.State == report.Approved && in.Accepted == r.Decision.Level && s.Damaged == nil
	if c.Approve && !settled && r.Decision.Level != risk.Critical {
		if err := s.approve(snapshot, &r); err != nil {
			return nil, fault.Wrap(fault.BadInput, fmt.Errorf("cannot record the approval: %w", err), "check that your state folder can be written")
		}
		in = s.standing(snapshot, &r)
	}
	r.Installed = in
	return &r, nil
}

// keepOrigin says in r where the skill came from. Bytes that have changed are
// no longer the recorded commit.
func keepOrigin(r, was *report.Report) {
	r.Source, r.Repo, r.Path = was.Source, was.Repo, was.Path
	if r.Source == "" && was.Install != nil {
		r.Source = was.Install.From
	}
	if r.Digest == was.Digest {
		r.Commit = was.Commit
	}
}

func (c *Checker) once(key content, scan func() (*report.Report, error)) (*report.Report, error) {
	c.mu.Lock()
	if c.scans == nil {
		c.scans = map[content]func() (*report.Report, error){}
	}
	if c.scans[key] == nil {
		c.scans[key] = sync.OnceValues(scan)
	}
	scan = c.scans[key]
	c.mu.Unlock()
	return scan()
}

func (s *Skill) approve(snapshot *skill.Snapshot, r *report.Report) error {
	records, err := ledger.Open()
	if err != nil {
		return err
	}
	approved := *r
	if s.Record != nil && s.Record.Report.Digest == r.Digest {
		approved.Install = s.Record.Report.Install // with the user's edits, an update must ask first
	}
	record := ledger.NewRecord("", snapshot, &approved)
	for _, record.Dir = range s.keys() {
		if err := records.Put(record); err != nil {
			return err
		}
	}
	s.Record = &record
	return nil
}

// standing holds the skill as it is now against its record.
func (s *Skill) standing(snapshot *skill.Snapshot, now *report.Report) *report.Installed {
	in := &report.Installed{Paths: []string{s.Path}, Agents: append([]string{}, s.Agents...), State: report.Unrecorded, Claimed: s.claimed}
	slices.Sort(in.Agents)
	if s.Record == nil {
		return in
	}
	was := s.Record.Report
	in.State, in.Approved, in.Accepted = report.Approved, s.Record.Approved, was.Decision.Level
	if in.Changed = changes(s.Record, snapshot); len(in.Changed) > 0 {
		in.State, in.Diff = report.Changed, report.Compare(was, now)
	}
	return in
}

// changes lists the files that are not as they were. One that has newly become
// unreadable is in no digest, and could hold anything.
func changes(record *ledger.Record, snapshot *skill.Snapshot) (list []report.FileChange) {
	kinds, files := map[string]string{}, ledger.Files(snapshot)
	for path, digest := range files {
		if was, ok := record.Files[path]; !ok {
			kinds[path] = "added"
		} else if was != digest {
			kinds[path] = "modified"
		}
	}
	for path := range record.Files {
		if _, ok := files[path]; !ok {
			kinds[path] = "deleted"
		}
	}
	for _, u := range snapshot.Unread() {
		known := slices.ContainsFunc(record.Report.Unverifiable, func(reason string) bool { return strings.HasPrefix(reason, u.Path+": ") })
		if u.Blocking && !known {
			kinds[u.Path] = "unread"
		}
	}
	for _, path := range slices.Sorted(maps.Keys(kinds)) {
		list = append(list, report.FileChange{Path: path, Kind: kinds[path]})
	}
	return list
}
