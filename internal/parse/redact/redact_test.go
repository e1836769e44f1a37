package redact_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/skilltest/skilltest/internal/parse/redact"
)

const (
	capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	mixed    = capitals + "abcdefghijklmnopqrstuvwxyz0189"
)

// random makes the keys, so that none is written in this file.
func random(alphabet string, n int) string {
	r := rand.New(rand.NewPCG(1, 2))
	b := make([]byte, n)
	for i := range b {
		b[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(b)
}

func TestMasks(t *testing.T) {
	pem := func(edge string) string { return "-----" + edge + " RSA PRIVATE KEY-----" }
	for template, value := range map[string]string{
		"id=AKIA@;":                        random(capitals, 16),
		`"a\nghp_@"`:                       random(mixed, 36),
		"?k%3Dsk-ant-@&x":                  random(mixed, 60),
		"https://api.test/AIza@/v1":        random(mixed, 35),
		"Authorization: Bearer @":          random(mixed, 40),
		`{\"client_secret\": \"@\"}`:       random(mixed, 32),
		"export WEATHER_API_KEY=@":         random("0123456789abcdef", 32),
		"postgres://app:@" + "\x00db/x":    "7" + random(mixed, 14),
		pem("BEGIN") + "@" + pem("END"):    `\n` + random(mixed, 64) + `\n`,
		"cut short: " + pem("BEGIN") + "@": " " + random(mixed, 64),
	} {
		fill := func(s string) string { return strings.NewReplacer("@", s, "\x00", "@").Replace(template) }
		if got, want := redact.Text(fill(value)), fill(redact.Mask); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestLeavesPlaceholdersAndNames(t *testing.T) {
	for _, text := range []string{
		"AKIA" + "IOSFODNN7EXAMPLE",
		"ghp_" + strings.Repeat("x", 36),
		"sk-" + "abcdefghijklmnopqrstuvwxyz1234567890",
		"task-" + random(mixed, 40),
		"API_KEY=your-api-key-goes-here-0001",
		"token = process.env.DEPLOYMENT_TOKEN_V2",
		"secret: projects/p1/secrets/database/versions/2",
		"next_page_token: " + random(mixed, 40),
		"digest: sha256:" + random("0123456789abcdef", 64),
		"postgres://user:password123@db.test/x",
		"-----BEGIN " + "PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
	} {
		if got := redact.Text(text); got != text {
			t.Errorf("%s became %s", text, got)
		}
	}
}

func TestCleanTextCostsNoMemory(t *testing.T) {
	text := "python3 scripts/convert_documents.py --from https://docs.test/a"
	if n := testing.AllocsPerRun(10, func() { redact.Text(text) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestAKeyIsMaskedAnywhere(t *testing.T) {
	key := random(mixed, 36)
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "before") + rapid.SampledFrom([]string{" ", "/", "=", "\n"}).Draw(t, "gap") +
			"ghp_" + key + " " + rapid.String().Draw(t, "after")
		if strings.Contains(redact.Text(text), key[:8]) {
			t.Fatal("the key is still there")
		}
	})
}

func FuzzText(f *testing.F) {
	f.Add("token=ghp_" + random(mixed, 36) + " x://a:7" + random(mixed, 9) + "@h\n-----BEGIN " + "PRIVATE KEY-----\n" + random(mixed, 64))
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Count(redact.Text(text), "\n") != strings.Count(text, "\n") {
			t.Error("the lines have moved")
		}
	})
}
