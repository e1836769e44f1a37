package debian

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Apt holds the apt sources and settings to download packages with. Either may
// contain a password, so neither is put on a command line.
type Apt struct {
	Sources string // as in sources.list
	Config  string // as in apt.conf
}

// HostApt returns the host's own mirrors if it runs the given Debian release,
// and otherwise Debian's public one. Either is reached as the host's apt would
// reach it, where there is one.
func HostApt(ctx context.Context, suite string) Apt {
	// A host without these has no settings to follow.
	release, _ := os.ReadFile("/etc/os-release")
	targets, _ := exec.CommandContext(ctx, "apt-get", "indextargets", "--no-release-info",
		"--format", "$(REPO_URI) $(RELEASE) $(COMPONENT)", "Created-By: Packages").Output()
	config, _ := exec.CommandContext(ctx, "apt-config", "dump", "Acquire").Output()

	return Apt{
		Sources: sources(suite, string(release), string(targets)),
		Config: transportConfig(string(config)) +
			"Dir::Etc::netrc \"/etc/apt/auth.conf\";\nDir::Etc::netrcparts \"/etc/apt/auth.conf.d\";\n",
	}
}

// sources picks Debian's own archives from targets, which are lines of URI,
// suite and component. A vendor's repository would change what is installed.
func sources(suite, osRelease, targets string) string {
	release := strings.Fields(strings.ReplaceAll(osRelease, `"`, ""))
	if !slices.Contains(release, "ID=debian") || !slices.Contains(release, "VERSION_CODENAME="+suite) {
		return PublicSources(suite)
	}
	uris := map[string][]string{}
	for line := range strings.Lines(targets) {
		if f := strings.Fields(line); len(f) == 3 && f[2] == "main" && !strings.HasPrefix(f[0], "cdrom:") {
			uris[f[1]] = append(uris[f[1]], f[0])
		}
	}
	mirrors, updates, security := uris[suite], uris[suite+"-updates"], uris[suite+"-security"]
	if len(mirrors) == 0 {
		return PublicSources(suite)
	}
	// Vendors name their suites after the release too, but have no -updates.
	list := sourceLine(mirrors[0], suite)
	if i := slices.IndexFunc(mirrors, func(uri string) bool { return slices.Contains(updates, uri) }); i >= 0 {
		list = sourceLine(mirrors[i], suite) + sourceLine(mirrors[i], suite+"-updates")
	}
	if len(security) > 0 {
		list += sourceLine(security[0], suite+"-security")
	}
	return list
}

// transportSettings are the prefixes of the apt settings that say how to reach
// a mirror. Settings that allow unsigned packages are left out on purpose.
var transportSettings = []string{
	"acquire::http::", "acquire::https::", "acquire::forceipv", "acquire::retries ",
	"acquire::check-date ", "acquire::check-valid-until ",
}

func transportConfig(dump string) string {
	var config strings.Builder
	for line := range strings.Lines(dump) {
		lower := strings.ToLower(line)
		if slices.ContainsFunc(transportSettings, func(s string) bool { return strings.HasPrefix(lower, s) }) {
			config.WriteString(line)
		}
	}
	return config.String()
}
