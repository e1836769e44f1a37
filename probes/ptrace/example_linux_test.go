package ptrace_test

import (
	"fmt"
	"log"
	"os"

	"github.com/skilltest/skilltest/probes"
	"github.com/skilltest/skilltest/probes/ptrace"
)

// The program is its own launcher when it is started under that name.
func init() {
	if os.Args[0] == "example-launcher" {
		log.Fatal(ptrace.Exec(os.Args[1], os.Args[1:], nil))
	}
}

func Example() {
	trace, err := ptrace.Start(ptrace.Command{
		Path: "/proc/self/exe",
		Args: []string{"example-launcher", "/bin/sh", "-c", ": </etc/passwd"},
	}, func(e probes.Event) {
		if e.Path == "/etc/passwd" {
			fmt.Println(e.Op, e.Path)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
	<-trace.Done()
	fmt.Printf("exit %d, %d events lost\n", trace.Status().ExitStatus(), trace.Lost())
	// Output:
	// open /etc/passwd
	// exit 0, 0 events lost
}
