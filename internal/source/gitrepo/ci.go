package gitrepo

import (
	"cmp"
	"os"
)

// repositoryVariables hold the address of the repository that a CI job builds.
var repositoryVariables = []string{
	"CI_PROJECT_URL", "CI_REPOSITORY_URL", // GitLab
	"BITBUCKET_GIT_HTTP_ORIGIN", "BITBUCKET_GIT_SSH_ORIGIN",
	"BUILD_REPOSITORY_URI", // Azure Pipelines
	"CIRCLE_REPOSITORY_URL",
	"BUILDKITE_REPO",
	"GIT_URL", // Jenkins
	"DRONE_GIT_HTTP_URL",
	"CI_REPO_CLONE_URL", "CI_REPO_URL", // Woodpecker
	"CODEBUILD_SOURCE_REPO_URL",
	"SEMAPHORE_GIT_URL",
	"CIRRUS_REPO_CLONE_URL",
	"GIT_REPOSITORY_URL", // Bitrise
}

// ciRemotes returns the repository that the CI job builds, under each name that the job gives it.
func ciRemotes() (all []Remote) {
	add := func(address string) {
		if r, ok := parseRemote(address); ok {
			all = append(all, r)
		}
	}
	for _, variable := range repositoryVariables {
		add(os.Getenv(variable))
	}
	for variable, server := range map[string]string{
		"GITHUB_REPOSITORY":  cmp.Or(os.Getenv("GITHUB_SERVER_URL"), "https://github.com"), // Gitea and Forgejo too
		"CI_PROJECT_PATH":    cmp.Or(os.Getenv("CI_SERVER_URL"), "https://"+cmp.Or(os.Getenv("CI_SERVER_HOST"), "gitlab.com")),
		"TRAVIS_REPO_SLUG":   "https://github.com",
		"APPVEYOR_REPO_NAME": "https://github.com",
	} {
		if name := os.Getenv(variable); name != "" {
			add(server + "/" + name)
		}
	}
	return all
}
