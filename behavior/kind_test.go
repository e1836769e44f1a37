package behavior

import "testing"

func TestKindOfPath(t *testing.T) {
	for want, targets := range map[PathKind][]string{
		Project:      {".", "./a", Any, "./.env.example"},
		Skill:        {"$SKILL_DIR/a", "$SKILL_DIR/.env"},
		Temp:         {"/tmp", "/var/tmp/a"},
		Home:         {"~", "~/.ssh/id_rsa.pub", "~/.ssh/known_hosts", "~/.sshx", "~/.aws/config"},
		Secret:       {"~/.ssh/deploy", "~/.aws/credentials", "./.env.local", "/srv/id_rsa", "/etc/shadow"},
		SystemConfig: {"/", "/etc/hosts", "/usr/bin"},
		SystemState:  {"/var/log/syslog", "/proc/1"},
		Device:       {"/dev/null", "/dev/stdout"},
		Storage:      {"/dev/sda1", "/dev/mem"},
		Elsewhere:    {"/tmpfile", "../a"},
	} {
		for _, target := range targets {
			if got := KindOfPath(target); got != want {
				t.Errorf("KindOfPath(%q) = %s, want %s", target, got, want)
			}
		}
	}
}

func TestKindOfHost(t *testing.T) {
	for host, want := range map[string]HostKind{
		"api.test": Named, "pypi.org.test": Named, "notpypi.org": Named, "PyPI.org.": Registry,
		"localhost": Loopback, "::ffff:127.0.0.1": Loopback, "10.0.0.1": Private, "203.0.113.9": Address,
		"169.254.169.254": Metadata, "pastebin.com": Paste, "a.ngrok.io": Tunnel,
	} {
		if got := KindOfHost(host); got != want {
			t.Errorf("KindOfHost(%q) = %s, want %s", host, got, want)
		}
	}
}
