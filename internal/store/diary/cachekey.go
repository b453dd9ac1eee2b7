package diary

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// The cache's key is kept in it, encrypted to the key that the file's name gives.
const cacheKeyPrefix = "key-"

// Encrypted reports whether any diary is encrypted. Then nothing that is
// written under git-diary's own folders may hold a prompt, path or name in the clear.
func (s *Shelf) Encrypted(ctx context.Context) (bool, error) {
	diaries, err := s.Diaries(ctx)
	for _, d := range diaries {
		if info, err := d.Info(); err != nil || info.Encrypted {
			return true, err
		}
	}
	return false, err
}

// CacheKey returns the 32 bytes that encrypt whatever is kept in the cache
// folder, or nil if no diary is encrypted. A key that has been lost is replaced,
// and the folder emptied. Once the key exists, this starts no git.
func (s *Shelf) CacheKey(ctx context.Context) ([]byte, error) {
	if encrypted, err := s.Encrypted(ctx); !encrypted || err != nil {
		return nil, err
	}
	if secret, err := s.readCacheKey(); secret != nil || err != nil {
		return secret, err
	}
	if err := os.MkdirAll(s.Config.State, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(s.Config.State, "cache-key.flock"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, err
	}
	defer func() { _ = lock.Unlock() }()
	if secret, err := s.readCacheKey(); secret != nil || err != nil {
		return secret, err
	}
	reader, err := s.strictestReader(ctx)
	if err != nil {
		return nil, err
	}
	secret := make([]byte, 32)
	_, _ = rand.Read(secret) // it never fails
	sealed, err := reader.Encrypt(secret)
	if err = errors.Join(err, s.dropCache()); err != nil {
		return nil, err
	}
	return secret, safefile.Write(filepath.Join(s.Config.Cache, cacheKeyPrefix+reader.Fingerprint()), sealed, 0o600)
}

// readCacheKey returns nothing if the key is missing, damaged or not for us.
func (s *Shelf) readCacheKey() ([]byte, error) {
	files, _ := os.ReadDir(s.Config.Cache)
	for _, file := range files {
		fingerprint, ok := strings.CutPrefix(file.Name(), cacheKeyPrefix)
		if !ok {
			continue
		}
		reader, err := s.keys.get(fingerprint)
		if reader == nil {
			return nil, err
		}
		if err := s.keys.unlock(reader); err != nil {
			return nil, err
		}
		sealed, _ := os.ReadFile(filepath.Join(s.Config.Cache, file.Name()))
		secret, _ := crypt.Decrypt(sealed, reader)
		return secret, nil
	}
	return nil, nil
}

// strictestReader prefers a key with a passphrase, so that the cache is no easier to open than any diary.
func (s *Shelf) strictestReader(ctx context.Context) (best *crypt.Key, err error) {
	diaries, err := s.Diaries(ctx)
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
		reader, err := s.keys.reader(roster)
		if err != nil {
			return nil, fmt.Errorf("diary %s: %w", d.Name, err)
		}
		if best == nil || s.keys.needsUser(reader) {
			best = reader
		}
	}
	if best == nil { // an encryption was cut off before it took effect
		keys, err := s.credentials(ctx)
		if err != nil {
			return nil, err
		}
		best = keys[len(keys)-1].Key
	}
	return best, s.keys.unlock(best)
}
