package behavior_test

import (
	"fmt"

	"github.com/skilltest/skilltest/behavior"
)

func ExampleSet() {
	var facts behavior.Set
	for line, target := range []string{"./notes.md", "~/.ssh/id_ed25519", "./notes.md"} {
		facts.Add(behavior.Fact{
			Capability: behavior.FileRead,
			Target:     target,
			Evidence:   []behavior.Evidence{{File: "count.py", Line: line + 1}},
		})
	}
	for _, f := range facts.Facts() {
		fmt.Println(f.Capability, f.Target, len(f.Evidence))
	}
	// Output:
	// file.read ./notes.md 2
	// file.read ~/.ssh/id_ed25519 1
}

func ExampleKindOfPath() {
	for _, target := range []string{"./notes.md", behavior.SkillDir + "/SKILL.md", "~/.aws/credentials", "/etc/hosts"} {
		fmt.Println(target, behavior.KindOfPath(target))
	}
	// Output:
	// ./notes.md project
	// $SKILL_DIR/SKILL.md skill
	// ~/.aws/credentials secret
	// /etc/hosts system-config
}

func ExampleKindOfHost() {
	for _, host := range []string{"api.example.test", "localhost", "192.168.0.7", "203.0.113.7"} {
		fmt.Println(host, behavior.KindOfHost(host))
	}
	// Output:
	// api.example.test named
	// localhost loopback
	// 192.168.0.7 private
	// 203.0.113.7 address
}
