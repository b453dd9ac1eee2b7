package diary

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// The cache's key is kept in it, encrypted to the key that the file's name gives.
const cacheKeyPrefix = "key-"

// ForCache returns the 32 bytes that encrypt whatever is kept in the cache
// folder, or nil if no diary is encrypted. A key that has been lost is replaced,
// and the folder emptied. Once the key exists, this starts no git.
func (k *Keys) ForCache(ctx context.Context) ([]byte, error) {
	if encrypted, err := k.shelf.Encrypted(ctx); !encrypted || err != nil {
		return nil, err
	}
	if secret, err := k.readCacheKey(); secret != nil || err != nil {
		return secret, err
	}
	unlock, err := background.Lock(ctx, k.config.State, "cache-key")
	if err != nil {
		return nil, err
	}
	defer unlock()
	if secret, err := k.readCacheKey(); secret != nil || err != nil {
		return secret, err
	}
	reader, err := k.strictestReader(ctx)
	if err != nil {
		return nil, err
	}
	secret := make([]byte, 32)
	_, _ = rand.Read(secret) // it never fails
	sealed, err := reader.Encrypt(secret)
	if err = errors.Join(err, k.shelf.dropCache()); err != nil {
		return nil, err
	}
	return secret, safefile.Write(filepath.Join(k.config.Cache, cacheKeyPrefix+reader.Fingerprint()), sealed, 0o600)
}

// readCacheKey returns nothing if the key is missing, damaged or not for us.
func (k *Keys) readCacheKey() ([]byte, error) {
	files, _ := os.ReadDir(k.config.Cache)
	for _, file := range files {
		fingerprint, ok := strings.CutPrefix(file.Name(), cacheKeyPrefix)
		if !ok {
			continue
		}
		reader, err := k.get(fingerprint)
		if reader == nil {
			return nil, err
		}
		if err := k.unlock(reader); err != nil {
			return nil, err
		}
		sealed, _ := os.ReadFile(filepath.Join(k.config.Cache, file.Name()))
		secret, _ := crypt.Decrypt(sealed, reader)
		return secret, nil
	}
	return nil, nil
}

// strictestReader prefers a key with a passphrase, so that the cache is no easier to open than any diary.
func (k *Keys) strictestReader(ctx context.Context) (best *crypt.Key, err error) {
	diaries, err := k.shelf.Diaries(ctx)
	if err != nil {
		return nil, err
	}
	for _, d := range diaries {
		roster, err := d.Roster()
		if err != nil {
			return nil, err
		}
		if !roster.Encrypted {
			continue
		}
		reader, err := k.reader(roster)
		if err != nil {
			return nil, fmt.Errorf("diary %s: %w", d.Name, err)
		}
		if best == nil || k.needsUser(reader) {
			best = reader
		}
	}
	if best == nil { // an encryption was cut off before it took effect
		keys, err := k.credentials(ctx)
		if err != nil {
			return nil, err
		}
		best = keys[len(keys)-1].Key
	}
	return best, k.unlock(best)
}
