package advisory

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/skilltest/skilltest/internal/host/cache"
)

// format is the version of the cache's files. Change it when their meaning
// changes.
const format = "v1"

// A store keeps answers in memory for this process, and on disk for the next.
// It is only a cache, so a file that cannot be read or written is passed over.
type store struct {
	api string
	dir string // "" keeps nothing on disk
	ttl time.Duration

	mu     sync.Mutex
	memory map[query][]record
}

// An answer is the content of one file.
type answer struct {
	Fetched time.Time `json:"fetched"`
	Records []record  `json:"records"`
}

func newStore(api string, ttl time.Duration) *store {
	s := &store{api: api, ttl: ttl, memory: map[query][]record{}}
	if dir, err := cache.Dir(); err == nil && ttl > 0 {
		s.dir = filepath.Join(dir, "advisories", format)
	}
	return s
}

// path returns the cache file of a query. It includes the API's URL, so that
// one server's results are never used for another.
func (s *store) path(q query) string {
	return filepath.Join(s.dir, fmt.Sprintf("%x.json", sha256.Sum256([]byte(s.api+"\n"+q.ecosystem+"\n"+q.String()))))
}

func (s *store) get(q query) ([]record, bool) {
	s.mu.Lock()
	records, ok := s.memory[q]
	s.mu.Unlock()
	if ok || s.dir == "" {
		return records, ok
	}
	var a answer
	data, err := os.ReadFile(s.path(q))
	if err != nil || json.Unmarshal(data, &a) != nil {
		return nil, false
	}
	if age := time.Since(a.Fetched); age < 0 || age >= s.ttl {
		return nil, false
	}
	return a.Records, true
}

func (s *store) put(q query, records []record) {
	s.mu.Lock()
	s.memory[q] = records
	s.mu.Unlock()
	if s.dir == "" || os.MkdirAll(s.dir, 0o700) != nil {
		return
	}
	file, err := os.CreateTemp(s.dir, "new-")
	if err != nil {
		return
	}
	err = json.NewEncoder(file).Encode(answer{time.Now(), records})
	if file.Close() != nil || err != nil || os.Rename(file.Name(), s.path(q)) != nil {
		os.Remove(file.Name())
	}
}
