package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/pipeline"
)

// A release is built too seldom to notice a file that has moved.
func TestReleaseNamesFilesThatExist(t *testing.T) {
	config, err := os.ReadFile("../../.goreleaser.yaml")
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, m := range regexp.MustCompile(`(?:src|postinstall|preremove): ([\w./-]+)`).FindAllStringSubmatch(string(config), -1) {
		if strings.HasPrefix(m[1], "bin/") { // made by the release itself
			continue
		}
		checked++
		if _, err := os.Stat("../../" + m[1]); err != nil {
			t.Error(err)
		}
	}
	if checked == 0 {
		t.Error("no file is named")
	}
	if !strings.Contains(string(config), "src: bin/release/{{ .Arch }}/"+pipeline.GuestName+"\n") {
		t.Errorf("no archive has the guest as %s", pipeline.GuestName)
	}
}
