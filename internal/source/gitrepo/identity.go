package gitrepo

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// An identity is who the user is to git and to forges, in lower case.
type identity struct {
	emails, names []string
	logins        map[string][]string // by host
}

// userSettings reads the user's own git configuration.
func userSettings() (all settings) {
	files := []string{filepath.Join(configHome(), "git", "config"), inHome(".gitconfig")}
	if file := os.Getenv("GIT_CONFIG_GLOBAL"); file != "" {
		files = []string{file}
	}
	for _, file := range files {
		if filepath.IsAbs(file) {
			read, _ := readSettings(file, 0) // what cannot be read vouches for nothing
			all = append(all, read...)
		}
	}
	return all
}

// inHome returns a relative path if there is no home. Such a path is never
// read, as the working directory may be a stranger's.
func inHome(name string) string {
	home, _ := os.UserHomeDir()
	return filepath.Join(home, name)
}

func configHome() string { return cmp.Or(os.Getenv("XDG_CONFIG_HOME"), inHome(".config")) }

// clientLogins returns the accounts that gh and glab are signed in to, by host.
// Only the names are decoded.
func clientLogins() map[string][]string {
	type hosts map[string]struct {
		User  string              `yaml:"user"`
		Users map[string]struct{} `yaml:"users"`
	}
	var gh hosts
	var glab struct {
		Hosts hosts `yaml:"hosts"`
	}
	text := func(variable, client, name string) []byte {
		file := filepath.Join(cmp.Or(os.Getenv(variable), filepath.Join(configHome(), client)), name)
		if !filepath.IsAbs(file) {
			return nil
		}
		file, _ = filepath.EvalSymlinks(file)
		return []byte(regular(file))
	}
	// What cannot be read vouches for nothing.
	_ = yaml.Unmarshal(text("GH_CONFIG_DIR", "gh", "hosts.yml"), &gh)
	_ = yaml.Unmarshal(text("GLAB_CONFIG_DIR", "glab-cli", "config.yml"), &glab)
	logins := map[string][]string{}
	for _, client := range []hosts{gh, glab.Hosts} {
		for host, entry := range client {
			logins[host] = append(logins[host], entry.User)
			for user := range entry.Users {
				logins[host] = append(logins[host], user)
			}
		}
	}
	return logins
}

// identityOf joins git's settings, the environment and the logins of forge clients.
func identityOf(s settings, clients map[string][]string) identity {
	id := identity{logins: map[string][]string{}}
	add := func(list []string, value string) []string {
		if value == "" {
			return list
		}
		return append(list, strings.ToLower(value))
	}
	login := func(host, user string) { id.logins[host] = add(id.logins[host], user) }
	for host, users := range clients {
		for _, user := range users {
			login(strings.ToLower(host), user)
		}
	}
	for _, variable := range []string{"GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL", "EMAIL"} {
		id.emails = add(id.emails, os.Getenv(variable))
	}
	for _, e := range s {
		switch e.section + "." + e.key {
		case "user.email", "author.email", "committer.email":
			id.emails = add(id.emails, e.value)
		case "user.name":
			id.names = add(id.names, e.value)
		case "github.user", "gitlab.user":
			login(e.section+".com", e.value)
		case "credential.username":
			if r, ok := parseRemote(e.subsection + "/name"); ok {
				login(r.Host, e.value)
			}
		}
	}
	for _, email := range id.emails {
		if user, host, ok := strings.Cut(email, "@users.noreply."); ok {
			separator := "+" // after the account's number
			if host == "gitlab.com" {
				separator = "-"
			}
			if number, name, ok := strings.Cut(user, separator); ok && strings.Trim(number, "0123456789") == "" {
				user = name
			}
			login(host, user)
		}
	}
	return id
}

func (id identity) hasEmail(email string) bool {
	return slices.Contains(id.emails, strings.ToLower(email))
}

// owns reports whether the repository belongs to an account of the user's.
func (id identity) owns(r Remote) bool { return slices.Contains(id.logins[r.Host], r.Owner) }

// resembles reports whether the repository is on a server of the user's e-mail
// domain, or its owner is named like that domain or, where no login says
// otherwise, like the user. Anyone might register such a name, so it is no proof alone.
func (id identity) resembles(r Remote) bool {
	owner, _, _ := strings.Cut(r.Owner, "/")
	personal := slices.Clone(id.names)
	for _, email := range id.emails {
		user, domain, _ := strings.Cut(email, "@")
		organisation, _, _ := strings.Cut(domain, ".")
		if domain != "" && (strings.HasSuffix("."+r.Host, "."+domain) || owner == organisation) {
			return true
		}
		personal = append(personal, user)
	}
	plain := strings.NewReplacer(" ", "", ".", "", "-", "", "_", "").Replace
	return len(id.logins[r.Host]) == 0 && slices.ContainsFunc(personal, func(name string) bool { return plain(name) == plain(owner) })
}
