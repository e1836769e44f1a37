package ledger

import (
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/report"
)

func TestALaterFormatIsNotGuessedAt(t *testing.T) {
	records := &Ledger{t.TempDir()}
	if err := records.Put(Record{Schema: "skilltest.install/v2", Dir: "/srv/notes", Files: map[string]string{}, Report: &report.Report{}}); err != nil {
		t.Fatal(err)
	}
	if _, err := records.Get("/srv/notes"); err == nil || !strings.Contains(err.Error(), "skilltest.install/v2") {
		t.Errorf("got %v", err)
	}
}
