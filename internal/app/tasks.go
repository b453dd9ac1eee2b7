package app

import (
	"context"
	"errors"
	"reflect"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/tasks"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// CloseTasks closes or reopens some of the user's tasks, in the diaries and in the list.
func (a *App) CloseTasks(ctx context.Context, list []tasks.Task, reopen bool) error {
	drafts := lists.Map(tasks.Close(list, reopen, a.Now()), func(e *entry.Entry) diary.Draft { return diary.Draft{Entry: e, Quiet: true} })
	outcomes, err := a.Record(ctx, drafts...)
	for i, outcome := range outcomes {
		masked := outcome.Written() && !reflect.DeepEqual(outcome.Entry.Fields, drafts[i].Entry.Fields)
		if masked || outcome.Status == diary.Skipped {
			return errors.New("some tasks stay as they were, since a rule under `redact` matches their record: see `git diary config`")
		}
	}
	return err
}
