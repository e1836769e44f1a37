package catalog

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/skilltest/skilltest/internal/catalog/table"
)

// A Service is one that a client signs in to.
type Service struct {
	Name     string
	Operator string // "" if the user configures the server
}

var clients = sync.OnceValues(func() (byProgram, byModule map[string]Service) {
	byProgram, byModule = map[string]Service{}, map[string]Service{}
	for _, columns := range table.Lines(string(read("clients.txt"))) {
		service := Service{cmp.Or(columns[1], columns[0]), strings.TrimPrefix(columns[0], "-")}
		index(byProgram, columns[2], service)
		index(byModule, columns[3], service)
	}
	return byProgram, byModule
})

func index[V Service | Reporter | string](by map[string]V, names string, value V) {
	for name := range strings.FieldsSeq(names) {
		by[name] = value
	}
}

// byModule looks up a module, and then each one that holds it.
func byModule[V Service | string](known map[string]V, module string) (value V, ok bool) {
	for value, ok = known[module]; !ok && strings.ContainsAny(module, "./"); value, ok = known[module] {
		module = module[:strings.LastIndexAny(module, "./")]
	}
	return value, ok
}

// ServiceOfProgram returns the service that a program is a client of, if any.
func ServiceOfProgram(program string) (Service, bool) {
	known, _ := clients()
	service, ok := known[program]
	return service, ok
}

// ServiceOfModule returns the service that a library is a client of, if any.
func ServiceOfModule(module string) (Service, bool) {
	_, known := clients()
	return byModule(known, module)
}

var offline = sync.OnceValue(func() (all []string) {
	for _, programs := range readSets("offline.txt") {
		all = append(all, programs...)
	}
	return all
})

// Knows reports whether the catalog says what a program does, or that it calls no service.
func Knows(program string) bool {
	_, isClient := ServiceOfProgram(program)
	return isClient || Program(program) != nil || Builtins.Has(program) || slices.Contains(offline(), program)
}
