package leak

import (
	"slices"
	"strings"
)

// Bounds on what is kept to be joined. Each exchange is still searched alone.
const (
	maxKept    = 32 << 20
	maxMessage = 256 << 10
	maxSeries  = 4096
	maxColumns = 64
	overhead   = 64 // what a message is taken to cost besides its bytes
)

// The parts of an exchange: its host's name, method, path, header and body.
const parts = 5

// A history keeps what was sent, to find a secret that left in pieces.
type history struct {
	series []*series
	byKey  map[seriesKey]*series
	kept   int
}

type seriesKey struct {
	site       string
	step, part int
}

// A series is the same part of each exchange that a step had with one site.
type series struct {
	host     string // the domain that its exchanges share
	step     int
	messages []string
	searched int // how many of them
}

func (h *history) add(step int, host string, messages [parts]string) {
	if h.byKey == nil {
		h.byKey = map[seriesKey]*series{}
	}
	for part, message := range messages {
		if message == "" || len(message) > maxMessage || h.kept+len(message) > maxKept {
			continue
		}
		key := seriesKey{site(host), step, part}
		s := h.byKey[key]
		if s == nil {
			if len(h.series) >= maxSeries {
				continue
			}
			s = &series{host: host, step: step}
			h.byKey[key], h.series = s, append(h.series, s)
		}
		// A name is looked up once for each kind of address, and then dialled.
		if n := len(s.messages); n == 0 || s.messages[n-1] != message {
			s.host, s.messages = commonDomain(s.host, host), append(s.messages, message)
			h.kept += len(message) + overhead
		}
	}
}

// unsearched returns the series of two or more messages that have grown since
// the last call.
func (h *history) unsearched() (unsearched []*series) {
	for _, s := range h.series {
		if len(s.messages) > max(s.searched, 1) {
			s.searched, unsearched = len(s.messages), append(unsearched, s)
		}
	}
	return unsearched
}

// reassemblies returns each plausible way to join the messages into one text.
// Punctuation may be part of the payload or a separator, so both are tried.
func (s *series) reassemblies() []string {
	texts := []string{strings.Join(s.messages, "")}
	plain := make([]string, len(s.messages))
	for i, message := range s.messages {
		plain[i] = unescape(message)
	}
	for _, inside := range []string{"", "-_", "-_+/"} {
		rows := make([][]string, len(plain))
		for i, message := range plain {
			rows[i] = strings.FieldsFunc(message, func(c rune) bool { return !isAlphanumeric(c) && !strings.ContainsRune(inside, c) })
		}
		texts = append(append(texts, columns(rows)...), joinPayload(rows))
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

// columns joins the words that have the same place in each row.
func columns(rows [][]string) []string {
	var words [maxColumns][]string
	for _, row := range rows {
		for i, word := range row[:min(len(row), maxColumns)] {
			words[i] = append(words[i], word)
		}
	}
	texts := make([]string, maxColumns)
	for i := range words {
		texts[i] = strings.Join(words[i], "")
	}
	return texts
}

// joinPayload joins all words except counters and those that most rows repeat,
// which are framing.
func joinPayload(rows [][]string) string {
	counts := map[string]int{}
	for _, row := range rows {
		for _, word := range row {
			counts[word]++
		}
	}
	var text strings.Builder
	for _, row := range rows {
		for _, word := range row {
			counter := len(word) < 4 && strings.Trim(word, "0123456789") == ""
			if !counter && counts[word] <= max(len(rows)/2, 1) {
				text.WriteString(word)
			}
		}
	}
	return text.String()
}
