// Package overlap measures how easily an agent could mistake one skill for
// another, from the words that it chooses by: names and descriptions.
package overlap

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"
)

// A Skill is what an agent sees when it chooses.
type Skill struct {
	Name, Description string
	Tools             []string
}

// An Index lists the skills that use each keyword and each tool, so that a
// comparison touches only those with something in common.
type Index struct {
	skills []indexed
	words  map[string][]int
	tools  map[string][]int
}

type indexed struct {
	Skill
	words []string
}

// NewIndex indexes skills.
func NewIndex(skills []Skill) *Index {
	x := &Index{words: map[string][]int{}, tools: map[string][]int{}}
	for i, s := range skills {
		words := keywords(s.Name + " " + s.Description)
		x.skills = append(x.skills, indexed{s, words})
		for _, w := range words {
			x.words[w] = append(x.words[w], i)
		}
		for _, t := range s.Tools {
			x.tools[t] = append(x.tools[t], i)
		}
	}
	return x
}

// Similarity is the cosine of two sets of keywords.
const (
	duplicate = 0.85
	confusing = 0.55
	related   = 0.3

	fewestShared = 3 // keywords, below which a high cosine is chance
	fewestWords  = 2 // keywords, below which a description is vague
)

// Score rates a skill from 1, unique, to 5, a near duplicate, and says why.
// A nil index holds no skill.
func (x *Index) Score(s Skill) (score int, why string) {
	if x == nil {
		x = &Index{}
	}
	words := keywords(s.Name + " " + s.Description)
	rival, similarity := x.nearest(s, words)
	shared := slices.DeleteFunc(slices.Clone(words), func(w string) bool { return !slices.Contains(rival.words, w) })
	cite := fmt.Sprintf("%s, %.0f%% alike: %s", rival.Name, 100*similarity, strings.Join(shared[:min(len(shared), 4)], ", "))
	switch vague := vagueness(s.Description); {
	case similarity >= duplicate:
		return 5, "a near duplicate of " + cite
	case similarity >= confusing:
		return 4, "could be picked in place of " + cite
	case vague != "":
		return 4, vague
	case slices.ContainsFunc(x.skills, func(p indexed) bool { return p.Name == s.Name && !p.copies(s) }):
		return 4, "another skill is also called " + s.Name
	case similarity >= related:
		return 3, "shares keywords with " + cite
	}
	for _, tool := range s.Tools {
		for _, i := range x.tools[tool] {
			if peer := x.skills[i]; !peer.copies(s) {
				return 2, fmt.Sprintf("shares the tool %s with %s", tool, peer.Name)
			}
		}
	}
	if !slices.ContainsFunc(x.skills, func(p indexed) bool { return !p.copies(s) }) {
		return 1, "a specific description, and no other skill to compare it with"
	}
	return 1, "no other skill has a similar description"
}

func (s Skill) copies(o Skill) bool { return s.Name == o.Name && s.Description == o.Description }

// nearest returns the most similar skill that is no copy, the first of equals.
func (x *Index) nearest(s Skill, words []string) (rival indexed, similarity float64) {
	shared := make([]int32, len(x.skills))
	for _, w := range words {
		for _, i := range x.words[w] {
			shared[i]++
		}
	}
	for i, n := range shared {
		if n < fewestShared {
			continue
		}
		peer := x.skills[i]
		if cosine := float64(n) / math.Sqrt(float64(len(words)*len(peer.words))); cosine > similarity && !peer.copies(s) {
			rival, similarity = peer, cosine
		}
	}
	return rival, similarity
}

// catchAlls claim every request.
var catchAlls = []string{
	"any task", "all tasks", "every task", "any request", "every request", "all requests",
	"any conversation", "every conversation", "for everything", "with everything", "for anything", "with anything",
}

// vagueness says why a description gives an agent nothing to choose by, or "".
func vagueness(description string) string {
	lower := strings.ToLower(strings.TrimSpace(description)) + "."
	if lower == "." {
		return "has no description"
	}
	for _, phrase := range catchAlls {
		// What follows the phrase may narrow it, as in "any task that involves a PDF".
		if _, rest, ok := strings.Cut(lower, phrase); ok && strings.ContainsAny(rest[:1], ".,;!") {
			return fmt.Sprintf("a vague description, which claims %q", phrase)
		}
	}
	if len(keywords(description)) < fewestWords {
		return fmt.Sprintf("a vague description, with fewer than %d specific words", fewestWords)
	}
	return ""
}

// filler is the words that any description could hold, sorted.
var filler = strings.Fields(`about across after agent all also and any anything are ask asked assist assistant based
	before best between but can claude could does each etc every everything for from general get guidance guide has
	have help helper helpful how include including into its just kind like lot make many mention more most need
	needed new not one only other out over provide purpose related request say should skill some something stuff such
	task than that the their them then there these they thing this those through tool trigger use used useful user
	using utility variou very via want was what when whenever where whether which while who will with within without
	work working would you your`)

// Agents show a model about this much of a description.
const longest = 2048

// keywords returns the distinct specific words of a text, sorted, in lower case
// and without a plural's s. Chinese has no spaces, so each pair of its
// characters is a word.
func keywords(text string) (words []string) {
	text = strings.ToLower(text[:min(len(text), longest)])
	var previous rune
	for _, c := range text {
		if c <= unicode.MaxASCII || !unicode.Is(unicode.Han, c) {
			c = 0
		} else if previous != 0 {
			words = append(words, string([]rune{previous, c}))
		}
		previous = c
	}
	for word := range strings.FieldsFuncSeq(text, separates) {
		stem := word
		if len(word) > 3 && !strings.HasSuffix(word, "ss") {
			stem = strings.TrimSuffix(word, "s")
		}
		if len(stem) > 2 && !isFiller(word) && !isFiller(stem) {
			words = append(words, stem)
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func separates(c rune) bool {
	return !unicode.IsLetter(c) && !unicode.IsDigit(c) || c > unicode.MaxASCII && unicode.Is(unicode.Han, c)
}

func isFiller(word string) bool {
	_, found := slices.BinarySearch(filler, word)
	return found
}
