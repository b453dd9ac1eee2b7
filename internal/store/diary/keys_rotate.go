package diary

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/team"
)

// Rotation is what became of one diary when the machine's key was replaced.
type Rotation struct {
	Diary      string
	StillReads bool // the old key does, since only an admin can start a new diary key
	Err        error
}

// Rotate replaces this machine's signing key in every diary. The old key
// stays in the keyring, and in use in any further diary where that fails.
func (k *Keys) Rotate(ctx context.Context) (fingerprint string, rotations []Rotation, err error) {
	diaries, err := k.shelf.Diaries(ctx)
	if err != nil {
		return "", nil, err
	}
	key, err := k.generateKey()
	if err = errors.Join(err, k.shelf.dropCache()); err != nil { // now too, in case this is killed
		return "", nil, err
	}
	for _, d := range diaries {
		own, err := d.ownLog()
		if err != nil {
			return "", rotations, err
		}
		// Where the old key was removed, the new one asks to join at the next sync.
		if own.closed != nil {
			continue
		}
		stillReads, err := d.replaceKey(ctx, key)
		if _, made := errors.AsType[*Afterwards](err); err != nil && !made && d.Name == Personal {
			return "", nil, fmt.Errorf("the key was not replaced: %w", err)
		}
		rotations = append(rotations, Rotation{Diary: d.Name, StillReads: stillReads, Err: err})
	}
	// The cache is encrypted to the old key.
	return key.Fingerprint(), rotations, errors.Join(k.config.Set(ctx, config.UserKey, key.Fingerprint()), k.shelf.dropCache())
}

// retireKeys makes the settings follow the personal diary once that has removed
// a key which they name, so that no new diary, request or backup relies on it.
// It also completes a rotation that was killed.
func (k *Keys) retireKeys(ctx context.Context) error {
	roster := k.shelf.personalRoster(ctx)
	if roster == nil { // keys must be at hand without a diary, to make or restore one
		return nil
	}
	signer, _ := k.signer(roster, k.config.Get(config.UserKey)) // without a successor, a setting stays
	reader, _ := k.reader(roster)
	if !roster.Encrypted {
		reader = signer
	}
	for _, use := range []struct {
		config.Setting
		successor *crypt.Key
	}{{config.UserKey, signer}, {config.UserReads, reader}} {
		old := k.config.Get(use.Setting)
		listed := slices.ContainsFunc(roster.Members, func(m team.Member) bool { return m.Key(old) != nil })
		removed := listed && roster.Owner(old) == nil
		if !removed || use.successor == nil || roster.Owner(use.successor.Fingerprint()) == nil {
			continue
		}
		err := k.shelf.dropCache() // it may be encrypted to the old key
		if err != nil {
			return err
		}
		if successor := use.successor.Fingerprint(); successor == k.config.Get(config.UserKey) {
			err = k.config.Unset(ctx, use.Setting)
		} else {
			err = k.config.Set(ctx, use.Setting, successor)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
