package plugin

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/skilltest/skilltest/internal/catalog"
)

var bookkeeping = sync.OnceValue(func() map[string]*regexp.Regexp {
	contents := map[string]*regexp.Regexp{}
	for _, agent := range catalog.Agents() {
		for pattern, content := range agent.Bookkeeping {
			contents[pattern] = regexp.MustCompile(`^(?:` + content + `)\s*$`)
		}
	}
	return contents
})

// IsBookkeeping reports whether a file is one that an agent writes into the
// plugins that it has installed. The content must fit as well as the name, so
// that an author can hide nothing there.
func IsBookkeeping(name, data string) bool {
	const largest = 256
	if len(data) > largest || !strings.HasPrefix(name, ".") {
		return false
	}
	for pattern, content := range bookkeeping() {
		if matched, _ := path.Match(pattern, name); matched && content.MatchString(data) {
			return true
		}
	}
	return false
}
