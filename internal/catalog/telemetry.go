package catalog

import (
	"strings"
	"sync"

	"github.com/skilltest/skilltest/internal/catalog/table"
)

// A Reporter is a program that reports its own use unless it is told not to.
type Reporter struct {
	Name   string
	OptOut string // as VARIABLE=value
}

type telemetryTables struct {
	hosts, modules map[string]string
	programs       map[string]Reporter
}

var telemetry = sync.OnceValue(func() telemetryTables {
	t := telemetryTables{map[string]string{}, map[string]string{}, map[string]Reporter{}}
	for _, columns := range table.Lines(string(read("telemetry.txt"))) {
		if columns[0] == "program" {
			index(t.programs, columns[2], Reporter{columns[1], columns[3]})
			continue
		}
		index(t.hosts, columns[2], columns[1])
		index(t.modules, columns[3], columns[1])
	}
	return t
})

// CollectorOfHost returns who collects telemetry at a host, or "".
func CollectorOfHost(host string) string {
	for more := true; more; _, host, more = strings.Cut(host, ".") {
		if name, ok := telemetry().hosts[host]; ok {
			return name
		}
	}
	return ""
}

// CollectorOfModule returns whose telemetry a library sends, or "".
func CollectorOfModule(module string) string {
	name, _ := byModule(telemetry().modules, module)
	return name
}

// ReporterNamed returns the program's entry, if it reports its own use.
func ReporterNamed(program string) (Reporter, bool) {
	r, ok := telemetry().programs[program]
	return r, ok
}
