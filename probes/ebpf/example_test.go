package ebpf_test

import (
	"fmt"
	"log"
	"os"
	"os/exec"

	"github.com/skilltest/skilltest/probes"
	"github.com/skilltest/skilltest/probes/ebpf"
)

// The caller stands for the guest here, so the probe reports its children and
// nothing else on the machine. A sandbox gives its own scope.
func Example() {
	probe, err := ebpf.Load()
	if err != nil {
		log.Fatal(err)
	}
	defer probe.Close()

	err = probe.Watch(probes.Scope{GuestPID: os.Getpid()}, func(e probes.Event) {
		fmt.Println(e.PID, e.Op, e.Path)
	})
	if err == nil {
		err = exec.Command("cat", "/etc/passwd").Run()
	}
	if err != nil {
		log.Print(err)
		return
	}
	if lost, err := probe.Flush(); lost > 0 || err != nil {
		log.Printf("the evidence is incomplete: %d events lost, %v", lost, err)
	}
}
