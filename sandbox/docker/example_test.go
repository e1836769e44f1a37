package docker_test

import (
	"context"
	"fmt"
	"log"

	"github.com/skilltest/skilltest/sandbox"
	"github.com/skilltest/skilltest/sandbox/docker"
)

func ExampleNew() {
	driver := docker.New(docker.Options{Progress: func(line string) { log.Print(line) }})
	container, err := driver.Start(context.Background(), sandbox.Spec{
		Guest:  "/usr/bin/skilltest",
		Limits: sandbox.Limits{Memory: 256 << 20},
	})
	if err != nil {
		log.Fatal(err)
	}
	_, local := container.Scope()
	fmt.Println("a probe on this host can watch it:", local)
	if _, err := container.Close(); err != nil {
		log.Fatal(err)
	}
}
