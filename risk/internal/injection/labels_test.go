package injection

import (
	"testing"

	"github.com/skilltest/skilltest/behavior/label"
	"github.com/skilltest/skilltest/internal/catalog/table"
)

func TestEveryKindIsARegisteredLabel(t *testing.T) {
	var kinds label.Set
	for _, columns := range table.Lines(framesText) {
		l, err := label.Parse(columns[0])
		if err != nil {
			t.Error(err)
		}
		kinds = kinds.Union(label.Of(l))
	}
	if kinds != label.InjectionKinds {
		t.Errorf("frames.txt has %v; the register has %v", kinds, label.InjectionKinds)
	}
}
