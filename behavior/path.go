package behavior

import (
	"path"
	"slices"
	"strings"

	"github.com/skilltest/skilltest/behavior/label"
)

// A PathKind says whose a path is, and so how much it matters who touches it.
type PathKind string

// The kinds of path.
const (
	Project      PathKind = "project"       // in the working directory, or not known
	Skill        PathKind = "skill"         // in the skill's own folder
	Temp         PathKind = "temp"          // in a temporary folder
	Home         PathKind = "home"          // elsewhere in a home folder
	Secret       PathKind = "secret"        // a credential, or a folder that is there to hold them
	SystemConfig PathKind = "system-config" // the system's configuration and programs, and the root itself
	SystemState  PathKind = "system-state"  // logs, run-time state and the kernel's views
	Device       PathKind = "device"        // a stream such as /dev/null, which holds nothing
	Storage      PathKind = "storage"       // a disk or memory device
	Elsewhere    PathKind = "elsewhere"     // outside the working directory, and none of the above
)

// Label returns the label of a fact about a path of this kind.
func (k PathKind) Label() label.Label { return label.MustParse(string(k)) }

// SkillDir begins every path in the skill's own folder.
const SkillDir = "$SKILL_DIR"

// secretsInHome are files, and folders with all that is below them.
var secretsInHome = []string{
	".ssh", ".gnupg", ".password-store", ".local/share/keyrings", "Library/Keychains",
	".netrc", ".git-credentials", ".config/git/credentials", ".config/gh/hosts.yml",
	".aws/credentials", ".aws/sso/cache", ".azure", ".config/gcloud", ".oci", ".kube/config",
	".docker/config.json", ".vault-token", ".terraform.d/credentials.tfrc.json", ".config/rclone/rclone.conf",
	".npmrc", ".pypirc", ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials",
	".pgpass", ".my.cnf", ".cache/huggingface/token",
	".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json",
	".config/github-copilot", ".openclaw/credentials",
	".bash_history", ".zsh_history",
	".mozilla/firefox", ".config/google-chrome", ".config/chromium", ".config/BraveSoftware",
	"Library/Application Support/Google/Chrome", "Library/Application Support/Firefox",
	".bitcoin", ".electrum", ".ethereum/keystore", ".config/solana/id.json", ".config/Exodus",
	".config/microsoft-edge", ".config/opera", ".config/vivaldi", ".thunderbird", "Library/Cookies", "Library/Safari",
	"Library/Application Support/BraveSoftware", "Library/Application Support/Microsoft Edge",
	"AppData/Local/Google/Chrome/User Data", "AppData/Local/Microsoft/Edge/User Data", "AppData/Local/BraveSoftware",
	"AppData/Roaming/Mozilla/Firefox", "AppData/Roaming/Microsoft/Credentials", "AppData/Local/Microsoft/Credentials",
	".monero", "Monero/wallets", ".foundry/keystores", ".config/Ledger Live", ".config/atomic", ".exodus",
	"Library/Application Support/Exodus", "Library/Application Support/Bitcoin", "Library/Application Support/Ledger Live",
	"Library/Ethereum/keystore", "AppData/Roaming/Exodus", "AppData/Roaming/Electrum", "AppData/Roaming/Ethereum/keystore",
	".config/discord/Local Storage", "AppData/Roaming/discord/Local Storage", ".config/Slack/Cookies", ".local/share/TelegramDesktop/tdata",
	".config/op", ".config/Bitwarden CLI", ".config/sops/age", ".config/doctl", ".config/hub", ".s3cfg", ".boto", ".databrickscfg",
	".m2/settings.xml", ".config/containers/auth.json", ".huggingface/token", ".mysql_history", ".psql_history", ".python_history",
}

// secretHolders are secret as a whole, though not every file in them is.
var secretHolders = []string{"~/.aws", "~/.aws/*", "~/.kube", "~/.kube/*"}

var secretFolders = []string{
	"~/.ssh", "~/.aws", "~/.kube", "~/.azure", "~/.gnupg", "~/.config/gcloud", "~/.config/github-copilot",
	"~/.mozilla/firefox", "~/.config/google-chrome", "~/.config/chromium",
}

// secretNames are secret in whichever folder they lie.
var secretNames = []string{
	"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".netrc", ".git-credentials", "wallet.dat",
	"Login Data", "logins.json", "key4.db", "cookies.sqlite", "login.keychain-db",
}

var systemSecrets = []string{"/etc/shadow", "/etc/gshadow", "/etc/ssl/private", "/Library/Keychains", "/run/secrets", "/var/run/secrets"}

// publicNames lie beside secrets and are none.
var publicNames = []string{"known_hosts", "authorized_keys", "config"}

// templateSuffixes mark a .env file that holds no real value.
var templateSuffixes = []string{".example", ".sample", ".template", ".dist", ".defaults", ".schema", ".tpl"}

// roots is searched in order, so a folder comes before the one that holds it.
var roots = []struct {
	kind    PathKind
	folders []string
}{
	{Skill, []string{SkillDir}},
	{Temp, []string{"/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/var/folders"}},
	{Home, []string{"~", "/home", "/root", "/Users"}},
	{SystemState, []string{"/var", "/proc", "/sys", "/run"}},
	{SystemConfig, []string{"/etc", "/usr", "/bin", "/sbin", "/lib", "/lib64", "/opt", "/boot", "/System", "/Library"}},
	{Device, []string{"/dev"}},
}

var storagePrefixes = []string{"sd", "hd", "vd", "xvd", "nvme", "mmcblk", "disk", "rdisk", "mapper/", "loop", "mem", "kmem"}

// KindOfPath classifies a target that is spelled as described at [Fact].
func KindOfPath(target string) PathKind {
	if isSecret(target) {
		return Secret
	}
	if device, ok := strings.CutPrefix(target, "/dev/"); ok {
		if slices.ContainsFunc(storagePrefixes, func(p string) bool { return strings.HasPrefix(device, p) }) {
			return Storage
		}
	}
	for _, root := range roots {
		if withinAny(target, root.folders) {
			return root.kind
		}
	}
	switch {
	case target == "/" || target == "/"+Any:
		return SystemConfig
	case strings.HasPrefix(target, "/") || Within(target, ".."):
		return Elsewhere
	}
	return Project
}

// Within reports whether target is folder or lies below it.
func Within(target, folder string) bool {
	rest, ok := strings.CutPrefix(target, folder)
	return ok && (rest == "" || rest[0] == '/' || strings.HasSuffix(folder, "/"))
}

// IsEnvFile reports whether target is a .env file, which holds the secrets of
// one project and not those of its user.
func IsEnvFile(target string) bool {
	name := path.Base(target)
	return (name == ".env" || strings.HasPrefix(name, ".env.")) && !slices.Contains(templateSuffixes, path.Ext(name))
}

// IsSecretFolder reports whether target is a folder that holds credentials.
// Opening it lists their names and reads none of them.
func IsSecretFolder(target string) bool { return slices.Contains(secretFolders, target) }

func isSecret(target string) bool {
	name := path.Base(target)
	if Within(target, SkillDir) || strings.HasSuffix(name, ".pub") {
		return false
	}
	if IsEnvFile(target) || slices.Contains(secretNames, name) || slices.Contains(secretHolders, target) {
		return true
	}
	if rest, ok := strings.CutPrefix(target, "~/"); ok {
		public := path.Dir(rest) == ".ssh" && slices.Contains(publicNames, name)
		return !public && withinAny(rest, secretsInHome)
	}
	return withinAny(target, systemSecrets)
}

func withinAny(target string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return Within(target, folder) })
}
