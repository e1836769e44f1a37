package baseline

import (
	"slices"
	"strings"
)

// A template is a name of which a skill spells only a part, and computes the rest.
type template struct {
	start string
	// random counts the Xs of a template for mktemp, which end follows. If it is
	// 0, anything may follow start.
	random int
	end    string
}

const (
	nameBytes             = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	maxName               = 255
	maxTemplatesPerPrefix = 64 // templates with one start
)

// templatesIn finds such as note-XXXX.md, run_$id, run_{id}, run_%s and "run_" + id.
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

// byTemplate puts a * for the computed part of a name, if the skill has a
// template for it. The one that spells the most is taken.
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
