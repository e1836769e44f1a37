// Package boot is the first code that runs in a container. It does what the
// engine cannot be asked to do, and then becomes the guest.
package boot

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/skilltest/skilltest/internal/guest"
	"github.com/skilltest/skilltest/internal/host/reexec"
)

const (
	// HostAddress is the loopback address of the sandbox's own name.
	HostAddress = "127.0.1.1"

	// Threads is how many of the container's processes the guest takes for itself.
	Threads = 32

	configVar = "INIT_CONFIG"
)

// Stage is the argument that makes skilltest run as the container's init. It
// writes one byte to standard output before the guest's stream begins.
var Stage = reexec.Register("docker", func([]string) error {
	var c guest.Config
	if err := json.Unmarshal([]byte(os.Getenv(configVar)), &c); err != nil {
		return fmt.Errorf("reading the configuration: %w", err)
	}
	if err := prepare(&c); err != nil {
		return err
	}
	if _, err := os.Stdout.Write([]byte{0}); err != nil {
		return err
	}
	return guest.ServeStdio(c)
})

// Env is the stage's environment, which unlike its arguments no step can read.
func Env(c guest.Config) []string {
	text, _ := json.Marshal(c) // every field of Config can be encoded
	return []string{configVar + "=" + string(text), "GOMAXPROCS=2", "GODEBUG="}
}
