// Package dashboard shows the diaries in a browser: served on loopback, or saved
// as one file. The page asks questions, and each is answered by the functions
// behind the command of the same purpose.
package dashboard

import (
	"context"
	"sync"

	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lang"
)

// Dashboard answers the page's questions. It is safe for concurrent use.
type Dashboard struct {
	config *config.Config
	app    *app.App
	index  *index.Index

	bounds index.Filter
	scope  string

	mu      sync.Mutex
	changes int            // how often the diaries have changed
	memos   map[string]any // slow answers since the last change

	auditor auditor
}

// New returns a dashboard that shows nothing outside bounds, which scope puts
// into words. Private reflections are never shown.
func New(a *app.App, cfg *config.Config, x *index.Index, bounds index.Filter, scope string) *Dashboard {
	bounds.Private, bounds.HandedOn, bounds.Limit = false, true, 0
	return &Dashboard{config: cfg, app: a, index: x, bounds: bounds, scope: scope, memos: map[string]any{}}
}

func (d *Dashboard) language() lang.Language {
	return lang.Language(d.config.Get(config.Language))
}

// refresh catches up with the diaries.
func (d *Dashboard) refresh(ctx context.Context) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	changed, err := d.index.Refresh(ctx)
	if changed {
		d.changes, d.memos = d.changes+1, map[string]any{}
	}
	return err
}

func (d *Dashboard) version() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.changes
}

// An answerer returns what becomes the JSON of an answer.
type answerer func(context.Context, question) (any, error)

func (d *Dashboard) answerers() map[string]answerer {
	return map[string]answerer{
		"version":   func(context.Context, question) (any, error) { return d.edition(), nil },
		"choices":   d.choices,
		"overview":  d.overview,
		"hours":     d.memoized("hours", d.hours),
		"timeline":  d.timeline,
		"search":    d.search,
		"sessions":  d.sessions,
		"session":   d.session,
		"journal":   d.journal,
		"entry":     d.entry,
		"revisions": d.revisions,
		"tasks":     d.memoized("tasks", d.tasks),
		"report":    d.report,
		"audit":     d.audit,
		"members":   d.members,
	}
}

// memoized is for answers that read every entry in their period.
func (d *Dashboard) memoized(name string, answer answerer) answerer {
	const mostMemos = 64
	return func(ctx context.Context, q question) (any, error) {
		key := name + today() + q.params.Encode()
		d.mu.Lock()
		memos := d.memos // a change replaces it, so an answer from before is never kept
		known, ok := memos[key]
		d.mu.Unlock()
		if ok {
			return known, nil
		}
		fresh, err := answer(ctx, q)
		if err != nil {
			return nil, err
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		if len(memos) == mostMemos {
			clear(memos)
		}
		memos[key] = fresh
		return fresh, nil
	}
}
