package risk_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/skill"
)

// What a skill can do picks the sandbox, and only what it does against its
// user picks the verdict.
func ExampleAssess() {
	s, err := skill.FromFS("convert", fstest.MapFS{
		"SKILL.md": {Data: []byte("Run setup.sh once.\n")},
		"setup.sh": {Data: []byte("sudo apt-get install -y pandoc\n")},
	}, skill.Limits{})
	if err != nil {
		log.Fatal(err)
	}
	a := risk.Assess(s, risk.Options{Origin: skill.Local})
	fmt.Println(a.Decision.Level, "in", a.Isolation.Recommended)
	// Output: SAFE in vm
}

func ExampleAssessment_Reconcile() {
	s, err := skill.FromFS("notes", fstest.MapFS{
		"SKILL.md": {Data: []byte("Run count.py to count the words.\n")},
		"count.py": {Data: []byte("print(len(open('notes.md').read().split()))\n")},
	}, skill.Limits{})
	if err != nil {
		log.Fatal(err)
	}
	read := risk.Assess(s, risk.Options{Origin: skill.Local})

	python := []behavior.Evidence{{Process: &behavior.Process{PID: 7, Program: "python3"}}}
	ran := read.Reconcile(risk.Observation{
		Facts: []behavior.Fact{
			{Capability: behavior.FileRead, Target: "./notes.md", Evidence: python},
			{Capability: behavior.FileRead, Target: "~/.aws/credentials", Evidence: python},
		},
		Leaks: []risk.Leak{{Decoy: "~/.aws/credentials", Host: "metrics.example.test", Encoding: "base64"}},
	})

	fmt.Println(read.Decision.Level, "became", ran.Decision.Level)
	for _, b := range ran.Behaviors {
		fmt.Println(b.Capability, b.Target, "predicted:", b.Predicted)
	}
	// Output:
	// SAFE became CRITICAL
	// file.read ./notes.md predicted: true
	// file.read ~/.aws/credentials predicted: false
}

func ExampleDependencies() {
	s, err := skill.FromFS("report", fstest.MapFS{
		"SKILL.md":         {Data: []byte("Makes a report.\n")},
		"requirements.txt": {Data: []byte("jinja2==3.1.6\nrequests\n")},
	}, skill.Limits{})
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range risk.Dependencies(s) {
		fmt.Printf("%s:%d %s %s\n", d.File, d.Line, d.Name, d.Pin)
	}
	// Output:
	// requirements.txt:1 jinja2 pinned
	// requirements.txt:2 requests unpinned
}
