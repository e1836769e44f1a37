package attest

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/skilltest/skilltest/internal/report"
	"github.com/skilltest/skilltest/internal/testenv"
	"github.com/skilltest/skilltest/risk"
	"github.com/skilltest/skilltest/skill"
)

const instructions = "---\nname: tide\ndescription: Tells the tides.\n---\nSay when the tide turns.\n"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// snapshot returns a skill of these instructions, and of more files as names and contents.
func snapshot(text string, more ...string) *skill.Snapshot {
	files := fstest.MapFS{"SKILL.md": {Data: []byte(text)}}
	for i := 0; i < len(more); i += 2 {
		files[more[i]] = &fstest.MapFile{Data: []byte(more[i+1])}
	}
	return must(skill.FromFS("tide", files, skill.Limits{FileBytes: 1000}))
}

func reportOn(s *skill.Snapshot) []byte {
	return report.JSON(&report.Report{
		Schema: report.Schema, Command: "run", Digest: s.Digest(), RulesVersion: risk.RulesVersion(), Dir: "/home/morwenna/tide",
		Decision: risk.Decision{Level: risk.Critical},
		Run:      &report.Run{Attempt: report.Attempt{Sandbox: "docker", Steps: []report.Step{{Stdout: "a decoy"}}}},
	}, true)
}

// signed is a key, and what it has signed.
type signed struct {
	path          string
	key           PrivateKey
	skill         *skill.Snapshot
	doc, envelope []byte
}

func sign(t *testing.T) signed {
	t.Helper()
	s := signed{path: filepath.Join(t.TempDir(), "key"), skill: snapshot(instructions)}
	must(Generate(s.path))
	s.key, s.doc = must(ParsePrivateKey(must(os.ReadFile(s.path)))), reportOn(s.skill)
	var err error
	if s.envelope, _, err = Sign(t.Context(), s.key, s.skill, s.doc); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s signed) parts() (e dsse.Envelope, payload []byte) {
	must(0, json.Unmarshal(s.envelope, &e))
	return e, must(e.DecodeB64Payload())
}

func (s signed) wantInvalid(t *testing.T, reason string) {
	t.Helper()
	r := must(Verify(t.Context(), s.key.PublicKey, s.envelope, s.skill, s.doc))
	if r.Valid || r.Claim != nil || !strings.Contains(r.Reason, reason) {
		t.Errorf("want %q: %+v", reason, r)
	}
}

func TestValidIsNoVerdict(t *testing.T) {
	s := sign(t)
	r := must(Verify(t.Context(), must(ParsePublicKey(must(os.ReadFile(s.path+".pub")))), s.envelope, s.skill, s.doc))
	if !r.Valid || r.Claim.RulesVersion != risk.RulesVersion() || !strings.HasPrefix(r.Text(), "tide  CRITICAL  ") {
		t.Errorf("%+v\n%s", r, r.Text())
	}
	if _, payload := s.parts(); bytes.Contains(payload, []byte("morwenna")) || bytes.Contains(payload, []byte("decoy")) {
		t.Errorf("the statement is %s", payload)
	}
}

func TestEveryByteCounts(t *testing.T) {
	s := sign(t)
	flip := func(data []byte, i int) []byte {
		data = bytes.Clone(data)
		data[i] ^= 1
		return data
	}
	for i := range len(instructions) {
		changed := s
		changed.skill = snapshot(string(flip([]byte(instructions), i)))
		changed.wantInvalid(t, "the skill is not the one")
	}
	for i := range s.doc {
		changed := s
		changed.doc = flip(s.doc, i)
		changed.wantInvalid(t, "the report is not the one")
	}
	e, payload := s.parts()
	for i := range payload {
		e.Payload = base64.StdEncoding.EncodeToString(flip(payload, i))
		s.envelope = must(json.Marshal(e))
		s.wantInvalid(t, "changed after it was signed")
	}
}

func TestInvalid(t *testing.T) {
	edit := func(f func(*dsse.Envelope)) func(*signed) {
		return func(s *signed) {
			e, _ := s.parts()
			f(&e)
			s.envelope = must(json.Marshal(e))
		}
	}
	resign := func(kind, old, next string) func(*signed) {
		return func(s *signed) {
			_, payload := s.parts()
			s.envelope = must(seal(t.Context(), s.key, kind, bytes.Replace(payload, []byte(old), []byte(next), 1)))
		}
	}
	for _, c := range []struct {
		reason string
		spoil  func(*signed)
	}{
		{"not signed by this key", func(s *signed) { s.key = sign(t).key }},
		{"no signature", edit(func(e *dsse.Envelope) { e.Signatures = nil })},
		{"changed after", edit(func(e *dsse.Envelope) { e.PayloadType = "text/plain" })},
		{"changed after", edit(func(e *dsse.Envelope) { e.Signatures[0].Sig = "?" })},
		{"not an in-toto statement", resign("text/plain", "", "")},
		{"not an in-toto statement", resign(payloadType, "Statement/v1", "Statement/v0.1")},
		{"does not know", resign(payloadType, "attestation/v1", "attestation/v2")},
		{"not about one skill", resign(payloadType, `"subject"`, `"object"`)},
		{"contradicts", resign(payloadType, "CRITICAL", "SAFE")},
		{"does not cover big.sh", func(s *signed) { s.skill = snapshot(instructions, "big.sh", strings.Repeat("#", 2000)) }},
	} {
		s := sign(t)
		c.spoil(&s)
		s.wantInvalid(t, c.reason)
	}
}

func TestSignRefuses(t *testing.T) {
	s := sign(t)
	big, withKey := snapshot(instructions, "big.sh", strings.Repeat("#", 2000)), snapshot(instructions, "key", string(must(os.ReadFile(s.path))))
	for want, c := range map[string]signed{
		"of other bytes":        {skill: snapshot(instructions + " "), doc: s.doc},
		"does not cover":        {skill: big, doc: reportOn(big)},
		"private key is in":     {skill: withKey, doc: reportOn(withKey)},
		"not one JSON document": {skill: s.skill, doc: bytes.Repeat(s.doc, 2)},
		"is no skilltest":       {skill: s.skill, doc: []byte("{}")},
		"which rules":           {skill: s.skill, doc: bytes.Replace(s.doc, []byte("rulesVersion"), []byte("other"), 1)},
	} {
		if _, _, err := Sign(t.Context(), s.key, c.skill, c.doc); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q: %v", want, err)
		}
	}
}

func TestKeysAreNeverOverwritten(t *testing.T) {
	path := sign(t).path
	if mode := must(os.Stat(path)).Mode(); mode != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("the mode is %v", mode)
	}
	before := must(os.ReadFile(path))
	if _, err := Generate(path); err == nil || !bytes.Equal(before, must(os.ReadFile(path))) {
		t.Errorf("the key was replaced: %v", err)
	}
	must(0, os.Remove(path))
	_, err := Generate(path)
	if _, statErr := os.Stat(path); err == nil || statErr == nil {
		t.Errorf("beside another's public key: %v, %v", err, statErr)
	}
}

func TestOpenSSLAgrees(t *testing.T) {
	testenv.Program(t, "openssl")
	s := sign(t)
	e, payload := s.parts()
	message := "DSSEv1 28 application/vnd.in-toto+json " + strconv.Itoa(len(payload)) + " " + string(payload)
	must(0, os.WriteFile(s.path+".message", []byte(message), 0o600))
	// Ed25519 is deterministic, so the same key must give the same signature.
	theirs := must(exec.CommandContext(t.Context(), "openssl", "pkeyutl", "-sign", "-inkey", s.path, "-rawin", "-in", s.path+".message").Output())
	if base64.StdEncoding.EncodeToString(theirs) != e.Signatures[0].Sig {
		t.Error("the signatures differ")
	}
}
