package sandbox_test

import (
	"context"
	"fmt"

	"github.com/skilltest/skilltest/sandbox"
	"github.com/skilltest/skilltest/sandbox/docker"
	"github.com/skilltest/skilltest/sandbox/worktree"
	"github.com/skilltest/skilltest/vm"
)

// Find the lightest sandbox that observes the network and caps memory here.
func ExampleDriver() {
	for _, driver := range []sandbox.Driver{worktree.New(), docker.New(docker.Options{}), vm.New(vm.Options{})} {
		features, err := driver.Check(context.Background())
		if err != nil {
			fmt.Printf("no %s: %v\n", driver.Name(), err)
		} else if features.Has(sandbox.OwnNetwork | sandbox.CapsMemory) {
			fmt.Println("use", driver.Name())
			break
		}
	}
}

func ExampleFeatures_Has() {
	features := sandbox.OwnFiles | sandbox.OwnNetwork
	fmt.Println(features.Has(sandbox.OwnNetwork))
	fmt.Println(features.Has(sandbox.OwnNetwork | sandbox.Sudo))
	// Output:
	// true
	// false
}
