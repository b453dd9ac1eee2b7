package app

import (
	"context"
	"fmt"

	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/exchange/importer"
)

// ImportSettings takes over the other tools' settings. It comes before any entry,
// since the privacy rules are among them. each sees those of every file.
func (a *App) ImportSettings(ctx context.Context, finds *importer.Finds, dryRun bool, each func(*importer.Settings)) error {
	if err := a.open(); err != nil {
		return err
	}
	for tool, file := range finds.SettingsFiles() {
		s, err := importer.ReadSettings(a.config, tool, file)
		if err != nil {
			return fmt.Errorf("no entry was imported, since privacy rules may be in %w\nMend the file, or add --no-settings", err)
		}
		if dryRun {
			for _, v := range s.Values {
				a.config.Assume(v.Setting, v.Value)
			}
		} else if err := a.config.Save(ctx, s.Values...); err != nil {
			return err
		}
		each(s)
	}
	a.shelf.Rules.Reread(ctx)
	return nil
}

// Import records the other tools' entries. each sees what became of every source, also of one that fails.
func (a *App) Import(ctx context.Context, finds *importer.Finds, options importer.Options, each func(importer.Result)) error {
	if err := a.open(); err != nil {
		return err
	}
	CollectRarely()
	im, err := importer.New(ctx, a.config, a.shelf, a, options)
	if err != nil {
		return err
	}
	defer im.Close()
	for _, source := range finds.Sources {
		result, err := im.Import(ctx, source)
		each(result)
		if err != nil {
			return err
		}
	}
	return nil
}

// ImportEntire records the user's sessions that Entire keeps in the repository of a folder.
func (a *App) ImportEntire(ctx context.Context, dir string, options importer.Options) (importer.Result, error) {
	if err := a.open(); err != nil {
		return importer.Result{}, err
	}
	CollectRarely()
	return importer.ImportEntire(ctx, a.config, a.scribe(), dir, options)
}

// OldHooks finds the hooks that still run the other tools. unrecorded is the
// agent that those record and git-diary does not, if there is one.
func (a *App) OldHooks(ctx context.Context, tools []string) (hooks []install.OldHooks, unrecorded string, err error) {
	installer, err := a.installer()
	if err != nil {
		return nil, "", err
	}
	if original := a.agents.Original(); !installer.Installed(original.Name) {
		unrecorded = original.Title
	}
	return installer.OldHooks(tools, importer.KnownProjects(ctx, a.config.Paths)), unrecorded, nil
}
