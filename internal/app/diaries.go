package app

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/diary"
)

// HasDiary reports whether a diary of that name has been made.
func (a *App) HasDiary(name string) bool {
	return a.open() == nil && a.shelf.Exists(name)
}

// Diary is what is known of a diary without reading its objects.
type Diary struct {
	Name, Path string
	diary.Info
	Damage error // why Info is unknown
}

// Diaries describes the diary of a name, or for "" all.
func (a *App) Diaries(ctx context.Context, name string) (all []Diary, err error) {
	diaries, err := a.diaries(ctx, name)
	for _, d := range diaries {
		info, damage := d.Info()
		all = append(all, Diary{Name: d.Name, Path: d.Path(), Info: info, Damage: damage})
	}
	return all, err
}

// Diary describes one diary, with the waiting turns in it.
func (a *App) Diary(ctx context.Context, name string) (Diary, error) {
	found, err := a.Diaries(ctx, cmp.Or(name, diary.Personal))
	if err != nil {
		return Diary{}, err
	}
	return found[0], nil
}

func (a *App) diary(ctx context.Context, name string) (*diary.Diary, error) {
	if err := a.Ready(ctx); err != nil {
		return nil, err
	}
	return a.shelf.Diary(ctx, name)
}

// diaries returns the diary of a name, or for "" all.
func (a *App) diaries(ctx context.Context, name string) ([]*diary.Diary, error) {
	if err := a.Ready(ctx); err != nil {
		return nil, err
	}
	return a.shelf.Named(ctx, name)
}

// Encrypted reports whether any diary is, or may be.
func (a *App) Encrypted(ctx context.Context) bool {
	encrypted, _ := a.shelf.Encrypted(ctx)
	return encrypted
}

// ProjectAt returns the project that a folder belongs to.
func (a *App) ProjectAt(ctx context.Context, dir string) coderepo.Project {
	return coderepo.NewFinder(a.config.Home).Project(ctx, dir)
}

// Pack packs the diary of a name, or all, as tightly as git can. It returns those that it has packed.
func (a *App) Pack(ctx context.Context, name string) (packed []string, err error) {
	diaries, err := a.diaries(ctx, name)
	if err != nil {
		return nil, err
	}
	for _, d := range diaries {
		if _, err := d.Roster(); err != nil { // such as a newer format
			return packed, err
		}
		if err := d.Pack(ctx, true); err != nil {
			return packed, err
		}
		packed = append(packed, d.Name)
	}
	return packed, nil
}

func (a *App) needsPacking(ctx context.Context) bool {
	diaries, _ := a.shelf.Diaries(ctx)
	return slices.ContainsFunc(diaries, (*diary.Diary).NeedsPacking)
}

func (a *App) packLightly(ctx context.Context) error {
	diaries, err := a.shelf.Diaries(ctx)
	for _, d := range diaries {
		if d.NeedsPacking() {
			err = errors.Join(err, d.Pack(ctx, false))
		}
	}
	return err
}
