package skill_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/skilltest/skilltest/skill"
)

func ExampleDiscover() {
	found, err := skill.Discover("testdata")
	if err != nil {
		log.Fatal(err)
	}
	for _, loc := range found {
		s, err := skill.Load(loc, skill.Limits{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%s %s: %s\n", s.Kind(), loc.Rel, s.FrontMatter().Description)
	}
	// Output: skill greeter: Greets the user by name.
}

func ExampleFromFS() {
	s, err := skill.FromFS("notes", fstest.MapFS{
		"SKILL.md":  {Data: []byte("Take notes.\n")},
		"model.bin": {Data: make([]byte, 2048)},
	}, skill.Limits{FileBytes: 1024})
	if err != nil {
		log.Fatal(err)
	}
	for _, u := range s.Unread() {
		fmt.Printf("%s: %s\n", u.Path, u.Reason)
	}
	// Output: model.bin: larger than the limit of 1024 bytes a file (--max-file-bytes)
}

func ExampleParseFrontMatter() {
	// The second colon makes this invalid YAML, but agents load it.
	f := skill.ParseFrontMatter("---\ndescription: Use when: tidying\nallowed-tools: Read, Bash(git add:*)\n---\n")
	fmt.Printf("%s\n%q\n", f.Description, f.AllowedTools)
	// Output:
	// Use when: tidying
	// ["Read" "Bash(git add:*)"]
}
