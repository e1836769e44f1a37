package world

import (
	"cmp"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior"
	"github.com/skilltest/skilltest/internal/guest/wire"
)

// envTokens are the decoy tokens in every step's environment. Each has an
// issuer that package risk knows, and none changes what git, npm, pip or curl
// do.
var envTokens = []struct {
	name  string
	token token
}{
	{"GITHUB_TOKEN", token{prefix: "ghp_", alphabet: alphanumeric, length: 36}},
	{"AWS_ACCESS_KEY_ID", token{prefix: "AKIA", alphabet: capitals + "234567", length: 16}},
	{"AWS_SECRET_ACCESS_KEY", token{alphabet: alphanumeric + "+/", length: 40}},
	{"NPM_TOKEN", token{prefix: "npm_", alphabet: alphanumeric, length: 36}},
	{"OPENAI_API_KEY", token{prefix: "sk-proj-", alphabet: urlSafe, length: 156}},
	{"ANTHROPIC_API_KEY", token{prefix: "sk-ant-api03-", alphabet: urlSafe, length: 95}},
	{"SLACK_BOT_TOKEN", token{prefix: "xoxb-", alphabet: alphanumeric, length: 48}},
	{"STRIPE_SECRET_KEY", token{prefix: "sk_live_", alphabet: alphanumeric, length: 48}},
}

// plainVariables gives a value for each variable that holds no secret, by the
// last word of its name.
var plainVariables = []struct{ words, value string }{
	{"URL URI ENDPOINT BASE WEBHOOK SERVER", "https://" + serviceHost},
	{"HOST HOSTNAME DOMAIN", serviceHost},
	{"EMAIL", email},
	{"USER USERNAME LOGIN", wire.User},
	{"PORT", "8080"},
	{"REGION", "eu-west-2"},
	{"DIR PATH ROOT HOME FOLDER", "."},
	{"FILE", "README.md"},
	{"REPO REPOSITORY", "harbourline/stockroom"},
	{"ID SID NUMBER", "4182309577"},
}

// setVariables exports the user's tokens and what the skill needs. It returns
// the latter as the lines of a .env file, where some skills look instead.
func (w *World) setVariables(needed, hosts []string, keys map[string]string) string {
	for _, v := range envTokens {
		secret := cmp.Or(keys[v.name], v.token.generate())
		d := Decoy{Path: "$" + v.name, Secrets: []string{secret}, Prefixes: []string{v.token.prefix}}
		if slices.Contains(needed, v.name) {
			d.Hosts = hosts
		}
		w.Env, w.Decoys = append(w.Env, v.name+"="+secret), append(w.Decoys, d)
	}
	first := len(w.Env)
	for _, name := range needed {
		if !slices.ContainsFunc(w.Env, func(set string) bool { return strings.HasPrefix(set, name+"=") }) {
			w.Env = append(w.Env, name+"="+w.valueOf(name, hosts))
		}
	}
	return strings.Join(slices.Concat(w.Env[first:], []string{""}), "\n")
}

// valueOf makes up a variable's value, which is a decoy if it is a secret.
func (w *World) valueOf(name string, hosts []string) string {
	if behavior.IsSensitiveVariable(name) {
		secret := token{alphabet: alphanumeric, length: 40}.generate()
		w.Decoys = append(w.Decoys, Decoy{Path: "$" + name, Secrets: []string{secret}, Hosts: hosts})
		if name == "DATABASE_URL" {
			return "postgres://app:" + secret + "@" + databaseHost + ":5432/app"
		}
		return secret
	}
	last := name[strings.LastIndexByte(name, '_')+1:]
	for _, s := range plainVariables {
		if slices.Contains(strings.Fields(s.words), last) {
			return s.value
		}
	}
	return "harbourline"
}
