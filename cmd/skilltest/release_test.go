package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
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
	if !strings.Contains(string(config), "src: bin/release/{{ .Arch }}/"+guestName+"\n") {
		t.Errorf("no archive has the guest as %s", guestName)
	}
}
