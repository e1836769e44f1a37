package scrub

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/internal/catalog"
)

// A kind says how much of a file is taken to be secret.
type kind int

const (
	ordinary      kind = iota // only what has the format of a credential
	configuration             // also the values of keys that name one
	secret                    // all values but plain settings
)

var (
	secretNames = strings.Fields(`.envrc .flaskenv .dev.vars _netrc .pgpass .htpasswd .dockercfg .s3cfg .boto .vault-token
		.vault_pass .vault-pass .vault_password kubeconfig auth.json token token.txt token.json key.json local.settings.json`)
	secretExtensions = strings.Fields(".env .key .p8 .p12 .pfx .ppk .jks .keystore .kdbx .tfstate .secret .secrets .kubeconfig")
	secretWords      = strings.Fields("secret secrets credential credentials creds password passwords serviceaccount apikey apikeys")
	secretFolders    = strings.Fields("secrets .secrets .env .envs .aws .ssh .kube .gnupg")

	dataExtensions = strings.Fields(".json .yml .yaml .toml .ini .cfg .cnf .conf .config .properties .tfvars .xml .plist")
	// Source files of these names hold settings.
	settingsWords = strings.Fields("settings config configuration secret secrets credentials env")
)

// IsSecretFile reports whether a file's purpose is to hold secrets. The name has slashes.
func IsSecretFile(name, data string) bool { return kindOf(name, data) == secret }

func kindOf(name, data string) kind {
	base := strings.ToLower(path.Base(name))
	ext := path.Ext(base)
	if ext == base {
		ext = ""
	}
	stem := strings.FieldsFunc(strings.ReplaceAll(strings.ReplaceAll(base, "service-account", "serviceaccount"), "service_account", "serviceaccount"), isSeparator)
	isData := slices.Contains(dataExtensions, ext)
	isScript := strings.HasPrefix(data, "#!")
	isPlain := isData || !isScript && slices.Contains([]string{"", ".txt", ".csv", ".local", ".bak"}, ext)
	switch {
	case catalog.EnvTemplates.Has(ext), strings.HasPrefix(name, ".github/") && isData:
		return configuration
	case ext == ".pub", ext == ".lock", strings.Contains(base, "-lock."):
		return ordinary
	case isEnvFile(base), catalog.SecretFiles.Has(path.Base(name)), slices.Contains(secretNames, base), slices.Contains(secretExtensions, ext),
		(ext == ".pem" || ext == ".asc" || ext == "") && strings.Contains(data, "PRIVATE KEY") && !isScript,
		isPlain && (containsAny(stem, secretWords) || containsAny(strings.Split(path.Dir(name), "/"), secretFolders)):
		return secret
	case isData, ext == "" && strings.HasSuffix(base, "rc"), strings.HasPrefix(base, "dockerfile"), ext != ".md" && containsAny(stem, settingsWords):
		return configuration
	}
	return ordinary
}

// isEnvFile accepts .env, .env.local, .env-prod, .envrc.local, prod.env.local and env.production.
func isEnvFile(base string) bool {
	if rest, ok := strings.CutPrefix(strings.Replace(base, ".envrc", ".env", 1), ".env"); ok {
		return rest == "" || !isLetter(rune(rest[0]))
	}
	stages := strings.Fields(".local .dev .development .test .staging .prod .production .bak .backup .old")
	ext := path.Ext(base)
	return slices.Contains(stages, ext) && strings.HasSuffix("."+strings.TrimSuffix(base, ext), ".env")
}

func containsAny(list, wanted []string) bool {
	return slices.ContainsFunc(list, func(word string) bool { return slices.Contains(wanted, word) })
}
