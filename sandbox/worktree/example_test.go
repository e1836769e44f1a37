package worktree_test

import (
	"context"
	"fmt"
	"log"

	"github.com/skilltest/skilltest/sandbox"
	"github.com/skilltest/skilltest/sandbox/worktree"
)

func ExampleNew() {
	features, err := worktree.New().Check(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	if !features.Has(sandbox.OwnNetwork) {
		fmt.Println("reduced mode: steps get no sockets, so the network is not observed")
	}
}
