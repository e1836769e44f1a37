package rules

import (
	"strings"
	"testing"
)

func TestAPatternWithAnUnknownLabelDoesNotLoad(t *testing.T) {
	for _, text := range []string{"file.write startpu", "net.send <- file.read !secret,env_file"} {
		if err := new(Pattern).UnmarshalText([]byte(text)); err == nil || !strings.Contains(err.Error(), "no label is called") {
			t.Errorf("%q: %v", text, err)
		}
	}
}
