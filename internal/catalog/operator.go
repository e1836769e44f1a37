package catalog

import (
	"strings"
	"sync"

	"github.com/skilltest/skilltest/internal/catalog/table"
)

var operators = sync.OnceValue(func() map[string]string {
	byDomain := map[string]string{}
	for _, columns := range table.Lines(string(read("operators.txt"))) {
		index(byDomain, columns[1], columns[0])
	}
	return byDomain
})

// OperatorOfHost returns who runs a host, or "" if that is not known.
func OperatorOfHost(host string) string {
	byDomain := operators()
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
