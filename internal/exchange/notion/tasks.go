package notion

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/exchange/notion/artifact"
	"github.com/git-diary/git-diary/internal/exchange/notion/task"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Tasks is a task file on its way into the diary, and from there to Notion.
type Tasks struct {
	File     *task.File
	Scene    task.Scene
	Recorder diary.Recorder
	Index    *index.Index // nil in a dry run without a diary

	Artifacts   bool
	ArtifactDir string // "" is the default
}

// PushTasks records each task as a work entry, and then does what
// [Workspace.Push] does. The diary comes first, so an outage loses nothing.
func (w Workspace) PushTasks(ctx context.Context, tasks Tasks, options PushOptions) (Result, error) {
	tasks.Scene.Rules = w.Rules
	batch, err := tasks.File.Resolve(ctx, tasks.Scene)
	if err == nil && tasks.Index != nil {
		options.history, err = index.Collect(tasks.Index.Entries(ctx, index.Filter{Kinds: []entry.Kind{entry.KindWork}, Own: true}))
	}
	if err != nil {
		return Result{}, err
	}
	items, err := tasks.record(ctx, batch.Drafts, options)
	if err != nil {
		return Result{}, err
	}
	var run *artifact.Run
	if tasks.Artifacts {
		options.beforeWrite = func(preview string) (files []task.Artifact, err error) {
			run, err = artifact.Start(tasks.Scene, tasks.ArtifactDir, batch.Session)
			if err == nil {
				files, err = run.Save(batch.Input, artifact.Patch(ctx, tasks.Scene, batch.Project), preview)
			}
			if err != nil {
				run = nil
				return nil, fmt.Errorf("cannot save the run's artifacts: %w; use --artifact-dir DIR or --no-artifacts", err)
			}
			return files, nil
		}
	}
	result, err := w.Push(ctx, items, options)
	result.Withheld += len(batch.Withheld) + len(batch.Drafts) - len(items)
	if run != nil {
		result.RunDir, err = run.Dir, errors.Join(err, finishRun(run, result, options.DryRun))
	}
	return result, err
}

// record returns the tasks as the diary holds them, or in a dry run would.
func (t Tasks) record(ctx context.Context, drafts []diary.Draft, options PushOptions) (items []index.Item, err error) {
	held := map[string]*entry.Entry{}
	for _, item := range options.history {
		held[item.ID] = item.Entry
	}
	for i, draft := range drafts {
		if earlier := held[draft.Entry.ID]; earlier != nil {
			// A push that is repeated on a later day, or in January, is still the same entry and row.
			draft.Entry.Time, drafts[i].Revise = earlier.Time, differs(earlier, draft.Entry)
		}
	}
	outcomes := make([]diary.Outcome, len(drafts))
	if !options.DryRun {
		if outcomes, err = t.Recorder.Record(ctx, drafts...); err != nil {
			return nil, err
		}
	}
	for i, outcome := range outcomes {
		item := index.Item{Entry: drafts[i].Entry}
		switch earlier := held[item.ID]; {
		case outcome.Status == diary.Skipped || outcome.Status == diary.Deleted:
			continue
		case outcome.Written():
			item.Entry = outcome.Entry
		case outcome.Status == diary.Unchanged && earlier != nil:
			item.Entry = earlier
			item.Project = drafts[i].Entry.Project // the index has the name to display
		}
		if t.Index != nil {
			item.Member = t.Index.Me()
		}
		items = append(items, item)
	}
	return items, nil
}

func differs(earlier, later *entry.Entry) bool {
	a, b := task.DetailsOf(*earlier), task.DetailsOf(*later)
	return a.Revision != b.Revision || a.Parent != b.Parent || !slices.Equal(a.DependsOn, b.DependsOn)
}

func finishRun(run *artifact.Run, result Result, dryRun bool) error {
	titles := lists.Map(result.Rows, func(row RowResult) string { return row.Title })
	if dryRun {
		return run.Finish(titles, nil)
	}
	return run.Finish(titles, &artifact.Results{
		Pushed: result.Count(Pushed, Replaced), Skipped: result.Count(Skipped), Failed: result.Count(Failed, Unlinked, Changed),
	})
}
