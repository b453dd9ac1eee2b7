package diary

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// Keys are the user's OpenPGP keys on this machine.
type Keys struct{ shelf *Shelf }

// publicSuffix marks a key that was imported without its secret half, to be admitted.
const publicSuffix = ".pub"

// ParseFingerprint reads a fingerprint as gpg or a person writes it.
func ParseFingerprint(text string) (string, error) {
	fingerprint := strings.TrimPrefix(strings.ToUpper(strings.Join(strings.Fields(text), "")), "0X")
	if len(fingerprint) != 40 && len(fingerprint) != 64 || strings.Trim(fingerprint, "0123456789ABCDEF") != "" {
		return "", fmt.Errorf("%q is not a whole fingerprint, as `git diary key` prints it", text)
	}
	return fingerprint, nil
}

// Holds reports whether the secret half of a key is on this machine.
func (k *Keys) Holds(fingerprint string) bool {
	key, _ := k.shelf.keys.get(fingerprint) // a damaged key is none
	return key != nil
}

// Import takes keys in. On a machine that has no key yet, one that can sign
// unattended becomes its own, and one that cannot becomes the key that reads.
func (k *Keys) Import(ctx context.Context, keys ...*crypt.Key) error {
	fresh := k.shelf.config.Get(config.UserKey) == ""
	for _, key := range keys {
		if !key.HasSecret() && !key.InGnuPG() {
			public, err := key.Public()
			if err == nil {
				err = safefile.Write(filepath.Join(k.shelf.keys.dir, key.Fingerprint()+publicSuffix), public, 0o600)
			}
			if err != nil {
				return err
			}
			continue
		}
		if err := errors.Join(k.shelf.keys.save(key), k.shelf.keys.markBackedUp(key.Fingerprint())); err != nil {
			return err
		}
		setting := config.UserReads
		if !key.Locked() && key.SignsUnattended() {
			setting = config.UserKey
		}
		if fresh && k.shelf.config.Get(setting) == "" {
			if err := k.shelf.config.Set(ctx, setting, key.Fingerprint()); err != nil {
				return err
			}
		}
	}
	return nil
}

// Find returns a key that was imported, or whose secret half GnuPG has.
func (k *Keys) Find(fingerprint string) (*crypt.Key, error) {
	if key, err := k.shelf.keys.get(fingerprint); key != nil || err != nil {
		return key, err
	}
	if data, err := os.ReadFile(filepath.Join(k.shelf.keys.dir, fingerprint+publicSuffix)); err == nil {
		return crypt.Parse(data)
	}
	if key, err := crypt.FromGnuPG(fingerprint); err == nil {
		return key, nil
	}
	return nil, fmt.Errorf("key %s has not asked to join, and is not on this machine: "+
		"check the fingerprint, or bring the key in with `git diary key import FILE`", fingerprint)
}

// Own returns the key that signs on this machine and, if it is another, the one that reads.
func (k *Keys) Own(ctx context.Context) ([]*crypt.Key, error) {
	if k.shelf.config.Get(config.UserKey) == "" && !k.shelf.Exists(Personal) {
		return nil, ErrNoDiary
	}
	credentials, err := k.credentials(ctx)
	keys := make([]*crypt.Key, len(credentials))
	for i, credential := range credentials {
		keys[i] = credential.Key
	}
	return keys, err
}

// InUse is [Keys.Own], and any other key here that some diary still relies on.
func (k *Keys) InUse(ctx context.Context) ([]*crypt.Key, error) {
	keys, err := k.Own(ctx)
	if err != nil {
		return nil, err
	}
	listed, err := k.List(ctx)
	for _, use := range listed {
		if key, _ := k.shelf.keys.get(use.Fingerprint); key != nil && !use.Removed && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	return keys, err
}

// MarkBackedUp notes that a key's secret half has a copy elsewhere.
func (k *Keys) MarkBackedUp(key *crypt.Key) error {
	return k.shelf.keys.markBackedUp(key.Fingerprint())
}

// KeyUse is one of the user's keys in one diary.
type KeyUse struct {
	Fingerprint string `json:"fingerprint"`
	Diary       string `json:"diary"`
	UserID      string `json:"user_id"`
	Here        bool   `json:"here"` // its secret half
	Reads       bool   `json:"reads"`
	Removed     bool   `json:"removed"`
}

// List lists the user's keys, diary by diary.
func (k *Keys) List(ctx context.Context) (uses []KeyUse, err error) {
	diaries, err := k.shelf.Diaries(ctx)
	if err != nil {
		return nil, err
	}
	logs, err := ownLogs(diaries)
	if err != nil {
		return nil, err
	}
	for _, log := range logs {
		member := log.roster.Member(log.writer.Member)
		if member == nil {
			continue
		}
		for _, listed := range member.Keys {
			key, err := log.roster.PublicKey(listed.Fingerprint)
			if err != nil {
				return nil, err
			}
			uses = append(uses, KeyUse{
				Fingerprint: listed.Fingerprint, Diary: log.Name, UserID: key.UserID(), Here: k.Holds(listed.Fingerprint),
				Reads: listed.Reads, Removed: log.roster.Owner(listed.Fingerprint) == nil,
			})
		}
	}
	return uses, nil
}
