package app

import (
	"cmp"
	"context"

	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/team"
)

// Encryption is the rebuilding of a plain diary, which the user has yet to confirm.
type Encryption struct {
	HasRemote bool     // which it will leave
	Strays    []string // as in [Erasure]

	diary  *diary.Diary
	before *team.Roster
}

// PlanEncryption returns nil for a diary that is encrypted already.
func (a *App) PlanEncryption(ctx context.Context, name string) (*Encryption, error) {
	d, err := a.diary(ctx, name)
	if err != nil {
		return nil, err
	}
	info, badInfo := d.Info()
	roster, badRoster := d.Roster()
	if err := cmp.Or(badInfo, badRoster); err != nil || roster.Encrypted {
		return nil, err
	}
	if err := d.CanEncrypt(); err != nil {
		return nil, err
	}
	strays, err := a.shelf.Eraser.Strays(ctx, []diary.Removal{{Diary: name}})
	return &Encryption{HasRemote: info.Remote != "", Strays: strays, diary: d, before: roster}, err
}

// Encrypt rebuilds the diary, and returns the keys that the new one lacks.
func (a *App) Encrypt(ctx context.Context, e *Encryption) (leftOut []string, err error) {
	if err := e.diary.Encrypt(ctx); err != nil {
		return nil, err
	}
	if e.diary.Name == diary.Personal && a.shelf.Exists(diary.Withheld) {
		withheld, err := a.shelf.Diary(ctx, diary.Withheld)
		if err == nil {
			err = withheld.Encrypt(ctx)
		}
		if err != nil {
			return nil, err
		}
	}
	after, err := e.diary.Roster()
	if err != nil {
		return nil, err
	}
	a.changed = true
	for _, key := range e.before.Members[0].ValidKeys() {
		if after.Owner(key.Fingerprint) == nil {
			leftOut = append(leftOut, key.Fingerprint)
		}
	}
	return leftOut, nil
}
