package docker

import (
	"bytes"
	"os"
	"testing"

	"github.com/skilltest/skilltest/internal/testenv"
)

func TestDigestTellsBuildsApart(t *testing.T) {
	guest, err := identify(testenv.Binary(t))
	must(t, err)
	other, err := identify(testenv.Build(t, "sandbox/sandboxtest/internal/actor"))
	must(t, err)
	if guest.digest == other.digest {
		t.Error("two programs have one digest")
	}
	guest.path = other.path
	if _, err := guest.read(); err == nil {
		t.Error("a replaced binary was read as the guest")
	}

	// Packagers often build with no id.
	content, err := os.ReadFile(other.path)
	must(t, err)
	content = bytes.ReplaceAll(content, []byte(".note.go.buildid"), []byte(".note.go.removed"))
	first, err := describe("", bytes.NewReader(content))
	must(t, err)
	second, err := describe("", bytes.NewReader(append(content, 0)))
	must(t, err)
	if first.digest == second.digest {
		t.Error("without a build id, the content does not count")
	}
}
