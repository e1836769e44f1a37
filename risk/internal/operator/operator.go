// Package operator says who answers for a host.
package operator

import (
	_ "embed"
	"strings"
	"sync"

	"github.com/skilltest/skilltest/internal/catalog/table"
)

//go:embed operators.txt
var text string

type tables struct {
	domains, clients map[string]string
}

var load = sync.OnceValue(func() tables {
	t := tables{map[string]string{}, map[string]string{}}
	for _, columns := range table.Lines(text) {
		for domain := range strings.FieldsSeq(columns[1]) {
			t.domains[domain] = columns[0]
		}
		for client := range strings.FieldsSeq(columns[2]) {
			t.clients[client] = columns[0]
		}
	}
	return t
})

// OfHost returns the operator of a host, or "" if it is not known.
func OfHost(host string) string {
	if name, ok := load().domains["="+host]; ok {
		return name
	}
	for more := true; more; _, host, more = strings.Cut(host, ".") {
		if name, ok := load().domains[host]; ok {
			return strings.TrimPrefix(name, "-")
		}
	}
	return ""
}

// OfClient returns the operator that a program signs in to, or "".
func OfClient(program string) string { return load().clients[program] }
