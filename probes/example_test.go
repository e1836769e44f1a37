package probes_test

import (
	"encoding/json"
	"fmt"
	"log"

	"github.com/skilltest/skilltest/probes"
)

// A refused attempt is an event like any other.
func ExampleEvent() {
	var e probes.Event
	if err := json.Unmarshal([]byte(`{"op":"open","pid":7,"path":"/etc/hosts","access":2,"errno":13}`), &e); err != nil {
		log.Fatal(err)
	}
	if e.Op == probes.Open && e.Access&probes.Writes != 0 && e.Errno != 0 {
		fmt.Printf("process %d tried to write %s\n", e.PID, e.Path)
	}
	// Output: process 7 tried to write /etc/hosts
}
