package main

import (
	"runtime/debug"
	"strings"
	"testing"
)

func TestVersionTellsTheBuild(t *testing.T) {
	stamp := func(modified string) []debug.BuildSetting {
		return []debug.BuildSetting{
			{Key: "vcs.revision", Value: "0123abcd"}, {Key: "vcs.time", Value: "2026-03-04T05:06:07Z"}, {Key: "vcs.modified", Value: modified},
		}
	}
	for _, c := range []struct {
		version  string
		settings []debug.BuildSetting
		want     string
	}{
		{"v1.2.3", stamp("false"), "version v1.2.3\ncommit    0123abcd\ndate      2026-03-04T05:06:07Z\n"},
		{"v1.2.3+dirty", stamp("true"), "commit    0123abcd, with changes\n"},
		{"v0.0.0-20260304050607-0123456789ab", nil, "commit    0123456789ab\ndate      2026-03-04T05:06:07Z\n"},
		{"", nil, "version (devel)\ncommit    not recorded\n"},
		{"", []debug.BuildSetting{{Key: "CGO_ENABLED", Value: "1"}}, ", with cgo\n"},
	} {
		got := buildOf(&debug.BuildInfo{Main: debug.Module{Version: c.version}, Settings: c.settings}).String()
		if !strings.Contains(got, c.want) {
			t.Errorf("got %q, want %q in it", got, c.want)
		}
	}
}
