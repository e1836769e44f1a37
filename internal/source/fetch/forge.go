package fetch

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
)

// This file reads the URLs of forges' web pages. Most forges can be self-hosted,
// so each is known by the shape of its URLs and not by its host. A parameter
// that is used is deleted from the query, and Parse refuses what is left.

var (
	errQuery = badAddress("it has a query that is not understood, and that may name another version")
	errPage  = badAddress("it is a page that shows no branch, tag or commit")
)

// isDisplayParameter reports whether a query's parameter changes only how a page looks.
func isDisplayParameter(name string) bool {
	return strings.HasPrefix(name, "utm_") || slices.Contains([]string{
		"tab", "plain", "raw", "inline", "blame", "display", "lang", "fileviewer", "anchor",
		"line", "lineEnd", "lineStartColumn", "lineEndColumn", "lineStyle",
	}, name)
}

// take removes a parameter from the query and returns its value. One that is
// repeated stays, and so is refused.
func take(query url.Values, name string) string {
	if len(query[name]) != 1 {
		return ""
	}
	defer query.Del(name)
	return query.Get(name)
}

// splitPath takes what follows the repository out of an HTTP URL. Unless page
// is set, the URL was written as owner/repo/path.
func (a *Address) splitPath(onGitHub, page bool, query url.Values) (err error) {
	parts := strings.Split(strings.Trim(a.url.Path, "/"), "/")
	last := &parts[len(parts)-1]
	if at := strings.LastIndex(*last, "@"); at > 0 && len(parts) > 1 {
		*last, a.Skill = (*last)[:at], (*last)[at+1:]
	}
	repo := parts
	dash, azure, server := slices.Index(parts, "-"), slices.Index(parts, "_git"), bitbucketServerIndex(parts)
	switch {
	case onGitHub && len(parts) < 2:
		return badAddress("it names an owner and no repository")
	case onGitHub:
		repo = parts[:2]
		a.readTreePage(parts[2:], page)
	case dash > 0: // as GitLab ends a repository's path
		repo = parts[:dash]
		a.readTreePage(parts[dash+1:], page)
		if a.refHasPath {
			a.refKind = map[string]refKind{"heads": branchRef, "tags": tagRef}[strings.ToLower(take(query, "ref_type"))]
		}
	case strings.HasSuffix(*last, ".git") && azure < 0, strings.Contains(a.url.Hostname(), "gitlab"):
		// A URL to clone, whose groups may have any name.
	case azure >= 0 && azure+1 < len(parts):
		end := azure + 2
		if end < len(parts) && (parts[azure+1] == "_optimized" || parts[azure+1] == "_full") {
			end++
		}
		repo, err = parts[:end], a.readAzurePage(parts[end:], query)
	case server >= 0:
		owner := strings.ToLower(parts[server+1])
		if parts[server] == "users" {
			owner = "~" + owner
		}
		repo = slices.Concat(parts[:server], []string{"scm", owner, parts[server+3] + ".git"})
		err = a.readBitbucketServerPage(parts[server+4:], query)
	default:
		repo, err = a.readSourcePage(parts, query)
	}
	a.url.Path = "/" + strings.Join(repo, "/")
	return err
}

// setRefAndPath takes elements in which a ref runs on into a path. A fragment
// is then a place on the page.
func (a *Address) setRefAndPath(kind refKind, elements []string) {
	a.Ref, a.refKind, a.refHasPath = strings.Join(elements, "/"), kind, true
}

// setRef takes a ref that is known whole, if there is one. A fragment is
// another ref, unless it picks lines.
func (a *Address) setRef(kind refKind, ref string) error {
	switch isLines := strings.Trim(a.Ref, "0123456789-,") == ""; {
	case ref == "":
		return nil
	case !isLines && a.Ref != ref:
		return badAddress("it names one ref in the URL and another after the #")
	}
	a.Ref, a.refKind = ref, kind
	return nil
}

// readTreePage reads tree/REF/PATH and the like, as GitHub and GitLab have them.
func (a *Address) readTreePage(rest []string, page bool) {
	if page && len(rest) > 1 && slices.Contains([]string{"tree", "blob", "raw", "commit"}, rest[0]) {
		a.setRefAndPath(anyRef, rest[1:])
	} else {
		a.Path = strings.Join(rest, "/")
	}
}

// readAzurePage reads ?path=PATH&version=GBbranch, GTtag or GCcommit, and commit/ID.
func (a *Address) readAzurePage(rest []string, query url.Values) error {
	a.Path = path.Clean("/" + take(query, "path"))[1:]
	if !slices.Contains([]string{"", "contents", "preview", "history", "blame"}, take(query, "_a")) {
		return errPage
	}
	if len(rest) == 2 && rest[0] == "commit" {
		take(query, "refName") // the branch from which the commit was reached
		return a.setRef(commitRef, rest[1])
	}
	if len(rest) > 0 {
		return errPage
	}
	if !query.Has("version") {
		return nil
	}
	version := take(query, "version")
	for prefix, kind := range map[string]refKind{"GB": branchRef, "GT": tagRef, "GC": commitRef} {
		if ref, ok := strings.CutPrefix(version, prefix); ok && ref != "" {
			return a.setRef(kind, ref)
		}
	}
	return badAddress("its version is none of GBbranch, GTtag and GCcommit")
}

// bitbucketServerIndex finds projects/KEY/repos/NAME or users/USER/repos/NAME, or returns -1.
func bitbucketServerIndex(parts []string) int {
	for i := 0; i+3 < len(parts) && !slices.Contains(sourcePages, parts[i]); i++ {
		if (parts[i] == "projects" || parts[i] == "users") && parts[i+2] == "repos" {
			return i
		}
	}
	return -1
}

// readBitbucketServerPage reads browse/PATH?at=REF and commits/ID.
func (a *Address) readBitbucketServerPage(rest []string, query url.Values) error {
	switch {
	case len(rest) == 0:
	case rest[0] == "browse" || rest[0] == "raw":
		a.Path = strings.Join(rest[1:], "/")
	case rest[0] == "commits" && len(rest) == 2:
		return a.setRef(commitRef, rest[1])
	default:
		return errPage
	}
	return a.setRef(anyRef, take(query, "at"))
}

// sourcePages are the pages of Gitea and Forgejo that go on with the kind of a ref.
var sourcePages = []string{"src", "raw", "media", "blame", "commits", "releases"}

// readSourcePage reads src/branch|tag|commit/REF/PATH, as Gitea and Forgejo have
// it, and Bitbucket Cloud's src/REF/PATH. It returns the repository's elements.
func (a *Address) readSourcePage(parts []string, query url.Values) (repo []string, _ error) {
	kinds := map[string]refKind{"branch": branchRef, "tag": tagRef, "commit": commitRef}
	onBitbucket := a.url.Host == "bitbucket.org"
	for i := 2; i+2 < len(parts) && !onBitbucket; i++ { // Gitea may be served below a path
		if !slices.Contains(sourcePages, parts[i]) {
			continue
		}
		if kind, ok := kinds[parts[i+1]]; ok {
			a.setRefAndPath(kind, parts[i+2:])
			return parts[:i], nil
		}
		break
	}
	if len(parts) < 3 {
		return parts, nil
	}
	switch page, rest := parts[2], parts[3:]; {
	case (page == "src" || page == "raw") && len(rest) > 0:
		// Beside a commit's ID, "at" only labels the page.
		at := take(query, "at")
		if !isCommitID(rest[0]) && !strings.HasPrefix(strings.Join(rest, "/")+"/", cmp.Or(at, rest[0])+"/") {
			return nil, badAddress("it names one ref in its path and another in its query")
		}
		a.setRefAndPath(anyRef, rest)
	case page == "src" && (onBitbucket || query.Has("at")):
		return parts[:2], a.setRef(anyRef, take(query, "at"))
	case (page == "commit" || page == "commits") && len(rest) == 1 && isCommitID(rest[0]):
		a.setRefAndPath(commitRef, rest)
	case onBitbucket && page == "branch" && len(rest) > 0:
		return parts[:2], a.setRef(branchRef, strings.Join(rest, "/"))
	case onBitbucket:
		return nil, errPage
	default:
		return parts, nil
	}
	return parts[:2], nil
}
