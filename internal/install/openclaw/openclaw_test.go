package openclaw

import (
	"io"
	"strings"
	"testing"
	"time"
)

func TestAnswerBlocksWhenTimeRunsOut(t *testing.T) {
	silent, w := io.Pipe()
	defer w.Close()
	got := Answer(t.Context(), silent, Options{Timeout: time.Millisecond})
	if got.Decision != "block" || !strings.Contains(got.Reason, "no verdict within 1ms") {
		t.Errorf("got %+v", got)
	}
}
