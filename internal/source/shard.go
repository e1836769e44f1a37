package source

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Shard is one of several equal parts of a source's subjects. The zero value
// is all of them.
type Shard struct{ index, count int }

// Set reads "I/N", with I counted from 1.
func (s *Shard) Set(text string) error {
	i, n, _ := strings.Cut(text, "/")
	index, errIndex := strconv.Atoi(i)
	count, errCount := strconv.Atoi(n)
	if errIndex != nil || errCount != nil || index < 1 || index > count {
		return errors.New("give I/N with I from 1 to N, such as 1/4")
	}
	*s = Shard{index, count}
	return nil
}

func (s *Shard) String() string {
	if s.count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.index, s.count)
}

// of deals subjects out in turn, since neighbours tend to take as long as each other.
func (s *Shard) of(subjects []Subject) (part []Subject) {
	if s.count == 0 {
		return subjects
	}
	for i, subject := range subjects {
		if i%s.count == s.index-1 {
			part = append(part, subject)
		}
	}
	return part
}
