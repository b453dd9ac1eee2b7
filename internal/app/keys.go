package app

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/crypt"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/team"
)

// BackupCommand saves the user's keys.
const BackupCommand = "git diary key export --secret > diary-key.asc"

// OwnKeys returns this machine's keys, the one that signs first.
func (a *App) OwnKeys(ctx context.Context) ([]*crypt.Key, error) {
	if err := a.open(); err != nil {
		return nil, err
	}
	return a.shelf.Keys.Own(ctx)
}

// ListKeys lists the user's keys in each diary.
func (a *App) ListKeys(ctx context.Context) ([]diary.KeyUse, error) {
	if err := a.open(); err != nil {
		return nil, err
	}
	return a.shelf.Keys.List(ctx)
}

// BackUpKeys gives save each key that is in use, and returns those that only GnuPG can export.
func (a *App) BackUpKeys(ctx context.Context, save func(*crypt.Key) error) (inGnuPG []string, err error) {
	keys, err := a.shelf.Keys.InUse(ctx)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if key.InGnuPG() {
			inGnuPG = append(inGnuPG, key.Fingerprint())
			continue
		}
		if err := save(key); err != nil {
			return inGnuPG, err
		}
		if err := a.shelf.Keys.MarkBackedUp(key); err != nil {
			return inGnuPG, err
		}
	}
	return inGnuPG, nil
}

// ImportKeys restores a backup, or brings in public keys.
func (a *App) ImportKeys(ctx context.Context, keys []*crypt.Key) error {
	if err := a.open(); err != nil {
		return err
	}
	return a.shelf.Keys.Import(ctx, keys...)
}

// AdoptKeys makes keys this machine's own, before the first diary is made. Later, it keeps the one that it has.
func (a *App) AdoptKeys(ctx context.Context, keys []*crypt.Key) (keptOwn bool, err error) {
	if a.HasDiary(diary.Personal) {
		own, _ := a.shelf.Keys.Own(ctx)
		keptOwn = !slices.ContainsFunc(own, func(key *crypt.Key) bool { return key.Fingerprint() == keys[0].Fingerprint() })
	} else {
		// An attempt that failed may have left a key that no diary lists.
		err = errors.Join(a.config.Unset(ctx, config.UserKey), a.config.Unset(ctx, config.UserReads))
	}
	if err != nil {
		return false, err
	}
	return keptOwn, a.ImportKeys(ctx, keys)
}

// AddKey admits a key to the diary of a name, or for "" to all, and returns those that took it.
func (a *App) AddKey(ctx context.Context, name string, key *crypt.Key) (admitted []string, err error) {
	diaries, err := a.diaries(ctx, name)
	for _, d := range diaries {
		failure := a.made(d.AddKeys(ctx, team.Credential{Key: key, Reads: true}))
		err = errors.Join(err, inDiary(d, failure))
		if failure == nil {
			admitted = append(admitted, d.Name)
		}
	}
	return admitted, err
}

// FindKey returns a key that was imported, or is in GnuPG.
func (a *App) FindKey(fingerprint string) (*crypt.Key, error) { return a.shelf.Keys.Find(fingerprint) }

// NewRecoveryKey makes a key that this machine does not keep.
func (a *App) NewRecoveryKey() (*crypt.Key, error) { return a.shelf.Keys.New(" - recovery") }

// Answer is a diary's yes to another machine of the user's.
type Answer struct {
	Diary string
	WasIn bool // the roster had its key, so it only lacked the user's orders
}

// AdmitMachine lets a machine into the diaries that it has asked to join as the user.
func (a *App) AdmitMachine(ctx context.Context, name, fingerprint string) (answers []Answer, err error) {
	diaries, err := a.diaries(ctx, name)
	if err != nil {
		return nil, err
	}
	for _, d := range withRemote(diaries) {
		a.refresh(ctx, d)
		info, badInfo := d.Info()
		roster, badRoster := d.Roster()
		requests, badRequests := d.Requests()
		if err := errors.Join(badInfo, badRoster, badRequests); err != nil {
			return answers, err
		}
		i := slices.IndexFunc(requests, func(r team.Request) bool { return r.Fingerprint() == fingerprint })
		owner := roster.Owner(fingerprint)
		wasIn := owner != nil && owner.ID == info.Member && !a.shelf.Keys.Holds(fingerprint)
		switch {
		case wasIn:
			err = a.shelf.Keys.Confirm(ctx, fingerprint)
		case i < 0:
			continue
		case requests[i].Member.ID != info.Member:
			err = fmt.Errorf("that key asks to join diary %s as %s, not as you: use `git diary team add-member`", d.Name, requests[i].Member.ID)
		default:
			err = inDiary(d, a.made(d.AddKeys(ctx, requests[i].Keys...)))
		}
		if err != nil {
			return answers, err
		}
		answers = append(answers, Answer{d.Name, wasIn})
	}
	return answers, nil
}

// RemoveKey ends a key in each diary that has it, once confirm agrees, and returns those diaries.
func (a *App) RemoveKey(ctx context.Context, name, fingerprint string, confirm func() error) (ended []string, err error) {
	diaries, err := a.diaries(ctx, name)
	if err != nil {
		return nil, err
	}
	diaries = slices.DeleteFunc(diaries, func(d *diary.Diary) bool {
		a.refresh(ctx, d)
		roster, err := d.Roster()
		return err == nil && roster.Owner(fingerprint) == nil
	})
	if len(diaries) == 0 {
		return nil, fmt.Errorf("no diary has key %s: `git diary key list` shows yours", fingerprint)
	}
	if err := confirm(); err != nil {
		return nil, err
	}
	for _, d := range diaries {
		stillReads, failure := d.RemoveKey(ctx, fingerprint)
		if failure = a.made(failure); failure != nil {
			err = errors.Join(err, inDiary(d, failure))
			continue
		}
		ended = append(ended, d.Name)
		a.warnIfStillReads(d.Name, stillReads)
	}
	return ended, err
}

func (a *App) warnIfStillReads(name string, stillReads bool) {
	if stillReads {
		a.Warn("the old key can still read new entries of diary %s, until an admin runs `git diary key rotate`", name)
	}
}

// Rotated is the outcome of replacing this machine's key.
type Rotated struct {
	Fingerprint string // "" if no new key was made
	Old         []*crypt.Key
	NeedsBackup bool
}

// RotateKey replaces this machine's key in every diary, and the diary keys.
func (a *App) RotateKey(ctx context.Context) (Rotated, error) {
	if err := a.Ready(ctx); err != nil {
		return Rotated{}, err
	}
	old, _ := a.shelf.Keys.Own(ctx) // a missing key is the rotation's to report
	fingerprint, rotations, err := a.shelf.Keys.Rotate(ctx)
	if err != nil {
		return Rotated{}, err
	}
	for _, rotation := range rotations {
		if failure := a.made(rotation.Err); failure != nil {
			err = errors.Join(err, fmt.Errorf("diary %s still uses the old key; rotate again later: %w", rotation.Diary, failure))
		}
		a.warnIfStillReads(rotation.Diary, rotation.StillReads && rotation.Err == nil)
	}
	unsaved, _ := a.shelf.Keys.Unsaved(ctx)
	return Rotated{Fingerprint: fingerprint, Old: old, NeedsBackup: len(unsaved) > 0}, err
}
