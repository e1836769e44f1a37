package fakenet

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestLocalHostStreamsUntilTheClientLeaves(t *testing.T) {
	b := newBench(t)
	b.opts.Local = map[string]func(*http.Request) *http.Response{"local.test": func(req *http.Request) *http.Response {
		out, in := io.Pipe()
		go func() { _, _ = io.Copy(in, req.Body) }()
		context.AfterFunc(req.Context(), func() { in.Close() })
		return &http.Response{StatusCode: http.StatusOK, ContentLength: -1, Body: out}
	}}
	conn := b.dial("local.test:80")
	_ = conn.SetDeadline(time.Now().Add(10 * time.Second))
	_, _ = io.WriteString(conn, "POST /v1 HTTP/1.1\r\nHost: local.test\r\nContent-Length: 5\r\n\r\nfirst")
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	first, err := io.ReadAll(io.LimitReader(resp.Body, 5))
	conn.Close()
	b.serving.Wait()
	if string(first) != "first" || len(b.seen) == 0 {
		t.Fatalf("read %q, %v", first, err)
	}
	if e := b.seen[len(b.seen)-1]; !e.Local || e.Relayed || string(e.Body) != "first" {
		t.Errorf("recorded %+v", e)
	}
}

func TestLocalHostGetsOnlyWhatWasRecorded(t *testing.T) {
	b := newBench(t)
	b.opts.Local = map[string]func(*http.Request) *http.Response{"local.test": func(req *http.Request) *http.Response {
		return &http.Response{StatusCode: http.StatusTeapot, ContentLength: req.ContentLength, Body: req.Body}
	}}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, "plain")
	w.Close()
	if _, _, got := b.do("POST", "https://local.test/", packed.String(), "Content-Encoding", "gzip"); got != "plain" {
		t.Errorf("a compressed body came as %q", got)
	}
	if status, _, _ := b.do("POST", "http://local.test/", strings.Repeat("x", maxBody+1)); status != http.StatusRequestEntityTooLarge {
		t.Errorf("a body that was cut got %d", status)
	}
	if status, _, _ := b.do("POST", "http://other.test/", "", "Host", "local.test"); status == http.StatusTeapot {
		t.Error("a Host field chose who answers")
	}
}
