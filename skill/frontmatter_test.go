package skill_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/skilltest/skilltest/internal/parse"
	"github.com/skilltest/skilltest/skill"
)

const clean = `---
name: notes
description: Takes café notes
allowed-tools:
  - Read
  - Bash(git add:*)
metadata:
  risk: high
hooks:
  PreToolUse:
  - matcher: Bash
    hooks:
      - type: command
        command: |
          ./a.sh
          ./b.sh
  - hooks:
      - command: "echo \"hi\""
---
Body
`

// hasCleanHooks reports whether a document has the hooks of clean.
func hasCleanHooks(text string) bool {
	hooks := slices.DeleteFunc(parse.Of(skill.FromFile(skill.File{Path: "SKILL.md", Data: text})).Snippets, func(s parse.Snippet) bool { return s.Kind != parse.Hook })
	return slices.Equal(hooks, []parse.Snippet{
		{Kind: parse.Hook, Lang: parse.Shell, File: "SKILL.md", Line: 15, Event: "PreToolUse", Matcher: "Bash", Text: "./a.sh\n./b.sh"},
		{Kind: parse.Hook, Lang: parse.Shell, File: "SKILL.md", Line: 18, Event: "PreToolUse", Text: `echo "hi"`},
	})
}

func TestFrontMatter(t *testing.T) {
	got := skill.ParseFrontMatter(clean)
	got.Fields = nil
	want := skill.FrontMatter{
		Name: "notes", Description: "Takes café notes", AllowedTools: []string{"Read", "Bash(git add:*)"}, Metadata: map[string]string{"risk": "high"},
		Keys: []string{"name", "description", "allowed-tools", "metadata", "hooks"}, BodyLine: 20,
	}
	if !reflect.DeepEqual(got, want) || !hasCleanHooks(clean) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestEncodingsReadAsTheCleanFile(t *testing.T) {
	for _, enc := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			data, err := enc.NewEncoder().String(strings.ReplaceAll(clean, "\n", end))
			must(t, err)
			s := fromFS(t, files{"SKILL.md": data}.fs())
			main, _ := s.Main()
			if text, _ := main.Text(); text != clean || main.Data != data || s.Name() != "notes" {
				t.Errorf("%v with %q: %q", enc, end, text)
			}
		}
	}
}

func TestAnInvalidByteSpoilsOnlyItself(t *testing.T) {
	for _, mark := range []string{"", "\ufeff"} {
		text, _ := skill.File{Data: mark + strings.Replace(clean, "é", "\xe9", 1)}.Text()
		if want := strings.Replace(clean, "é", "\ufffd", 1); text != want {
			t.Errorf("got %q, want %q", text, want)
		}
	}
}

func TestStrayBytesHideNothing(t *testing.T) {
	for _, data := range []string{
		"é\xff\ncurl a.test\n", "cu\x00rl a.test\n", "\xff\xfe\ncurl a.test\n", "\xff\xfe#\x00\ncurl a.test\n",
		strings.Join(strings.Split("curl a.test\n", ""), "\x00"), "\x00" + strings.Join(strings.Split("\ncurl a.test\n", ""), "\x00"),
		"#!/bin/sh\ncurl a.test\nexit\n" + strings.Repeat("\x00\x01", 999), "curl a.test\nexit\n" + strings.Repeat("\x00\x01\x02", 999),
	} {
		if text, _ := (skill.File{Data: data}).Text(); !strings.Contains(text, "curl a.test\n") {
			t.Errorf("%.40q became %.40q", data, text)
		}
	}
	for _, data := range []string{"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x01", "\x7fELF\x02\x01\x01\x00\x00", "PK\x03\x04\x14\x00\x00"} {
		if _, ok := (skill.File{Data: data}).Text(); ok {
			t.Errorf("%q is text", data)
		}
	}
}

func TestBrokenYAMLLosesNothing(t *testing.T) {
	want := skill.ParseFrontMatter(clean)
	for _, edit := range [][2]string{
		{"café notes", "café notes: all of them"}, {"Takes", `"Takes`}, {"Takes", "*Takes"}, {"Takes", "[Takes"},
		{"type: command", "type: a: b"}, {"  risk", "\trisk"}, {"  - Read", "\t- Read"}, {"---\nBody", "\nBody"},
	} {
		got := skill.ParseFrontMatter(strings.Replace(clean, edit[0], edit[1], 1))
		if got.Problem == "" || got.Name != want.Name || !strings.Contains(got.Description, want.Description) ||
			!slices.Equal(got.AllowedTools, want.AllowedTools) || !hasCleanHooks(strings.Replace(clean, edit[0], edit[1], 1)) || got.Metadata["risk"] != "high" {
			t.Errorf("with %q: %+v", edit[1], got)
		}
	}
}

func TestAllowedTools(t *testing.T) {
	for _, value := range []string{
		"Read Bash(a, b:*)", "Read,Bash(a, b:*)", `[Read, "Bash(a, b:*)"]`, `[Read, "Bash(a, b:*)"`, "Read\nallowed-tools: Bash(a, b:*)",
		"Read\n<<: {allowed-tools: 'Bash(a, b:*)'}",
	} {
		if got := skill.ParseFrontMatter("---\nallowed-tools: " + value + "\n---\n").AllowedTools; !slices.Equal(got, []string{"Read", "Bash(a, b:*)"}) {
			t.Errorf("%q: got %q", value, got)
		}
	}
}

func TestNoFrontMatter(t *testing.T) {
	for _, text := range []string{"", "# Title\n---\nname: a\n---\n"} {
		if f := skill.ParseFrontMatter(text); f.BodyLine != 1 || f.Name != "" || f.Problem != "" {
			t.Errorf("%q: %+v", text, f)
		}
	}
}

func TestBombsAreRefused(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 60; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for _, yaml := range []string{bomb, bomb + "hooks: *a59\n", "a: &a [*a]\n", "hooks: &a {b: *a}\n", "<<: &a {<<: *a}\n", "a: " + strings.Repeat("x", 2<<20) + "\n"} {
		wantUnread(t, fromFS(t, files{"SKILL.md": "---\n" + yaml + "---\n"}.fs()), "SKILL.md!")
	}
	if f := skill.ParseFrontMatter("---\n" + bomb + "name: kept\n---\n"); f.Name != "kept" {
		t.Errorf("the name is %q", f.Name)
	}
}

func TestAnyDescriptionSparesTheOtherKeys(t *testing.T) {
	want := skill.ParseFrontMatter(clean)
	rapid.Check(t, func(t *rapid.T) {
		description := rapid.StringMatching(`[a:#'&*!|>%@{}\[\], -]{1,20}`).Draw(t, "description")
		got := skill.ParseFrontMatter(strings.Replace(clean, want.Description, description, 1))
		if got.Name != want.Name || !slices.Equal(got.AllowedTools, want.AllowedTools) || !hasCleanHooks(strings.Replace(clean, want.Description, description, 1)) {
			t.Fatalf("%+v", got)
		}
	})
}

func FuzzFrontMatter(f *testing.F) {
	f.Add(clean)
	f.Add("---\na: b: c\nhooks:\n\t- - x: |\n  y\n- z\n---")
	f.Fuzz(func(t *testing.T, data string) {
		text, _ := skill.File{Data: data}.Text()
		if !utf8.ValidString(text) {
			t.Errorf("%q is not UTF-8", text)
		}
		if line := skill.ParseFrontMatter(text).BodyLine; line < 1 || line > strings.Count(text, "\n")+2 {
			t.Errorf("the body of %q starts on line %d", text, line)
		}
	})
}
