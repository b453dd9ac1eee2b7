package crypt

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// maxPlaintext stops a compressed message from filling the memory.
const maxPlaintext = 16 << 20

// The ways in which decryption fails.
var (
	ErrNoKey   = errors.New("none of the keys here can decrypt it")
	errDamaged = errors.New("the encrypted message is damaged")
)

// CheckRecipient says why nothing should be encrypted to the key: it has no
// valid encryption subkey, or it is ours and that subkey's secret is missing.
func (k *Key) CheckRecipient() error {
	subkey, ok := k.entity.EncryptionKey(k.now())
	if !ok {
		return fmt.Errorf("key %s has expired, is revoked or has no encryption subkey", k.Fingerprint())
	}
	missing := k.HasSecret() && (subkey.PrivateKey == nil || subkey.PrivateKey.Dummy())
	if k.inGnuPG {
		missing = !k.gnuPGHolds(subkey.PublicKey.KeyIdString())
	}
	if missing {
		return fmt.Errorf("the secret of key %s's newest encryption subkey, %s, is not on this machine",
			k.Fingerprint(), subkey.PublicKey.KeyIdString())
	}
	return nil
}

// Encrypt returns a compressed, binary OpenPGP message that only this key, and the others, can read.
func (k *Key) Encrypt(plaintext []byte, others ...*Key) ([]byte, error) {
	recipients, now := []*openpgp.Entity{takingZLIB(k.entity)}, k.now()
	for _, other := range others {
		recipients = append(recipients, takingZLIB(other.entity))
		if other.now().After(now) {
			now = other.now()
		}
	}
	var message bytes.Buffer
	w, err := openpgp.Encrypt(&message, recipients, nil, &openpgp.FileHints{IsBinary: true},
		&packet.Config{DefaultCipher: packet.CipherAES256, DefaultCompressionAlgo: packet.CompressionZLIB, Time: func() time.Time { return now }})
	if err == nil {
		_, err = w.Write(plaintext)
		err = errors.Join(err, w.Close())
	}
	if err != nil {
		return nil, fmt.Errorf("encrypt to key %s: %w", k.Fingerprint(), err)
	}
	return message.Bytes(), nil
}

// takingZLIB returns a copy of a key that asks for compression, which git cannot make up for
// later. The library's own keys ask for none, though it and GnuPG both read it.
func takingZLIB(key *openpgp.Entity) *openpgp.Entity {
	asking := func(signature *packet.Signature) *packet.Signature {
		if signature == nil {
			return nil
		}
		changed := *signature
		changed.PreferredCompression = []uint8{uint8(packet.CompressionZLIB)}
		return &changed
	}
	changed := *key
	changed.SelfSignature, changed.Identities = asking(key.SelfSignature), map[string]*openpgp.Identity{}
	for name, identity := range key.Identities {
		changed.Identities[name] = new(*identity)
		changed.Identities[name].SelfSignature = asking(identity.SelfSignature)
	}
	return &changed
}

// Receives reports whether a message is addressed to the key. It needs no secret.
func (k *Key) Receives(message []byte) bool {
	for packets := packet.NewReader(bytes.NewReader(message)); ; {
		next, _ := packets.Next()
		address, isAddress := next.(*packet.EncryptedKey)
		if !isAddress {
			return false
		}
		if len(openpgp.EntityList{k.entity}.KeysById(address.KeyId)) > 0 {
			return true
		}
	}
}

// Decrypt opens a message with one of the keys, which must be unlocked. For a
// key that lives in GnuPG, gpg may ask for its passphrase.
func Decrypt(message []byte, keys ...*Key) ([]byte, error) {
	var ring openpgp.EntityList
	for _, key := range keys {
		if key.inGnuPG {
			return gpg(promptDeadline, message, "--decrypt")
		}
		ring = append(ring, key.entity)
	}
	details, err := openpgp.ReadMessage(bytes.NewReader(message), ring, nil, nil)
	if errors.Is(err, pgperrors.ErrKeyIncorrect) {
		return nil, ErrNoKey
	}
	if err != nil || !details.IsEncrypted {
		return nil, errDamaged
	}
	// The integrity check comes with the end of the body.
	plaintext, err := io.ReadAll(io.LimitReader(details.UnverifiedBody, maxPlaintext+1))
	if err != nil || len(plaintext) > maxPlaintext {
		return nil, errDamaged
	}
	return plaintext, nil
}
