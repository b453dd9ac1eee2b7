// Package dashboard shows the diaries in a browser: served on loopback, or saved
// as one file. The page asks questions, and each is answered by the functions
// behind the command of the same purpose.
package dashboard

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/when"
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
	if changed && err == nil {
		err = d.index.Visit(ctx, "")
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

const pageSize = 50

// question is what the page asks, as its address puts it.
type question struct {
	params url.Values
	filter index.Filter // within the dashboard's bounds, and without personal kinds unless it names them
	offset int          // of its page
}

// badQuestion is a fault in the address.
type badQuestion struct{ error }

// question narrows the bounds by the page's filters. Where both name something, the bounds win.
func (d *Dashboard) question(params url.Values) (question, error) {
	f := d.bounds
	f.Personal = index.NoPersonal
	for name, field := range map[string]*string{
		"project": &f.Project, "category": &f.Category, "agent": &f.Agent, "member": &f.Member,
		"session": &f.Session, "branch": &f.Branch, "diary": &f.Diary,
	} {
		*field = cmp.Or(*field, params.Get(name))
	}
	if err := index.CheckBranch(f.Branch); err != nil {
		return question{}, badQuestion{fmt.Errorf("the branch %w", err)}
	}
	if kind := entry.Kind(params.Get("kind")); kind != "" && (f.Kinds == nil || slices.Contains(f.Kinds, kind)) {
		f.Kinds = []entry.Kind{kind}
	}
	from, badFrom := day(params, "from", 0)
	to, badTo := day(params, "to", 1)
	days, badDays := positive(params, "days")
	page, badPage := positive(params, "page")
	if days > 0 {
		from, to = index.LastDays(d.app.Now(), days)
	}
	if from.After(f.From) {
		f.From = from
	}
	if f.To.IsZero() || !to.IsZero() && to.Before(f.To) {
		f.To = to
	}
	return question{params: params, filter: f, offset: max(page-1, 0) * pageSize}, cmp.Or(badFrom, badTo, badDays, badPage)
}

// day returns the start of a parameter's day, or of a later one.
func day(params url.Values, name string, later int) (time.Time, error) {
	if params.Get(name) == "" {
		return time.Time{}, nil
	}
	date, err := time.Parse(time.DateOnly, params.Get(name))
	if err != nil {
		return date, badQuestion{fmt.Errorf("%q in the address cannot be %q: use YYYY-MM-DD", name, params.Get(name))}
	}
	return when.Day(date.Year(), date.Month(), date.Day()+later), nil
}

// positive returns 0 for a parameter that is missing.
func positive(params url.Values, name string) (int, error) {
	const most = 1_000_000
	n, err := strconv.Atoi(params.Get(name))
	if params.Get(name) != "" && (err != nil || n < 1 || n > most) {
		return 0, badQuestion{fmt.Errorf("%q in the address cannot be %q: use a number from 1 to %d", name, params.Get(name), most)}
	}
	return n, nil
}

// paged asks for one item more than the page holds, to learn whether another follows.
func (q question) paged() index.Filter {
	q.filter.Offset, q.filter.Limit = q.offset, pageSize+1
	return q.filter
}

// page is a part of a list.
type page[T any] struct {
	Items []T  `json:"items"`
	More  bool `json:"more"`
}

// pageOf converts the first of the items.
func pageOf[From, To any](items []From, convert func(From) To) page[To] {
	p := page[To]{Items: []To{}, More: len(items) > pageSize}
	for _, item := range items[:min(len(items), pageSize)] {
		p.Items = append(p.Items, convert(item))
	}
	return p
}

func today() string { return time.Now().Format(time.DateOnly) }

// stamp writes a time in the diary's zone. The page shows it as it stands, whatever the browser's zone.
func stamp(t time.Time) string { return t.Local().Format(time.RFC3339) }
