package plugin

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/skilltest/skilltest/skill/internal/tree"
)

var (
	// endings are what an import leaves out of a file's name.
	endings = []string{"", ".py", "/__init__.py", ".js", ".mjs", ".cjs", ".ts", "/index.js", "/index.ts"}
	// dependencies say what an interpreter installs for the code.
	dependencies = []string{"package.json", "pyproject.toml", "requirements.txt"}
)

// Reach calls read for each file that the manifests may use, directly or not.
//
// It errs towards more. Any word that spells a file's path reaches it, from
// the plugin's top or from the file that holds the word. Since code can compute
// a name, a file also reaches those beside it, unless that would be the whole
// top folder or a skill. Documents and descriptors' lists of skills reach nothing.
func Reach(listing *tree.Listing, manifests []string, read Reader) {
	r := reach{listing: listing, seen: map[string]bool{}, beside: map[string][]string{}}
	skills := map[string]bool{".": true}
	for _, e := range listing.Entries() {
		if dir := path.Dir(e.Path); strings.EqualFold(path.Base(e.Path), "SKILL.md") {
			skills[dir] = true
		} else if !e.Mode.IsDir() {
			r.beside[dir] = append(r.beside[dir], e.Path)
		}
	}
	for dir := range skills {
		delete(r.beside, dir)
	}
	for _, name := range manifests {
		r.add(name)
	}
	for ; len(r.queue) > 0; r.queue = r.queue[1:] {
		name := r.queue[0]
		text, ok := read(name)
		if !ok || path.Ext(name) == ".md" {
			continue
		}
		if !slices.Contains(manifests, name) {
			r.addFolder(path.Dir(name))
			for _, file := range dependencies {
				r.add(file)
			}
		}
		r.scan(name, text)
	}
}

type reach struct {
	listing *tree.Listing
	beside  map[string][]string // the files of each folder not yet reached whole
	seen    map[string]bool
	queue   []string
}

// add queues a path, if it leads to anything but a folder.
func (r *reach) add(name string) {
	if r.seen[name] {
		return
	}
	if route := r.listing.Route(name); len(route) > 0 {
		if last := route[len(route)-1]; !last.Mode.IsDir() || last.Err != nil {
			r.seen[name] = true
			r.queue = append(r.queue, name)
		}
	}
}

func (r *reach) addFolder(dir string) {
	for _, name := range r.beside[dir] {
		r.add(name)
	}
	delete(r.beside, dir)
}

func (r *reach) scan(from, text string) {
	const longestPath = 512
	tried := map[string]bool{}
	// JSON may escape its slashes, and Windows leans them the other way.
	text = strings.NewReplacer(`\/`, "/", `\\`, "/").Replace(text)
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune("/._-@+", c)
	}) {
		if tried[word] || len(word) > longestPath {
			continue
		}
		tried[word] = true
		if path.Ext(from) == ".py" && !strings.Contains(word, "/") {
			r.try(from, strings.ReplaceAll(word, ".", "/"))
		}
		r.try(from, word)
	}
}

// try takes a word as a path, and again without its first element, which may
// be a variable or the name of a package.
func (r *reach) try(from, word string) {
	_, tail, _ := strings.Cut(word, "/")
	for _, spelling := range []string{word, tail} {
		if spelling == "" {
			continue
		}
		for _, name := range []string{path.Join(".", spelling), path.Join(path.Dir(from), spelling)} {
			for _, ending := range endings {
				r.add(name + ending)
			}
			if strings.Contains(word, "/") && !slices.Contains(descriptors, from) {
				r.addFolder(name)
			}
		}
	}
}
