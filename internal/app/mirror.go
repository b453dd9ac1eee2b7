package app

import (
	"context"
	"os"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/mirror"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/text/lang"
)

const mirrorWork = "mirror"

// MirrorDir is the folder that follows the diary, or "".
func MirrorDir(cfg *config.Config) string { return cfg.Expand(cfg.Get(config.MirrorDir)) }

// PageStyle is how the user wants Markdown pages. The App must have its config.
func (a *App) PageStyle() mirror.Style {
	return mirror.Style{Lang: lang.Language(a.config.Get(config.Language)), Gitmoji: a.config.Bool(config.Gitmoji)}
}

// StartMirror fills a folder with a file a day, and has it follow the diary.
func (a *App) StartMirror(ctx context.Context, dir string) (days int, err error) {
	x, err := a.Index(ctx)
	if err != nil {
		return 0, err
	}
	unlock, err := background.Lock(ctx, a.config.State, mirrorWork)
	if err != nil {
		return 0, err
	}
	defer unlock()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return 0, err
	}
	if err := mirror.Forget(a.config.Paths); err != nil {
		return 0, err
	}
	// The setting comes first, so that no file is ever there without following a purge.
	if err := a.config.Set(ctx, config.MirrorDir, dir); err != nil {
		return 0, err
	}
	days, err = mirror.Update(ctx, a.config.Paths, a.shelf.Reader, x, dir, a.PageStyle())
	background.Note(a.config.State, mirrorWork, err)
	return days, err
}

// StopMirror leaves the files as they are. The App must have its config.
func (a *App) StopMirror(ctx context.Context) error {
	if err := a.config.Unset(ctx, config.MirrorDir); err != nil {
		return err
	}
	background.Note(a.config.State, mirrorWork, nil)
	return nil
}

func (a *App) mirrorFollowUp() followUp {
	return followUp{mirrorWork, func(context.Context) bool { return MirrorDir(a.config) != "" }, a.updateMirror}
}

func (a *App) updateMirror(ctx context.Context) error {
	// A worker that waited for the lock may have read the settings before the mirror moved or stopped.
	cfg, err := config.Load(a.config.Paths)
	if err != nil || MirrorDir(cfg) == "" {
		return err
	}
	return a.withIndex(ctx, func(x *index.Index) error {
		_, err := mirror.Update(ctx, cfg.Paths, a.shelf.Reader, x, MirrorDir(cfg), a.PageStyle())
		return err
	})
}
