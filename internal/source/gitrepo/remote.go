package gitrepo

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

// A Remote is a repository on a server, in lower case and without any login.
// Owner is the path up to its last element.
type Remote struct{ Host, Owner, Name string }

func (r Remote) String() string { return path.Join(r.Host, r.Owner, r.Name) }

// parseRemote reads a URL or git's host:path form. It refuses a path that a
// server might resolve to another owner than the one it starts with.
func parseRemote(address string) (Remote, bool) {
	if !strings.Contains(address, "://") {
		address = "ssh://" + strings.Replace(address, ":", "/", 1)
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || strings.ContainsAny(u.Path, `%\`) || slices.Contains(strings.Split(u.Path, "/"), "..") {
		return Remote{}, false
	}
	owner, name := path.Split(path.Clean("/" + strings.ToLower(u.Path)))
	host := strings.ToLower(u.Hostname())
	if host == "ssh.github.com" || host == "www.github.com" {
		host = "github.com"
	}
	return Remote{host, strings.Trim(owner, "/"), strings.TrimSuffix(name, ".git")}, name != ""
}

// localPath returns the folder that an address names, if it is on this machine.
func localPath(address string) (string, bool) {
	if u, err := url.Parse(address); err == nil && u.Scheme == "file" {
		return u.Path, true
	}
	colon := strings.Index(address, ":")
	const driveLetter = 1
	return address, colon < 0 || colon == driveLetter || strings.Contains(address[:colon], "/")
}
