package notion

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/git-diary/git-diary/internal/exchange/notion/api"
	"github.com/git-diary/git-diary/internal/exchange/notion/task"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// PushOptions are the choices of one push. The zero value is right for an exporter.
type PushOptions struct {
	Force  bool // replace the rows that these entries already have
	DryRun bool // only read; works without credentials too

	// Progress is told how many rows are done. It may be nil.
	Progress func(done, total int64)

	history []index.Item // the diary's work entries, for ordinals
	// beforeWrite gets the preview before the first write, and returns files for each page to list.
	beforeWrite func(preview string) ([]task.Artifact, error)
}

// Push gives each item one row, in the database of the entry's year. A row that
// is there is left as it is, so a push that failed or was killed is simply repeated.
// The privacy rules of today apply, whenever the entry was written.
//
// The error is nil if every item has its row or is withheld. The result is valid either way.
func (w Workspace) Push(ctx context.Context, items []index.Item, options PushOptions) (Result, error) {
	job := &push{PushOptions: options, lang: w.Lang}
	job.admit(w, items)
	if len(job.rows) == 0 {
		return job.finish(nil)
	}
	if options.DryRun {
		w = w.readOnly()
	} else {
		unlock, err := w.lock(ctx)
		if err != nil {
			return job.finish(err)
		}
		defer unlock()
	}
	t, err := w.tree()
	if err == nil {
		err = job.survey(ctx, t)
	}
	job.number(ctx, t, err == nil)
	if options.DryRun || options.beforeWrite != nil {
		job.result.Preview = preview(job.rows, w.Lang)
	}
	if options.beforeWrite != nil {
		var failure error
		if job.artifacts, failure = options.beforeWrite(job.result.Preview); failure != nil {
			return job.finish(failure)
		}
	}
	if options.DryRun {
		return job.predict(err)
	}
	years, rows := job.years()
	for _, year := range years {
		if err == nil {
			err = job.write(ctx, t, year, rows[year])
		}
	}
	return job.finish(err)
}

// push is the state of one run of Push.
type push struct {
	PushOptions
	lang      string
	rows      []*row
	done      int64
	artifacts []task.Artifact
	result    Result
}

func (p *push) admit(w Workspace, items []index.Item) {
	seen := map[string]bool{}
	for _, item := range items {
		e := *item.Clone()
		switch {
		case seen[e.ID]:
		case w.Rules.SkipsProject(e.Project, e.Origin, e.Cwd) || !w.Rules.Entry(&e):
			p.result.Withheld++
		default:
			p.rows = append(p.rows, newRow(e, item.Member))
		}
		seen[e.ID] = true
	}
}

func (p *push) warn(format string, args ...any) {
	p.result.Warnings = lists.Union(p.result.Warnings, fmt.Sprintf(format, args...))
}

// years returns the years of the rows, the oldest first, and the rows of each.
func (p *push) years() ([]int, map[int][]*row) {
	years, rows := lists.Group(p.rows, func(r *row) int { return r.Time.Year() })
	slices.Sort(years)
	return years, rows
}

// survey finds the rows that Notion already has.
func (p *push) survey(ctx context.Context, t *tree) error {
	years, rows := p.years()
	for _, year := range years {
		db, err := t.find(ctx, year)
		if err == nil {
			err = db.lookUp(ctx, rows[year])
		}
		if err != nil && !errors.Is(err, ErrNoDatabase) {
			return err
		}
	}
	return nil
}

func (p *push) number(ctx context.Context, t *tree, online bool) {
	sittings := sittings{}
	for _, e := range p.history {
		sittings.add(task.DetailsOf(*e.Entry).Group, e.Session, e.Time)
	}
	for _, r := range p.rows {
		sittings.add(r.Group, r.Session, r.Time)
	}
	if online {
		if err := sittings.addFromNotion(ctx, t, p.rows); err != nil {
			p.warn("ordinals count only the sessions in the diary: %v", err)
		}
	}
	for _, r := range p.rows {
		r.ordinal = sittings.ordinal(r)
	}
}

// standing is the outcome of a row that needs no write, or "".
func (p *push) standing(r *row) Outcome {
	if r.page == nil || p.Force {
		return ""
	}
	if key := r.page.Properties[colDiaryID].Text(); key != "" && key != r.key() {
		return Changed
	}
	return Skipped
}

func (p *push) predict(offline error) (Result, error) {
	if offline != nil {
		p.warn("existing rows are unknown, and ordinals count only the sessions in the diary: %v", offline)
	}
	for _, r := range p.rows {
		r.outcome = cmp.Or(p.standing(r), r.written())
	}
	return p.finish(nil)
}

func (r *row) written() Outcome {
	if r.page != nil {
		return Replaced
	}
	return Pushed
}

// write returns an error only for a failure that the remaining rows would meet too.
func (p *push) write(ctx context.Context, t *tree, year int, rows []*row) error {
	db, err := t.provide(ctx, year)
	if err != nil {
		return err
	}
	if err := db.addColumns(ctx); err != nil {
		return err
	}
	for _, c := range columns() {
		if err := db.misfit(c); err != nil && c.name == colDiaryID {
			return err // without it, every push would add its rows again
		} else if err != nil {
			p.warn("%v", err)
		}
	}
	if db.isNew {
		p.warn("the database of %d is new; `git diary notion ensure --year %[1]d` adds its views", year)
	}
	for _, r := range rows {
		r.outcome = p.standing(r)
		if r.outcome == "" {
			outcome := r.written()
			r.err = p.create(ctx, db, r)
			if r.err == nil {
				r.outcome = outcome
			} else if !isOwnFault(r.err) {
				return r.err
			}
		}
		p.done++
		if p.Progress != nil {
			p.Progress(p.done, int64(len(p.rows)))
		}
	}
	return db.link(ctx, rows)
}

// isOwnFault tells a request that Notion refused from an outage or a lack of access.
func isOwnFault(err error) bool {
	return api.HasStatus(err, http.StatusBadRequest) || api.HasStatus(err, http.StatusRequestEntityTooLarge)
}

func (p *push) create(ctx context.Context, db *database, r *row) error {
	var replaced string
	if r.page != nil {
		replaced = r.page.ID
		err := db.Client.Write(ctx, http.MethodPatch, "/pages/"+replaced, api.Object{"in_trash": true}, nil, func() (bool, error) {
			var page api.Page
			err := db.Client.Get(ctx, "/pages/"+replaced, &page)
			return page.InTrash, err
		})
		if err != nil {
			return err
		}
		r.page = nil
	}
	body := api.Object{
		"parent":     api.Object{"type": "data_source_id", "data_source_id": db.source},
		"properties": db.cells(r),
		"children":   blockObjects(fit(r.body(p.lang, p.artifacts))),
	}
	var page api.Page
	err := db.Client.Write(ctx, http.MethodPost, "/pages", body, &page, func() (bool, error) {
		pages, err := db.pagesOf(ctx, r.ID)
		if found := pages[r.ID]; found != nil && found.ID != replaced {
			page = *found
		}
		return page.ID != "", err
	})
	if err == nil {
		r.page = &page
	}
	return err
}
