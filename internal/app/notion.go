package app

import (
	"context"
	"errors"

	"github.com/git-diary/git-diary/internal/exchange/export"
	"github.com/git-diary/git-diary/internal/exchange/notion"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/health"
)

// Notion returns the user's work log, which may lack its token and page.
func (a *App) Notion() (notion.Workspace, error) {
	if err := a.open(); err != nil {
		return notion.Workspace{}, err
	}
	return notion.Open(a.config, a.shelf.Rules)
}

// PushNotionEntries adds a row for each entry.
func (a *App) PushNotionEntries(ctx context.Context, w notion.Workspace, items []index.Item, options notion.PushOptions) (notion.Result, error) {
	result, err := w.Push(ctx, items, options)
	return result, errors.Join(err, a.noteRows(result, options))
}

// PushNotionTasks records the tasks of a file, and adds a row for each.
func (a *App) PushNotionTasks(ctx context.Context, w notion.Workspace, tasks notion.Tasks, options notion.PushOptions) (result notion.Result, err error) {
	tasks.Recorder, tasks.Scene.Home, tasks.Scene.Now = a, a.config.Home, a.Now()
	if !options.DryRun || a.shelf.Exists(diary.Personal) {
		if tasks.Index, err = a.Index(ctx); err != nil {
			return result, err
		}
	}
	result, err = w.PushTasks(ctx, tasks, options)
	return result, errors.Join(err, a.noteRows(result, options))
}

// noteRows lets a later erasure name the rows that it cannot reach.
func (a *App) noteRows(result notion.Result, options notion.PushOptions) error {
	if options.DryRun || len(result.Rows) == 0 {
		return nil
	}
	return export.NoteRows(a.config.Paths, result)
}

func (a *App) checkNotion(ctx context.Context, ask bool) []health.Finding {
	const setUp = "Run `git diary notion init`."
	finding := passed("Notion has a token and a page; `git diary doctor --notion` tries them")
	switch w, err := a.Notion(); {
	case !ask && w.Client.Token == "" && w.Page == "":
		return nil
	case err != nil:
		finding = failed("Notion: "+err.Error(), "")
	case !w.Configured() && ask:
		finding = failed("Notion needs a token and a page", setUp)
	case !w.Configured():
		finding = warned("Notion needs a token and a page, and has only one of them", setUp)
	case ask:
		return w.Diagnose(ctx, a.Now().Year())
	}
	return []health.Finding{finding}
}
