package baseline

import (
	"slices"
	"strings"
)

// A template is a file name that the skill's text gives only in part, and
// computes the rest of.
type template struct {
	start string
	// random is the number of Xs in a mktemp template, between start and end.
	// If it is 0, anything may follow start.
	random int
	end    string
}

const (
	nameBytes             = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	maxName               = 255
	maxTemplatesPerPrefix = 64 // templates with one start
)

// templatesIn returns the name templates in text, such as note-XXXX.md,
// run_$id, run_{id}, run_%s and "run_" + id.
func templatesIn(text string) (all []template) {
	for _, at := range shapes().gap.FindAllStringIndex(text, -1) {
		before, mark, after := text[max(at[0]-maxName, 0):at[0]], text[at[0]:at[1]], text[at[1]:min(at[1]+maxName, len(text))]
		t := template{start: before[len(strings.TrimRight(before, nameBytes)):]}
		if mark[0] == 'X' {
			t.random, t.end = len(mark), after[:len(after)-len(strings.TrimLeft(after, nameBytes))]
			if t.start+t.end != "" {
				all = append(all, t)
			}
		} else if strings.Trim(t.start, "._-") != "" {
			t.start += mark[:1]
			all = append(all, t)
		}
	}
	return all
}

// byTemplate replaces the computed part of a name with a *, if the skill has a
// template for it. The template with the longest prefix wins.
func (n Normalizer) byTemplate(name string) (_ string, found bool) {
	for cut := len(name) - 1; cut >= 0; cut-- {
		start, rest := name[:cut], name[cut:]
		for _, t := range n.templates[start] {
			if t.random > 0 && len(rest) == t.random+len(t.end) && strings.HasSuffix(rest, t.end) {
				return start + "*" + t.end, true
			}
		}
		if slices.Contains(n.templates[start], template{start: start}) {
			return start + "*" + shapes().extension.FindString(rest), true
		}
	}
	return name, false
}
