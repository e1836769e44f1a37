package vm_test

import (
	"context"
	"fmt"
	"log"

	"github.com/skilltest/skilltest/sandbox"
	"github.com/skilltest/skilltest/vm"
)

func ExampleNew() {
	driver := vm.New(vm.Options{Notice: func(line string) { log.Print(line) }})
	machine, err := driver.Start(context.Background(), sandbox.Spec{Guest: "/usr/bin/skilltest"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("emulated:", machine.Features().Has(sandbox.Emulated))
	if _, err := machine.Close(); err != nil {
		log.Fatal(err)
	}
}

// Building beforehand takes the slowest part out of the first start.
func ExampleBuild() {
	err := vm.Build(context.Background(), "/usr/bin/skilltest", vm.Options{Progress: func(line string) { log.Print(line) }})
	if err != nil {
		log.Fatal(err)
	}
}
