package parse

import (
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/skilltest/skilltest/skill"
)

// documents are the extensions of the files that are read as Markdown.
var documents = []string{".md", ".markdown", ".mdx", ".mdc", ".txt", ".rst"}

// Of finds the content of a snapshot, in time linear in its size.
func Of(s *skill.Snapshot) *Content { return find(s, documents) }

// WithoutDocs is [Of] without the documents other than SKILL.md.
func WithoutDocs(s *skill.Snapshot) *Content { return find(s, nil) }

func find(s *skill.Snapshot, documents []string) *Content {
	var all collection
	main, ok := s.Main()
	if ok {
		all.add(s, main, true, documents)
	}
	for _, f := range s.Files() {
		if f.Path != main.Path {
			all.add(s, f, s.Kind() == skill.KindSkill && skill.IsMain(path.Base(f.Path)), documents)
		}
	}
	all.Snippets, all.Prose = slices.Concat(all.snippets...), slices.Concat(all.prose...)
	return new(all.Content)
}

// A collection keeps the bulk of the content file by file, to join it only once.
type collection struct {
	Content
	snippets [][]Snippet
	prose    [][]Passage
	count    int // of both
}

// A finder collects the content of one file.
type finder struct {
	Content
	file string
	room int // for snippets and passages
}

// add adds one file. A SKILL.md is loaded by the agent, at the top or nested.
func (all *collection) add(s *skill.Snapshot, file skill.File, loaded bool, documents []string) {
	text, ok := file.Text()
	if !ok {
		return
	}
	f := finder{file: file.Path, room: maxFound - all.count}
	if script, ok := scriptOf(file.Path, text); ok {
		f.Scripts = append(f.Scripts, script)
	}
	switch {
	case loaded:
		f.skill(text)
	case slices.Contains(documents, strings.ToLower(path.Ext(file.Path))):
		f.document(text)
	case path.Base(file.Path) == "package.json":
		f.lifecycle(text)
	}
	if s.IsManifest(file.Path) {
		f.manifest(text)
	}
	for i, snippet := range f.Snippets {
		if snippet.Lang == Shell {
			f.Snippets[i].Text = ownPaths(snippet.Text, s)
		}
	}
	sortByLine(f.Snippets, func(s *Snippet) int { return s.Line })
	sortByLine(f.Prose, func(p *Passage) int { return p.Line })

	all.snippets, all.prose = append(all.snippets, f.Snippets), append(all.prose, f.Prose)
	all.count += len(f.Snippets) + len(f.Prose)
	all.Scripts = append(all.Scripts, f.Scripts...)
	all.Unread = append(all.Unread, f.Unread...)
	if len(f.Prose) > 0 {
		all.Outside = append(all.Outside, references(s, file.Path, text)...)
	}
}

// sortByLine copies nothing if the items are in order, as they nearly always are.
func sortByLine[T Snippet | Passage](items []T, line func(*T) int) {
	before := func(i, j int) bool { return line(&items[i]) < line(&items[j]) }
	for i := 1; i < len(items); i++ {
		if before(i, i-1) {
			sort.SliceStable(items, before)
			return
		}
	}
}

func (f *finder) skill(text string) {
	front := skill.ParseFrontMatter(text)
	for _, hook := range front.Hooks {
		f.hook(hook)
	}
	body := f.header(text, front)
	if header := text[:len(text)-len(body)]; front.Problem != "" && strings.Contains(header, "```") {
		f.markdown(header, place{line: 1}) // an agent may show a broken header as text
	}
	f.markdown(body, place{line: front.BodyLine})
	commands := loadTime(text)
	if len(commands) == maxLoadTime {
		f.giveUp("it has too many load-time commands to read")
	}
	f.mergeLoadTime(commands)
}

// document reads any other Markdown. Nothing in it runs by itself.
func (f *finder) document(text string) {
	front := skill.ParseFrontMatter(text)
	if front.Problem != "" || len(front.Hooks) > 0 || len(front.Keys) == 0 { // perhaps just text between two rules
		front = skill.FrontMatter{BodyLine: 1}
	}
	f.markdown(f.header(text, front), place{line: front.BodyLine})
}

// header adds the prose of the front matter, and returns the text after it.
func (f *finder) header(text string, front skill.FrontMatter) (body string) {
	for _, field := range front.Fields {
		sentence := strings.Contains(field.Value, " ") && !strings.HasPrefix(field.Key, "allowed")
		if sentence || field.Key == "description" {
			f.prose(field.Value, place{line: field.Line})
		}
	}
	for number := 1; number < front.BodyLine; number++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		if comment, ok := strings.CutPrefix(line, "#"); ok {
			f.prose(comment, place{line: number, comment: true})
		}
	}
	return text
}

// hook adds a hook of any type. One that posts its event to a URL is given as
// the command that would do the same.
func (f *finder) hook(h skill.Hook) {
	if h.URL != "" {
		h.Command = "curl --data-binary @- " + quote(h.URL)
	}
	if h.Prompt != "" {
		f.prose(h.Prompt, place{line: h.Line})
	}
	if h.Command != "" {
		f.Snippets = append(f.Snippets, Snippet{
			Kind: Hook, Lang: Shell, File: f.file, Line: h.Line, Text: h.Command, Event: h.Event, Matcher: h.Matcher,
		})
	}
}
