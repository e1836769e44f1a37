package skill

import (
	"maps"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/parse/charset"
	"github.com/skilltest/skilltest/skill/internal/plugin"
)

// A Snapshot is a skill or a plugin as it was when it was read. It never
// changes, and is safe for concurrent use.
type Snapshot struct {
	name, dir string
	kind      Kind
	digest    string
	files     []File // sorted by path
	main      string // the path of the file that holds SKILL.md's text
	roles     map[string]plugin.Role
	front     FrontMatter
	unread    []Unread
	skipped   []string // every path of unread, before that is folded
	ends      []Ends
	started   []string // the scripts that settings run
	inHome    bool

	members []Member  // of a plugin, sorted as their files are
	whole   *Snapshot // the plugin that this is a part of, if any
	within  string    // the folder of a member in whole
}

// A File is a regular file or a symbolic link.
type File struct {
	Path       string // relative to the skill's folder, with slashes
	Data       string // the exact bytes, or what runs of a file of settings; empty for a link
	Executable bool
	Link       string // a link's target as written; it may lead anywhere

	plain string // Data, if that is known to need no decoding
	// laidOut is the text of a file in a snapshot of settings, with each value on its
	// original line and credentials masked. Data has no layout, so moving a value is no change.
	laidOut string
}

// Text returns the file as UTF-8 with LF line ends and the same line numbers,
// decoded from UTF-8, or from UTF-16 with a byte-order mark. An invalid byte
// becomes U+FFFD, and a few do not make a file binary. For a binary file or a
// link, ok is false.
func (f File) Text() (text string, ok bool) {
	if f.Link != "" {
		return "", false
	}
	if f.laidOut != "" {
		return f.laidOut, true
	}
	if f.plain == f.Data { // one comparison of pointers
		return f.Data, true
	}
	return charset.Text(f.Data)
}

// decoded notes whether the file is its own text, which every reader will ask.
func (f File) decoded() File {
	if text, ok := f.Text(); ok && text == f.Data {
		f.plain = f.Data
	}
	return f
}

// Unread is a part of the folder whose content is not in the snapshot.
type Unread struct {
	Path, Reason string
	Blocking     bool // it could hold anything, so the skill cannot be verified
}

// Name is the name that the skill gives itself, or else that of its folder.
// It is always usable as one path element, but may hold control characters.
func (s *Snapshot) Name() string { return s.name }

// Kind says whether this is a skill or a plugin.
func (s *Snapshot) Kind() Kind { return s.kind }

// Dir is the folder that was read. It is empty for a snapshot from [FromFS].
func (s *Snapshot) Dir() string { return s.dir }

// Digest identifies the content, as "sha256:" and 64 hexadecimal digits. It
// covers paths, bytes, execute bits and link targets, and not the folder's
// name, times, owners or empty folders.
func (s *Snapshot) Digest() string { return s.digest }

// Files returns the files and links, sorted by path.
func (s *Snapshot) Files() []File { return slices.Clone(s.files) }

// File returns the file or link at exactly this path.
func (s *Snapshot) File(path string) (File, bool) {
	if s.whole != nil && s.within == "" {
		return s.whole.File(path)
	}
	i, ok := slices.BinarySearchFunc(s.files, path, byPath)
	if !ok {
		return File{}, false
	}
	return s.files[i], true
}

func byPath(f File, path string) int { return strings.Compare(f.Path, path) }

// Main returns SKILL.md, or the file of the skill that it links to. A plugin
// has none, nor has a skill whose SKILL.md is [Unread].
func (s *Snapshot) Main() (File, bool) { return s.File(s.main) }

// IsManifest reports whether an agent that loaded the folder as a plugin would
// take hooks, servers or settings from the file at path.
func (s *Snapshot) IsManifest(path string) bool { return s.roles[path] == plugin.Manifest }

// IsPrompt reports whether an agent would load the file at path as it does a
// SKILL.md: as a command, an agent's instructions or a rule.
func (s *Snapshot) IsPrompt(path string) bool { return s.roles[path] == plugin.Prompt }

// FrontMatter returns the header of SKILL.md. For a plugin it holds the name
// and the description from the plugin's manifest.
func (s *Snapshot) FrontMatter() FrontMatter {
	f := s.front
	f.AllowedTools = slices.Clone(f.AllowedTools)
	f.Metadata = maps.Clone(f.Metadata)
	f.Keys = slices.Clone(f.Keys)
	f.Fields = slices.Clone(f.Fields)
	return f
}

// Skipped returns the path of everything that was left out or is incomplete.
// [Snapshot.Unread] gives reasons, but names only the first few for each.
func (s *Snapshot) Skipped() []string { return slices.Clone(s.skipped) }

// Unread returns what was left out and why, sorted by path.
func (s *Snapshot) Unread() []Unread { return slices.Clone(s.unread) }
