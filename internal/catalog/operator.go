package catalog

import (
	"strings"
	"sync"

	"github.com/skilltest/skilltest/internal/catalog/table"
)

var operators = sync.OnceValues(func() (byDomain, byClient map[string]string) {
	byDomain, byClient = map[string]string{}, map[string]string{}
	for _, columns := range table.Lines(string(read("operators.txt"))) {
		for domain := range strings.FieldsSeq(columns[1]) {
			byDomain[domain] = columns[0]
		}
		for client := range strings.FieldsSeq(columns[2]) {
			byClient[client] = columns[0]
		}
	}
	return byDomain, byClient
})

// OperatorOfHost returns who runs a host, or "" if that is not known.
func OperatorOfHost(host string) string {
	byDomain, _ := operators()
	if name, ok := byDomain["="+host]; ok {
		return name
	}
	for more := true; more; _, host, more = strings.Cut(host, ".") {
		if name, ok := byDomain[host]; ok {
			return strings.TrimPrefix(name, "-")
		}
	}
	return ""
}

// OperatorOfClient returns who runs the service that a program signs in to, or "".
func OperatorOfClient(program string) string {
	_, byClient := operators()
	return byClient[program]
}
