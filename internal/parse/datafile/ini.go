package datafile

import "strings"

// INI reads lines of key=value, as in a .env file, under any [section] headings.
// It passes over any other line.
func INI(text string) (root Node) {
	section, n := &root, 0
	for line := range strings.Lines(text) {
		n++
		line = strings.TrimPrefix(strings.TrimSpace(line), "export ")
		at := strings.IndexAny(line, "=:")
		switch {
		case line == "" || line[0] == '#' || line[0] == ';':
		case line[0] == '[':
			root.Children = append(root.Children, Node{Key: strings.Trim(line, "[]"), Line: n})
			section = &root.Children[len(root.Children)-1]
		case at > 0:
			value, _, _ := strings.Cut(line[at+1:], " #")
			section.Children = append(section.Children, Node{Key: strings.TrimSpace(line[:at]), Text: strings.Trim(value, " \t\"'"), Line: n})
		}
	}
	return root
}
