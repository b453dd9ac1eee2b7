package crypt

import (
	"bytes"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/ProtonMail/go-crypto/openpgp"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	"github.com/klauspost/compress/zlib"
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

// Encrypt returns a binary OpenPGP message that only this key, and the others, can read. It is compressed, which git could not make up for.
func (k *Key) Encrypt(plaintext []byte, others ...*Key) ([]byte, error) {
	message, err := encrypt(plaintext, append([]*Key{k}, others...))
	if err != nil {
		return nil, fmt.Errorf("encrypt to key %s: %w", k.Fingerprint(), err)
	}
	return message, nil
}

func encrypt(plaintext []byte, recipients []*Key) ([]byte, error) {
	const cipher = packet.CipherAES256
	var message bytes.Buffer
	sessionKey := make([]byte, cipher.KeySize())
	rand.Read(sessionKey)
	for _, key := range recipients {
		subkey, ok := key.entity.EncryptionKey(key.now())
		if !ok {
			return nil, fmt.Errorf("key %s has no valid encryption subkey", key.Fingerprint())
		}
		if err := packet.SerializeEncryptedKeyAEAD(&message, subkey.PublicKey, cipher, false, sessionKey, nil); err != nil {
			return nil, err
		}
	}
	content, err := compressedPacket(plaintext)
	if err != nil {
		return nil, err
	}
	w, err := packet.SerializeSymmetricallyEncrypted(&message, cipher, false, packet.CipherSuite{}, sessionKey, nil)
	if err != nil {
		return nil, err
	}
	_, err = w.Write(content)
	err = errors.Join(err, w.Close())
	return message.Bytes(), err
}

var compressors = sync.Pool{New: func() any { return zlib.NewWriter(nil) }}

// compressedPacket returns a text as a literal packet inside a compressed one. The library compresses
// only for keys that ask for it, which its own do not, and takes a megabyte anew for each message.
func compressedPacket(text []byte) ([]byte, error) {
	const compressedTag, fourByteLength, headerSize = 0xC0 | 8, 0xFF, 6
	out := bytes.NewBuffer([]byte{compressedTag, fourByteLength, 0, 0, 0, 0, byte(packet.CompressionZLIB)})
	compressor := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(out)
	literal, err := packet.SerializeLiteral(compressor, true, "", 0)
	if err != nil {
		return nil, err
	}
	_, err = literal.Write(text)
	err = errors.Join(err, literal.Close()) // that closes the compressor too
	binary.BigEndian.PutUint32(out.Bytes()[2:], uint32(out.Len()-headerSize))
	return out.Bytes(), err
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
