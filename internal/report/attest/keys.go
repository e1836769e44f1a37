package attest

import (
	"context"
	"crypto"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/skilltest/skilltest/internal/fault"
)

// The PEM labels of PKCS #8 and of SubjectPublicKeyInfo, as OpenSSL writes them.
const privateLabel, publicLabel = "PRIVATE KEY", "PUBLIC KEY"

// PublicSuffix makes the name of a public key's file from its private key's.
const PublicSuffix = ".pub"

// A PublicKey checks attestations. It is a [dsse.Verifier].
type PublicKey struct{ key ed25519.PublicKey }

// A PrivateKey makes them. It is a [dsse.Signer].
type PrivateKey struct {
	PublicKey
	secret ed25519.PrivateKey
}

// ID is the key's fingerprint, as ssh-keygen spells one.
func (k PublicKey) ID() string {
	id, _ := k.KeyID() // every Ed25519 key has one
	return id
}

// KeyID is ID for the dsse package.
func (k PublicKey) KeyID() (string, error) { return dsse.SHA256KeyID(k.key) }

// Public returns the Ed25519 key.
func (k PublicKey) Public() crypto.PublicKey { return k.key }

// Verify checks a signature over data.
func (k PublicKey) Verify(_ context.Context, data, signature []byte) error {
	if !ed25519.Verify(k.key, data, signature) {
		return errors.New("the signature does not match")
	}
	return nil
}

// Sign signs data.
func (k PrivateKey) Sign(_ context.Context, data []byte) ([]byte, error) {
	return ed25519.Sign(k.secret, data), nil
}

// Generate writes a new private key to path, for its owner only, and the public
// key beside it. It writes both or neither, and never over anything.
func Generate(path string) (PublicKey, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return PublicKey{}, err
	}
	privateDER, privateErr := x509.MarshalPKCS8PrivateKey(private)
	publicDER, publicErr := x509.MarshalPKIXPublicKey(public)
	if err := errors.Join(privateErr, publicErr); err != nil {
		return PublicKey{}, err
	}
	if err := create(path, &pem.Block{Type: privateLabel, Bytes: privateDER}, 0o600); err != nil {
		return PublicKey{}, err
	}
	if err := create(path+PublicSuffix, &pem.Block{Type: publicLabel, Bytes: publicDER}, 0o644); err != nil {
		_ = os.Remove(path)
		return PublicKey{}, err
	}
	return PublicKey{public}, nil
}

func create(path string, block *pem.Block, mode fs.FileMode) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return fault.New(fault.BadInput, path+" exists already, and a key is never written over a file", "choose another name")
	}
	if err == nil {
		if err = errors.Join(pem.Encode(f, block), f.Sync(), f.Close()); err != nil {
			_ = os.Remove(path)
		}
	}
	if err != nil {
		return fault.Wrap(fault.BadInput, fmt.Errorf("cannot write the key: %w", err), "name a file in a folder that you can write")
	}
	return nil
}

// ParsePrivateKey reads an unencrypted Ed25519 key in PEM.
func ParsePrivateKey(text []byte) (PrivateKey, error) {
	if block, _ := pem.Decode(text); block != nil && block.Type == privateLabel {
		key, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		if secret, ok := key.(ed25519.PrivateKey); ok {
			return PrivateKey{PublicKey{secret.Public().(ed25519.PublicKey)}, secret}, nil
		}
	}
	return PrivateKey{}, fault.New(fault.BadInput, "the key is not an unencrypted Ed25519 private key in PEM",
		"give the file that skilltest attest keygen wrote, without "+PublicSuffix)
}

// ParsePublicKey reads an Ed25519 public key in PEM.
func ParsePublicKey(text []byte) (PublicKey, error) {
	if block, _ := pem.Decode(text); block != nil && block.Type == publicLabel {
		key, _ := x509.ParsePKIXPublicKey(block.Bytes)
		if public, ok := key.(ed25519.PublicKey); ok {
			return PublicKey{public}, nil
		}
	}
	return PublicKey{}, fault.New(fault.BadInput, "the key is not an Ed25519 public key in PEM", "give the signer's "+PublicSuffix+" file")
}
