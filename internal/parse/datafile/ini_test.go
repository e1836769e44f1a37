package datafile_test

import (
	"testing"

	"github.com/skilltest/skilltest/internal/parse/datafile"
)

func TestINI(t *testing.T) {
	tree := datafile.INI("# A=1\nexport A=\"x=y\" # note\nstray\n[s]\nurl: https://a.test\n")
	if a, url := tree.Get("A").Text, tree.Get("s").Get("url"); a != "x=y" || url.Text != "https://a.test" || url.Line != 5 || len(tree.Children) != 2 {
		t.Errorf("got %+v", tree)
	}
}
