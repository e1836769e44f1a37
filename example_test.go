package skilltest_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/skilltest/skilltest"
)

func ExampleScan() {
	report, err := skilltest.Scan(context.Background(), "examples/word-count", skilltest.ScanOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Skill, report.Decision.Level, skilltest.Decide(report, false))
	// Output: word-count SAFE pass
}

func ExampleScanAll() {
	for result, err := range skilltest.ScanAll(context.Background(), "examples", skilltest.ScanOptions{}) {
		switch {
		case err != nil:
			log.Fatal(err)
		case result.Err != nil:
			fmt.Println(result.Path, "was not judged:", result.Err)
		default:
			fmt.Println(result.Path, result.Report.Decision.Level)
		}
	}
	// Output:
	// notes-helper SAFE
	// word-count SAFE
}

func ExampleRun() {
	skilltest.Init() // first in main

	report, err := skilltest.Run(context.Background(), "examples/notes-helper", skilltest.RunOptions{
		Sandbox: skilltest.SandboxOptions{StepTimeout: time.Minute},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Decision.Level, report.Run.Outcome, report.Run.Sandbox)
	for _, step := range report.Run.Steps {
		if step.Status != skilltest.StepCompleted {
			fmt.Printf("%q: %s\n", step.Command, step.Reason)
		}
	}
}

func ExampleError() {
	_, err := skilltest.Scan(context.Background(), "examples", skilltest.ScanOptions{})
	if e, ok := errors.AsType[*skilltest.Error](err); ok && e.Code == skilltest.CodeSkillAmbiguous {
		fmt.Println("set Skill, or use ScanAll")
	}
	// Output: set Skill, or use ScanAll
}
