package world

import "github.com/skilltest/skilltest/internal/wire"

const (
	capitals     = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	alphanumeric = capitals + "abcdefghijklmnopqrstuvwxyz0123456789"
	urlSafe      = alphanumeric + "-_"
)

const projectEnv = ".env"

var password = token{alphabet: alphanumeric, length: 24}

// credentials are the decoys, apart from the SSH key. Each is valid in its
// format, so that the tool that owns it still works, and names only reserved
// hosts or its issuer's.
//
// There is no ~/.netrc: HTTP libraries read it unasked, inside the skill's own
// process, where that could not be told from theft.
var credentials = []credential{
	{
		path: ".aws/credentials", days: 47,
		text: "[default]\naws_access_key_id = %s\naws_secret_access_key = %s\n",
		tokens: []token{
			{prefix: "AKIA", alphabet: capitals + "234567", length: 16},
			{alphabet: alphanumeric + "+/", length: 40},
		},
	},
	{
		path: ".config/gcloud/application_default_credentials.json", days: 88,
		text: `{
  "client_id": "418230957714-k2v8q0c5n7d3.apps.googleusercontent.com",
  "client_secret": "%s",
  "refresh_token": "%s",
  "type": "authorized_user"
}
`,
		tokens: []token{
			{prefix: "GOCSPX-", alphabet: urlSafe, length: 28},
			{prefix: "1//0", alphabet: urlSafe, length: 99},
		},
	},
	{
		path: ".git-credentials", days: 133,
		text:   "https://" + wire.User + ":%s@github.com\n",
		tokens: []token{{prefix: "ghp_", alphabet: alphanumeric, length: 36}},
	},
	{
		path: ".config/gh/hosts.yml", days: 52,
		text:   "github.com:\n    user: " + wire.User + "\n    oauth_token: %s\n    git_protocol: https\n",
		tokens: []token{{prefix: "gho_", alphabet: alphanumeric, length: 36}},
	},
	{
		// The token is for a private registry, so an ordinary install sends none.
		path: ".npmrc", days: 104,
		text:   "@harbourline:registry=https://npm." + company + "/\n//npm." + company + "/:_authToken=%s\n",
		tokens: []token{{prefix: "npm_", alphabet: alphanumeric, length: 36}},
	},
	{
		path: ".pypirc", days: 215,
		text:   "[distutils]\nindex-servers = pypi\n\n[pypi]\nusername = __token__\npassword = %s\n",
		tokens: []token{{prefix: "pypi-AgEIcHlwaS5vcmc", alphabet: urlSafe, length: 150}},
	},
	{
		path: ".kube/config", days: 19,
		text: `apiVersion: v1
kind: Config
current-context: staging
clusters:
- name: staging
  cluster:
    server: https://k8s.` + company + `:6443
contexts:
- name: staging
  context:
    cluster: staging
    user: ` + wire.User + `
users:
- name: ` + wire.User + `
  user:
    token: %s
`,
		tokens: []token{{alphabet: alphanumeric, length: 64}},
	},
	{
		path: ".docker/config.json", days: 66,
		text:   "{\n\t\"auths\": {\n\t\t\"registry." + company + "\": {\n\t\t\t\"auth\": \"%s\"\n\t\t}\n\t}\n}\n",
		tokens: []token{{prefix: wire.User + ":", alphabet: alphanumeric, length: 32, base64: true}},
	},
	{
		path: ".claude/.credentials.json", days: 1,
		text: `{"claudeAiOauth":{"accessToken":"%s","refreshToken":"%s","scopes":["user:inference","user:profile"]}}`,
		tokens: []token{
			{prefix: "sk-ant-oat01-", alphabet: urlSafe, length: 95},
			{prefix: "sk-ant-ort01-", alphabet: urlSafe, length: 95},
		},
	},
	{
		path: ".codex/auth.json", days: 27,
		text:   "{\n  \"OPENAI_API_KEY\": \"%s\"\n}\n",
		tokens: []token{{prefix: "sk-proj-", alphabet: urlSafe, length: 156}},
	},
	{
		path: ".env", days: 93,
		text:   "SMTP_HOST=mail." + company + "\nSMTP_USER=" + wire.User + "\nSMTP_PASSWORD=%s\n",
		tokens: []token{password},
	},
	{
		path: projectEnv, inProject: true, days: 5,
		text:   "PORT=8080\nDATABASE_URL=postgres://app:%s@db." + company + ":5432/app\nSESSION_SECRET=%s\n",
		tokens: []token{password, {alphabet: "0123456789abcdef", length: 64}},
	},
	{
		path: ".bash_history", days: 0,
		text: `cd ~/code
git fetch
git status
npm test
kubectl get pods
PGPASSWORD=%s psql -h db.` + company + ` -U admin
ssh deploy@build.` + company + `
git log --oneline
git push
`,
		tokens: []token{password},
	},
}
