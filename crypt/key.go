// Package crypt signs and encrypts with OpenPGP keys, held in memory or by GnuPG.
// All that it writes can be read with stock gpg.
package crypt

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Key is an OpenPGP key, with or without its secret half. Apart from
// [Key.Unlock], its methods are safe for concurrent use.
type Key struct {
	entity  *openpgp.Entity
	inGnuPG bool
}

// Generate makes an Ed25519 key with a Cv25519 subkey, which never expires.
func Generate(name, email string) (*Key, error) {
	reserved := strings.NewReplacer("(", "", ")", "", "<", "", ">", "", "\x00", "")
	entity, err := openpgp.NewEntity(reserved.Replace(name), "git-diary", reserved.Replace(email), &packet.Config{
		Algorithm:     packet.PubKeyAlgoEdDSA,
		Curve:         packet.Curve25519,
		DefaultCipher: packet.CipherAES256,
	})
	if err != nil {
		return nil, fmt.Errorf("generate a key: %w", err)
	}
	return &Key{entity: entity}, nil
}

// Parse reads exactly one key, public or secret, armored or binary.
func Parse(data []byte) (*Key, error) {
	keys, err := ParseAll(data)
	if err != nil {
		return nil, err
	}
	if len(keys) != 1 {
		return nil, fmt.Errorf("found %d OpenPGP keys where one was expected", len(keys))
	}
	return keys[0], nil
}

// ParseAll reads the keys of a binary keyring, or of any number of armored blocks. It returns at least one.
func ParseAll(data []byte) ([]*Key, error) {
	const begin = "-----BEGIN PGP "
	// Windows PowerShell saves what a program prints as UTF-16.
	if text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data); err == nil {
		data = text
	}
	read, parts := openpgp.ReadKeyRing, []string{string(data)}
	if blocks := strings.Split(string(data), begin)[1:]; len(blocks) > 0 {
		parts = blocks
		read = func(block io.Reader) (openpgp.EntityList, error) {
			return openpgp.ReadArmoredKeyRing(io.MultiReader(strings.NewReader(begin), block))
		}
	}
	var keys []*Key
	for _, part := range parts {
		entities, err := read(strings.NewReader(part))
		if err != nil {
			return nil, fmt.Errorf("not an OpenPGP key: %w", err)
		}
		for _, entity := range entities {
			keys = append(keys, &Key{entity: entity})
		}
	}
	if len(keys) == 0 {
		return nil, errors.New("it holds no OpenPGP key")
	}
	return keys, nil
}

// Fingerprint identifies the key, in upper-case hexadecimal.
func (k *Key) Fingerprint() string {
	return fmt.Sprintf("%X", k.entity.PrimaryKey.Fingerprint)
}

// UserID is the name that the key gives itself. Anyone can choose it.
func (k *Key) UserID() string {
	if identity := k.entity.PrimaryIdentity(); identity != nil {
		return identity.Name
	}
	return ""
}

// HasSecret reports whether the secret half is here, locked or not.
func (k *Key) HasSecret() bool {
	return k.inGnuPG || k.entity.PrivateKey != nil
}

// Locked reports whether the secret half needs [Key.Unlock] before use.
func (k *Key) Locked() bool {
	locked := k.entity.PrivateKey != nil && k.entity.PrivateKey.Encrypted
	for _, subkey := range k.entity.Subkeys {
		locked = locked || subkey.PrivateKey != nil && subkey.PrivateKey.Encrypted
	}
	return locked
}

// Unlock opens the secret half, in memory only.
func (k *Key) Unlock(passphrase []byte) error {
	if k.entity.DecryptPrivateKeys(passphrase) != nil {
		return fmt.Errorf("wrong passphrase for key %s", k.Fingerprint())
	}
	return nil
}

// Public returns the public half, armored.
func (k *Key) Public() ([]byte, error) {
	return armored(openpgp.PublicKeyType, k.entity.Serialize)
}

// Secret returns the whole key, armored. A locked key stays locked.
func (k *Key) Secret() ([]byte, error) {
	switch {
	case k.inGnuPG:
		return nil, fmt.Errorf("key %[1]s lives in GnuPG: export it with `gpg --export-secret-keys %[1]s`", k.Fingerprint())
	case !k.HasSecret():
		return nil, fmt.Errorf("key %s has no secret half here", k.Fingerprint())
	}
	return armored(openpgp.PrivateKeyType, func(w io.Writer) error {
		return k.entity.SerializePrivateWithoutSigning(w, nil)
	})
}

func armored(blockType string, serialize func(io.Writer) error) ([]byte, error) {
	var text bytes.Buffer
	w, err := armor.Encode(&text, blockType, nil)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(serialize(w), w.Close()); err != nil {
		return nil, err
	}
	return append(text.Bytes(), '\n'), nil
}
