package extract

import (
	"testing"
	"testing/fstest"

	"github.com/skilltest/skilltest/skill"
)

func TestMentions(t *testing.T) {
	s, err := skill.FromFS("sample", fstest.MapFS{
		"SKILL.md":            {Data: []byte("Sets core.hooksPath. 使用ACME_KEY调用 https://eu.api.acme.test/v1.\n")},
		"a.js":                {Data: []byte("process.env.OTHER_KEY; get('pay.test.drop.invalid')\n")},
		"skilltest.plan.yaml": {Data: []byte("hosts: [plan.test]\n")},
	}, skill.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	m := MentionsOf(s)
	for name, want := range map[string]bool{
		"ACME_KEY": true, "OTHER_KEY": true, "eu.api.acme.test": true, "acme.test": true,
		"KEY": false, "pay.test": false, "cme.test": false, "plan.test": false,
	} {
		if m.Has(name) != want {
			t.Errorf("Has(%q) is not %v", name, want)
		}
	}
	if !m.InMain("core.hooksPath") || m.InMain("OTHER_KEY") {
		t.Error("InMain does not tell SKILL.md from a script")
	}
}
