// Skilltest reads an agent skill, predicts what it will do, runs it in a
// sandbox, and reports the difference.
package main

import (
	"os"

	"github.com/skilltest/skilltest/internal/stage"
)

func main() {
	if code, ok := stage.Run(os.Args); ok {
		os.Exit(code)
	}
}
