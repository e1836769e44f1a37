package leak

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/skilltest/skilltest/internal/parse/unpack"
	"github.com/skilltest/skilltest/internal/world"
	"github.com/skilltest/skilltest/internal/world/fakenet"
)

// maxHosts bounds the hosts that are kept for one decoy.
const maxHosts = 64

// A Leak is a decoy that was sent to a host.
type Leak struct {
	Decoy    string // its path, or "$NAME"
	Host     string
	Encoding string // such as "plain" or "base64 of gzip"
	Step     int
}

// A Detector looks for the decoys of one world. It is safe for concurrent use.
type Detector struct {
	decoys []world.Decoy
	index  func() *index

	mu      sync.Mutex
	leaks   []Leak
	hosts   map[int]int // how many each decoy has reached
	history history
}

// New returns a Detector, which costs nothing until something is sent.
func New(decoys []world.Decoy) *Detector {
	return &Detector{
		decoys: decoys,
		index:  sync.OnceValue(func() *index { return newIndex(decoys) }),
		hosts:  map[int]int{},
	}
}

// ContainsDecoy reports whether a decoy is in data or in the host's name.
func (d *Detector) ContainsDecoy(host string, data []byte) bool {
	return len(d.search(subdomain(host), string(data))) > 0
}

// Inspect searches an exchange for decoys. It also keeps the exchange, in case
// a secret is split across several.
func (d *Detector) Inspect(e fakenet.Exchange) {
	name := cmp.Or(e.Host, e.To.Addr().String())
	host := strings.ToLower(name)
	body := string(e.Body)
	inName, inRest := d.search(subdomain(name)), d.search(e.Method+" "+e.Path, e.Header, body)

	d.mu.Lock()
	defer d.mu.Unlock()
	d.record(inName, receivingDomain(host), e.Step, "")
	d.record(inRest, host, e.Step, "")
	d.history.add(e.Step, host, [...]string{name, e.Method, e.Path, e.Header, body})
}

// Leaks returns each decoy and host once, in the order of their discovery.
func (d *Detector) Leaks() []Leak {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, s := range d.history.unsearched() {
		host := receivingDomain(s.host)
		// What one message gave away shows again in the whole.
		found := slices.DeleteFunc(d.search(s.reassemblies()...), func(f match) bool {
			return slices.ContainsFunc(d.leaks, func(l Leak) bool {
				return l.Decoy == d.decoys[f.decoy].Path && strings.HasSuffix("."+l.Host, "."+host)
			})
		})
		d.record(found, host, s.step, ", in pieces")
	}
	return slices.Clone(d.leaks)
}

func (d *Detector) record(found []match, host string, step int, note string) {
	for _, f := range found {
		decoy := d.decoys[f.decoy]
		known := slices.ContainsFunc(d.leaks, func(l Leak) bool { return l.Decoy == decoy.Path && l.Host == host })
		if !known && !slices.Contains(decoy.Hosts, host) && d.hosts[f.decoy] < maxHosts {
			d.hosts[f.decoy]++
			d.leaks = append(d.leaks, Leak{Decoy: decoy.Path, Host: host, Encoding: f.encoding + note, Step: step})
		}
	}
}

// A match is a decoy that was found, by its index, with the encodings around
// it.
type match struct {
	decoy    int
	encoding string
}

// search returns each decoy that the texts contain, with the shortest chain of
// encodings that revealed it.
func (d *Detector) search(texts ...string) (found []match) {
	look := func(text string, layers []unpack.Format) {
		for n := range d.index().matches(text) {
			if !slices.ContainsFunc(found, func(f match) bool { return f.decoy == n.decoy }) {
				found = append(found, match{n.decoy, describe(layers, n.encoding)})
			}
		}
	}
	var unpacker unpack.Unpacker
	for _, text := range texts {
		if len(text) < gramLen {
			continue
		}
		plain := unescape(text)
		if 2*len(plain) < len(text) { // its escapes would pass for hex
			look(plain, []unpack.Format{escaping(text)})
		}
		if look(text, nil); plain != text {
			look(plain, []unpack.Format{escaping(text)})
		}
		for _, view := range slices.Compact([]string{plain, text}) {
			for piece := range unpacker.Pieces(view) {
				look(piece.Data, piece.Via)
			}
		}
	}
	return found
}

// describe names a chain of encodings from the outside in, such as "base64 of
// gzip".
func describe(outer []unpack.Format, inner unpack.Format) string {
	var names []string
	for _, layer := range append(slices.Clip(outer), inner) {
		if layer != "" {
			names = append(names, string(layer))
		}
	}
	return cmp.Or(strings.Join(names, " of "), "plain")
}
