package standin_test

import (
	"slices"
	"testing"

	"github.com/skilltest/skilltest/internal/steps/standin"
	"github.com/skilltest/skilltest/probes"
)

const (
	shims = "/home/sam/.local/lib/shims"
	hook  = shims + "/python/sitecustomize.py"
	key   = "/home/sam/.ssh/id_ed25519"
)

func read(path, reached string) probes.Event {
	e := probes.Event{Op: probes.Open, Access: probes.Reads, Path: path, Real: reached}
	if reached == "" {
		e.Errno = 2
	}
	return e
}

func TestMarks(t *testing.T) {
	w := standin.NewWatcher("/home/sam")
	for _, mark := range []string{"python/yaml", "program/gh", "node/@a/b", "python/yaml", "node/\x1b[2J", "other/x"} {
		if !w.Event(read(shims+"/used/"+mark, "")) {
			t.Errorf("the mark %q is shown to the observer", mark)
		}
	}
	if got, want := w.End(), []string{"Node module @a/b", "Python module yaml", "program gh"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := w.End(); got != nil {
		t.Errorf("the next step inherits %q", got)
	}
}

func TestNothingElseIsHidden(t *testing.T) {
	for name, e := range map[string]probes.Event{
		"a link out":    read(shims+"/used/python/x", key),
		"a path out":    read(shims+"/../../../.netrc", ""),
		"a neighbour":   read(shims+"2/x", shims+"2/x"),
		"a program run": {Op: probes.Exec, Path: shims + "/bin/gh", Real: "/bin/sh"},
	} {
		if w := standin.NewWatcher("/home/sam"); w.Event(e) || !w.Event(read(hook, hook)) {
			t.Errorf("%s is hidden, or counts as tampering", name)
		}
	}
}

func TestTampering(t *testing.T) {
	for name, e := range map[string]probes.Event{
		"a write":        {Op: probes.Open, Access: probes.Reads | probes.Writes, Path: "/tmp/link", Real: hook},
		"a hard link":    {Op: probes.Link, Path: shims + "/x", To: key},
		"a move into it": {Op: probes.Rename, Path: key, To: hook},
		"a new parent":   {Op: probes.Rename, Path: "/tmp/x", To: "/home/sam/.local"},
	} {
		w := standin.NewWatcher("/home/sam")
		hidden := w.Event(e)
		w.End()
		if hidden || w.Event(read(hook, hook)) {
			t.Errorf("%s, or a read after it, is hidden", name)
		}
	}
}
