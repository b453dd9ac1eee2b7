package diary

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// changeKeys also works on the stand-in of a diary that this machine waits to join.
func (d *Diary) changeKeys(ctx context.Context, edit rosterEdit) error {
	err := d.change(ctx, edit)
	if errors.Is(err, ErrWaiting) {
		return d.changeHere(ctx, edit)
	}
	return err
}

// AddKeys admits a further machine of the user's, or a recovery key.
func (d *Diary) AddKeys(ctx context.Context, keys ...team.Credential) error {
	return d.changeKeys(ctx, func(edit *team.Edit, me *team.Member, _ map[string]repo.Position) (string, error) {
		return "Admit a key of " + me.ID, edit.AddKeys(me.ID, keys...)
	})
}

// RemoveKey ends a key: the user's own or, for an admin, anyone's. It reports
// whether the key can still read what is written from now on.
func (d *Diary) RemoveKey(ctx context.Context, fingerprint string) (stillReads bool, err error) {
	err = d.changeKeys(ctx, func(edit *team.Edit, me *team.Member, pins map[string]repo.Position) (string, error) {
		owner := edit.Owner(fingerprint)
		if owner == nil {
			return "", fmt.Errorf("key %s is not a valid key of this diary", fingerprint)
		}
		if err := edit.RemoveKey(fingerprint, pins[owner.ID]); err != nil {
			return "", err
		}
		if _, err := d.writer(&edit.Roster); err != nil {
			return "", errors.New("this machine signs with that key: `git diary key rotate` replaces it")
		}
		stillReads, err = rotateIfAdmin(edit, me)
		return "Remove a key of " + owner.ID, err
	})
	if err == nil {
		err = d.shelf.Keys.retireKeys(ctx)
	}
	return stillReads, err
}

func rotateIfAdmin(edit *team.Edit, me *team.Member) (skipped bool, err error) {
	if me.Role != team.RoleAdmin {
		return edit.Encrypted, nil
	}
	return false, edit.RotateDiaryKey()
}

// New makes a key in the user's name, and keeps it nowhere.
func (k *Keys) New(comment string) (*crypt.Key, error) {
	member := k.shelf.member("")
	return crypt.Generate(member.Name+comment, member.Email)
}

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
		if own.closed == nil {
			rotation := Rotation{Diary: d.Name}
			rotation.StillReads, rotation.Err = d.replaceKey(ctx, key)
			if _, made := errors.AsType[*Afterwards](rotation.Err); rotation.Err != nil && !made && d.Name == Personal {
				return "", nil, fmt.Errorf("the key was not replaced: %w", rotation.Err)
			}
			rotations = append(rotations, rotation)
		}
	}
	// The cache is encrypted to the old key.
	return key.Fingerprint(), rotations, errors.Join(k.shelf.config.Set(ctx, config.UserKey, key.Fingerprint()), k.shelf.dropCache())
}

func (d *Diary) replaceKey(ctx context.Context, key *crypt.Key) (stillReads bool, err error) {
	err = d.changeKeys(ctx, func(edit *team.Edit, me *team.Member, pins map[string]repo.Position) (string, error) {
		old, err := d.shelf.keys.signer(&edit.Roster, d.shelf.config.Get(config.UserKey))
		if err != nil {
			return "", err
		}
		reads := me.Key(old.Fingerprint()).Reads
		if err := errors.Join(edit.AddKeys(me.ID, team.Credential{Key: key, Reads: reads}), edit.RemoveKey(old.Fingerprint(), pins[me.ID])); err != nil {
			return "", err
		}
		skipped, err := rotateIfAdmin(edit, me)
		stillReads = skipped && reads
		return "Replace a key of " + me.ID, err
	})
	return stillReads, err
}

// retireKeys makes the settings follow the personal diary once that has removed
// a key which they name, so that no new diary, request or backup relies on it.
// It also completes a rotation that was killed.
func (k *Keys) retireKeys(ctx context.Context) error {
	var roster *team.Roster
	if d, _ := k.shelf.Diary(ctx, Personal); d != nil {
		roster, _ = d.Roster()
	}
	if roster == nil { // keys must be at hand without a diary, to make or restore one
		return nil
	}
	signer, _ := k.shelf.keys.signer(roster, k.shelf.config.Get(config.UserKey)) // without a successor, a setting stays
	reader, _ := k.shelf.keys.reader(roster)
	if !roster.Encrypted {
		reader = signer
	}
	for _, use := range []struct {
		config.Setting
		successor *crypt.Key
	}{{config.UserKey, signer}, {config.UserReads, reader}} {
		old := k.shelf.config.Get(use.Setting)
		listed := slices.ContainsFunc(roster.Members, func(m team.Member) bool { return m.Key(old) != nil })
		if !listed || roster.Owner(old) != nil || use.successor == nil || roster.Owner(use.successor.Fingerprint()) == nil {
			continue
		}
		err := k.shelf.dropCache() // it may be encrypted to the old key
		if err != nil {
			return err
		}
		if successor := use.successor.Fingerprint(); successor == k.shelf.config.Get(config.UserKey) {
			err = k.shelf.config.Unset(ctx, use.Setting)
		} else {
			err = k.shelf.config.Set(ctx, use.Setting, successor)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// vouch admits this machine with a valid key that is here but cannot sign unattended.
func (d *Diary) vouch(ctx context.Context, roster *team.Roster) (*team.Roster, error) {
	held, err := d.shelf.keys.all()
	if err != nil {
		return nil, err
	}
	for _, key := range held {
		member := roster.Owner(key.Fingerprint())
		if member == nil {
			continue
		}
		own, err := d.shelf.Keys.credentials(ctx)
		if err != nil || member.Key(own[0].Key.Fingerprint()) != nil {
			return nil, err
		}
		if err := d.shelf.keys.unlock(key); err != nil {
			return nil, err
		}
		edit := d.edit(roster, repo.Author{Name: member.Name, Email: member.Email, Key: key})
		if err := edit.AddKeys(member.ID, own...); err != nil {
			return nil, err
		}
		return edit.Commit("Admit a key of " + member.ID)
	}
	return nil, nil
}
