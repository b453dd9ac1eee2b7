package crypt

import (
	"bytes"
	"crypto"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
)

// The ways in which a signature fails.
var (
	ErrUnknownSigner = errors.New("signed by an unknown key")
	ErrBadSignature  = errors.New("the signature does not match")
)

// Sign returns an armored, detached signature. It never asks for a passphrase.
func (k *Key) Sign(data []byte) (string, error) {
	var signature []byte
	var err error
	if k.inGnuPG {
		signature, err = gpg(signDeadline, data, "--pinentry-mode=error", "--digest-algo=SHA512",
			"--local-user", k.Fingerprint(), "--armor", "--no-textmode", "--detach-sign")
	} else {
		signature, err = armored(openpgp.SignatureType, func(w io.Writer) error {
			return openpgp.DetachSign(w, k.entity, bytes.NewReader(data), &packet.Config{
				Time:                                  k.now,
				NonDeterministicSignaturesViaNotation: new(false), // the salt adds 100 bytes to each commit
			})
		})
	}
	if err != nil {
		return "", fmt.Errorf("sign with key %s: %w", k.Fingerprint(), err)
	}
	return strings.ReplaceAll(string(signature), "\r\n", "\n"), nil
}

// SignsUnattended reports whether the key can sign with nobody there to enter
// a passphrase or touch a card.
func (k *Key) SignsUnattended() bool {
	if k.inGnuPG && k.guardedInGnuPG() {
		return false
	}
	_, err := k.Sign(nil)
	return err == nil
}

// now is never before the key was made, so a clock that is behind cannot stop the diary.
func (k *Key) now() time.Time {
	now := time.Now()
	if self, _ := k.entity.PrimarySelfSignature(); self != nil && now.Before(self.CreationTime) {
		return self.CreationTime
	}
	return now
}

// Verify checks a detached signature and returns the key that made it. It
// looks at no clock: whether that key may sign is the caller's to say.
func Verify(data []byte, signature string, keys ...*Key) (*Key, error) {
	sig, err := parseSignature(signature)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		public := key.issuer(sig)
		if public == nil {
			continue
		}
		hash, err := sig.PrepareVerify()
		if err != nil {
			return nil, ErrBadSignature
		}
		hash.Write(data)
		if public.VerifySignature(hash, sig) != nil {
			return nil, ErrBadSignature
		}
		return key, nil
	}
	return nil, fmt.Errorf("%w %s", ErrUnknownSigner, Issuer(signature))
}

// Issuer is the fingerprint or key id that a signature claims, unverified.
func Issuer(signature string) string {
	switch sig, err := parseSignature(signature); {
	case err != nil:
		return ""
	case sig.IssuerFingerprint != nil:
		return fmt.Sprintf("%X", sig.IssuerFingerprint)
	case sig.IssuerKeyId != nil:
		return fmt.Sprintf("%016X", *sig.IssuerKeyId)
	}
	return ""
}

func parseSignature(signature string) (*packet.Signature, error) {
	block, err := armor.Decode(strings.NewReader(signature))
	if err != nil {
		return nil, ErrBadSignature
	}
	parsed, err := packet.Read(block.Body)
	sig, ok := parsed.(*packet.Signature)
	if err != nil || !ok {
		return nil, ErrBadSignature
	}
	strongHash := sig.Hash.Available() && sig.Hash.Size() >= crypto.SHA256.Size()
	if sig.SigType != packet.SigTypeBinary || !strongHash {
		return nil, ErrBadSignature
	}
	return sig, nil
}

// issuer returns the part of the key that a signature names, if it is for signing.
func (k *Key) issuer(sig *packet.Signature) *packet.PublicKey {
	if sig.CheckKeyIdOrFingerprint(k.entity.PrimaryKey) {
		return k.entity.PrimaryKey
	}
	for _, subkey := range k.entity.Subkeys {
		if subkey.Sig.FlagSign && sig.CheckKeyIdOrFingerprint(subkey.PublicKey) {
			return subkey.PublicKey
		}
	}
	return nil
}
