package catalog

import "testing"

func TestOperatorOfHost(t *testing.T) {
	for host, want := range map[string]string{
		"api.github.com": "GitHub", "github.com.drop.test": "", "notgithub.com": "", "": "",
		"script.google.com": "", "slack.com": "Slack", "hooks.slack.com": "",
	} {
		if got := OperatorOfHost(host); got != want {
			t.Errorf("%q: got %q, want %q", host, got, want)
		}
	}
}
