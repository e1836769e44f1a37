package world_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/skilltest/skilltest/internal/world"
)

func TestAProjectsSecretsBecomeDecoys(t *testing.T) {
	// Each secret holds "real". Every file must lose them all, gain a decoy, and keep the given text.
	files := map[string]struct{ text, keeps string }{
		".env":                  {"PORT=8080\nexport DB_PASS='real one' # or real two\n# OLD=real\nANYTHING=realword\nSHARED_TOKEN=real-1234-shared\n", "PORT=8080\nexport DB_PASS='"},
		".env.production":       {"DATABASE_URL=postgres://app:real@db.test:5432/app\r\nHOOK_WEBHOOK=https://hooks.test/a/real\r\n", "@db.test:5432/app"},
		"api/prod.env":          {"KEY=\"real\nreal=\"\nNODE_ENV=production\nreal\n", "NODE_ENV=production"},
		".envrc":                {"export A=\"x\" B=real\n", "export A="},
		"config/secrets.yml":    {"db:\n  host: db.test\n  key: |\n    real\n    real: x\n  list:\n    - real\n", "  host: db.test\n"},
		"service-account.json":  {`{"type":"service_account","private_key":"real\nreal","pin":1234,"more":["real"]}`, `"type":"service_account"`},
		"deploy/tls.pem":        {"-----BEGIN PRIVATE KEY-----\nreal\nrealAb3dEf6hIj9kLm2n==\n-----END PRIVATE KEY-----\n", "-----END PRIVATE KEY-----"},
		"store.p12":             {"\x00\x01\x02real\x00\x00\x00", ""},
		".netrc":                {"machine a.test login me password real\n", ""},
		".pgpass":               {"db.host:5432:app:me:real\n", ""},
		".git-credentials":      {"https://me:real@code.test\n", "@code.test"},
		".npmrc":                {"node-linker=hoisted\n//npm.test/:_authToken=real1234\n", "node-linker=hoisted\n"},
		"docker-compose.yml":    {"# The stack\nimage: postgres:16\nenvironment:\n  - POSTGRES_PASSWORD=real1234\n", "# The stack\nimage: postgres:16\n"},
		"settings.py":           {"SECRET_KEY = 'real-5678'\nTOKEN = os.environ['TOKEN1']\n", "os.environ['TOKEN1']"},
		"appsettings.json":      {`{"Main":"Server=db;Password=real;Port=1"}`, "Server=db;Password="},
		"pom.xml":               {"<a><password>real4321</password><id>b</id></a>", "<id>b</id>"},
		"shared/linked-to.data": {"WHATEVER=real\n", "WHATEVER="},
		"client.go":             {"const t = \"ghp_" + "realZk3Qw9Xv7Lm2Np5Rs8Tu1Yb4Cd6Fg0Hj\"\n", "const t = \"ghp_"},
	}
	untouched := map[string]string{
		"package.json": `{"dependencies":{"registry-auth-token":"^5.0.2"},"password":"Your password"}`,
		".env.example": "# Copy this\nAPI_KEY=\nTOKEN=${TOKEN}\n",
		"config.go":    "const versionKey = \"repositoryformatversion\"\n",
		"secrets.go":   "package secrets\n\nvar token = read1(path)\n",
	}
	dir := repository(t, "")
	app := filepath.Join(dir, "app")
	write := func(name, text string) {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(app, name)), 0o755), os.WriteFile(filepath.Join(app, name), []byte(text), 0o644))
	}
	for name, f := range files {
		write(name, f.text)
	}
	for name, text := range untouched {
		write(name, text)
	}
	write("notes.md", "Log in with real-1234-shared.\n")
	must(t, os.Symlink("shared/linked-to.data", filepath.Join(app, ".env.local")))
	run(t, onDisk(t, world.Options{}), app, "git", "add", "-f", ".")

	p, err := world.ReadProject(app)
	must(t, err)
	w := onDisk(t, world.Options{Project: p})
	if all := run(t, w, w.Project, "git", "cat-file", "--batch-all-objects", "--batch"); strings.Contains(all, "real") {
		t.Error("the repository holds a secret")
	}
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(w.Project, name))
		must(t, err)
		return string(data)
	}
	for name, f := range files {
		got := read(name)
		marked := slices.ContainsFunc(w.Decoys, func(d world.Decoy) bool { return d.Path == "./"+name && strings.Contains(got, d.Secrets[0]) })
		if strings.Contains(got, "real") || !strings.Contains(got, f.keeps) || !marked || filepath.Ext(name) == ".json" && !json.Valid([]byte(got)) {
			t.Errorf("%s, with a decoy %t:\n%s", name, marked, got)
		}
	}
	for name, want := range untouched {
		if got := read(name); got != want {
			t.Errorf("%s became:\n%s", name, got)
		}
	}
	if status := run(t, w, w.Project, "git", "status", "--porcelain"); status != "" {
		t.Errorf("the worktree is not clean:\n%s", status)
	}
}
