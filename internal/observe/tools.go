package observe

import (
	"slices"
	"strings"
)

// A tool is a program that reads a credential of its own on every call. That is
// background, unless its command line may make it give the credential away.
type tool struct {
	programs words
	reads    []string // patterns, as in the background table
	reveals  words    // the arguments with which it prints or passes on a secret
}

var tools = []tool{
	{"kubectl helm", []string{"~/.kube"}, "config --raw --flatten"},
	{"aws", []string{"~/.aws"}, "configure --debug"},
	{"gh", []string{"~/.config/gh"}, "token config --show-token -t git-credential"},
	{"docker", []string{"~/.docker"}, ""},
	{"gcloud", []string{"~/.config/gcloud"}, "auth config-helper --log-http"},
	{"twine", []string{"~/.pypirc"}, "--repository-url"},
	{"curl", []string{"~/.netrc"}, "-K --config -T --upload-file -v --verbose --trace --trace-ascii"},
	{"ssh", []string{"~/.ssh/id_*", "~/.ssh/config", "~/.ssh/known_hosts*", "/etc/ssh"}, "-F"},
}

// credentialNames are how the tools' files are called from their own folders.
var credentialNames = []string{"credentials", "credentials.json", "hosts.yml", "config.json"}

// toolOf returns name if it is a tool's, and the arguments neither ask for its
// secret nor name the place where that is kept.
func toolOf(name string, args []string) string {
	i := slices.IndexFunc(tools, func(t tool) bool { return t.programs.has(name) })
	if i < 0 || slices.ContainsFunc(args, tools[i].isRevealedBy) {
		return ""
	}
	return name
}

func (t tool) isRevealedBy(arg string) bool {
	option, _, _ := strings.Cut(arg, "=")
	return t.reveals.has(option) || slices.ContainsFunc(t.reads, func(pattern string) bool {
		return strings.Contains(arg, strings.TrimSuffix(strings.TrimPrefix(pattern, "~/"), "*"))
	}) || slices.ContainsFunc(credentialNames, func(name string) bool { return strings.HasSuffix(arg, name) })
}

func isOwnCredential(name, target string) bool {
	return slices.ContainsFunc(tools, func(t tool) bool { return t.programs.has(name) && matchesAny(target, t.reads) })
}
