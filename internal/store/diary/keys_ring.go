package diary

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/team"
)

// A key's file is named by its fingerprint.
const (
	secretSuffix = ".asc"
	gnuPGSuffix  = ".gnupg"    // the public half of a key that lives in GnuPG
	publicSuffix = ".pub"      // imported without its secret half, to be admitted
	backupSuffix = ".exported" // empty; the secret half has a copy elsewhere
)

// ErrLocked is a key whose passphrase nobody is there to give.
var ErrLocked = errors.New("it has a passphrase: run this in a terminal, or set GIT_DIARY_PASSPHRASE")

// keyring holds the keys whose secret half this machine has.
type keyring struct {
	dir     string
	options Options

	mu     sync.Mutex
	loaded map[string]*crypt.Key
	// Signing reads a key while unlocking writes it, so a locked key never signs.
	guarded map[string]bool
}

func (k *keyring) file(fingerprint, suffix string) string {
	return filepath.Join(k.dir, filepath.Base(fingerprint)+suffix)
}

// read returns a key as its file has it, or nil.
func (k *keyring) read(fingerprint string) (*crypt.Key, error) {
	for _, suffix := range []string{secretSuffix, gnuPGSuffix} {
		path := k.file(fingerprint, suffix)
		data, err := os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return nil, err
		}
		key, err := crypt.Parse(data)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", path, err)
		case key.Fingerprint() != fingerprint:
			return nil, fmt.Errorf("%s holds key %s, not key %s", path, key.Fingerprint(), fingerprint)
		case suffix == gnuPGSuffix:
			return key.WithGnuPG(), nil
		}
		return key, nil
	}
	return nil, nil
}

// get returns a key, or nil if it is not here.
func (k *keyring) get(fingerprint string) (*crypt.Key, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.loaded[fingerprint] == nil {
		key, err := k.read(fingerprint)
		if key == nil {
			return nil, err
		}
		k.loaded[fingerprint], k.guarded[fingerprint] = key, key.Locked()
	}
	return k.loaded[fingerprint], nil
}

// has reports whether a key's file is here, without reading it.
func (k *keyring) has(fingerprint string) bool {
	return safefile.Exists(k.file(fingerprint, secretSuffix)) || safefile.Exists(k.file(fingerprint, gnuPGSuffix))
}

func (k *keyring) all() ([]*crypt.Key, error) {
	files, _ := os.ReadDir(k.dir) // no folder, no keys
	var keys []*crypt.Key
	for _, file := range files {
		if suffix := filepath.Ext(file.Name()); suffix == secretSuffix || suffix == gnuPGSuffix {
			key, err := k.get(strings.TrimSuffix(file.Name(), suffix))
			if err != nil {
				return nil, err
			}
			keys = append(keys, key)
		}
	}
	return keys, nil
}

func (k *keyring) save(key *crypt.Key) error {
	if key.InGnuPG() {
		return k.write(key, gnuPGSuffix, key.Public)
	}
	return k.write(key, secretSuffix, key.Secret)
}

func (k *keyring) write(key *crypt.Key, suffix string, export func() ([]byte, error)) error {
	data, err := export()
	if err != nil {
		return err
	}
	return safefile.Write(k.file(key.Fingerprint(), suffix), data, 0o600)
}

// needsUser reports whether using a key may ask for a passphrase or a card.
func (k *keyring) needsUser(key *crypt.Key) bool {
	if key.InGnuPG() {
		return !key.SignsUnattended()
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.guarded[key.Fingerprint()]
}

// signer returns the key that signs under a roster: this machine's own if that is valid there.
func (k *keyring) signer(roster *team.Roster, own string) (*crypt.Key, error) {
	if roster.Owner(own) != nil {
		if key, err := k.get(own); key != nil || err != nil {
			return key, err
		}
	}
	keys, err := k.all()
	for _, key := range keys {
		if roster.Owner(key.Fingerprint()) != nil && !k.needsUser(key) {
			return key, nil
		}
	}
	switch {
	case err != nil:
		return nil, err
	case roster.Owner(own) != nil:
		return nil, fmt.Errorf("%w: key %s is missing from %s; restore it with `git diary key import FILE`", errNotMember, own, k.dir)
	}
	return nil, errNotMember
}

// reader returns the key that opens the most of an encrypted diary with the least trouble.
func (k *keyring) reader(roster *team.Roster) (*crypt.Key, error) {
	var here []*crypt.Key
	var wanted []string
	for _, member := range roster.Members {
		for _, listed := range member.Keys {
			if !listed.Reads {
				continue
			}
			key, err := k.get(listed.Fingerprint)
			if err != nil {
				return nil, err
			}
			if key != nil {
				here = append(here, key)
			} else if roster.Owner(listed.Fingerprint) != nil {
				wanted = append(wanted, listed.Fingerprint)
			}
		}
	}
	if len(here) == 0 {
		return nil, fmt.Errorf("no key here can read it: restore key %s with `git diary key import FILE`", strings.Join(wanted, " or "))
	}
	// A removed key lacks the newer diary keys.
	trouble := func(key *crypt.Key) int {
		switch {
		case roster.Owner(key.Fingerprint()) == nil:
			return 2
		case k.needsUser(key):
			return 1
		}
		return 0
	}
	slices.Reverse(here) // of equals, the newest
	return slices.MinFunc(here, func(a, b *crypt.Key) int { return trouble(a) - trouble(b) }), nil
}

// unlock makes a key ready to decrypt.
func (k *keyring) unlock(key *crypt.Key) error {
	locked := fmt.Errorf("key %s cannot be used: %w", key.Fingerprint(), ErrLocked)
	if key.InGnuPG() && k.options.Unattended && !key.SignsUnattended() {
		return locked
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if !key.Locked() {
		return nil
	}
	if passphrase := os.Getenv("GIT_DIARY_PASSPHRASE"); passphrase != "" {
		return key.Unlock([]byte(passphrase))
	}
	if k.options.Passphrase == nil || k.options.Unattended {
		return locked
	}
	passphrase, err := k.options.Passphrase(key.Fingerprint())
	if err != nil {
		return err
	}
	return key.Unlock(passphrase)
}
