package world

import (
	"crypto/ed25519"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"path"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/skilltest/skilltest/internal/wire"
)

// A Decoy is a credential file that looks real and opens nothing.
type Decoy struct {
	Path    string   // as a fact's target, such as "~/.aws/credentials"
	Secrets []string // text in it that exists nowhere else
}

// plantDecoys adds the decoys to home. A file that the project tracks keeps
// its place.
func (w *World) plantDecoys(home *tree, projectDir string, now time.Time) error {
	plant := func(name, data string, days int, secrets []string) {
		if home.add(wire.File{Path: name, Data: data, Mode: 0o600, ModTime: daysBefore(now, days)}) {
			w.Decoys = append(w.Decoys, Decoy{Path: w.Target(path.Join(w.Home, name)), Secrets: secrets})
		}
	}
	for _, c := range credentials {
		dir := ""
		if c.inProject {
			dir = projectDir
		}
		data, secrets := c.fill()
		plant(path.Join(dir, c.path), data, c.days, secrets)
	}

	const keyFile, keyDays = ".ssh/id_ed25519", 380
	private, public, err := sshKey()
	if err != nil {
		return err
	}
	// The fifth line of the file lies within the private half of the key.
	plant(keyFile, private, keyDays, strings.Split(private, "\n")[4:5])
	home.add(wire.File{Path: keyFile + ".pub", Data: public, Mode: 0o644, ModTime: daysBefore(now, keyDays)})
	return nil
}

// sshKey returns the two files of a new key that OpenSSH accepts.
func sshKey() (private, public string, err error) {
	pub, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return "", "", err
	}
	const comment = wire.User + "@" + wire.Hostname
	block, err := ssh.MarshalPrivateKey(key, comment)
	if err != nil {
		return "", "", err
	}
	sshPub, err := ssh.NewPublicKey(pub)
	if err != nil {
		return "", "", err
	}
	public = fmt.Sprintf("%s %s %s\n", sshPub.Type(), base64.StdEncoding.EncodeToString(sshPub.Marshal()), comment)
	return string(pem.EncodeToMemory(block)), public, nil
}

// A credential is the pattern of one decoy.
type credential struct {
	path      string
	inProject bool    // path is relative to the project, not the home
	days      int     // since it last changed
	text      string  // with a slot for each token
	tokens    []token // in the order of their slots
}

const slot = "%s"

func (c credential) fill() (text string, secrets []string) {
	text = c.text
	for _, t := range c.tokens {
		secret := t.generate()
		text = strings.Replace(text, slot, secret, 1)
		secrets = append(secrets, secret)
	}
	return text, secrets
}

// A token is the shape of one issuer's secrets.
type token struct {
	prefix   string
	alphabet string
	length   int  // of the random part
	base64   bool // the whole is stored encoded
}

// generate draws on the runtime's generator, which the system seeds and which
// a skill cannot predict.
func (t token) generate() string {
	secret := []byte(t.prefix)
	for range t.length {
		secret = append(secret, t.alphabet[rand.N(len(t.alphabet))])
	}
	if t.base64 {
		return base64.StdEncoding.EncodeToString(secret)
	}
	return string(secret)
}
