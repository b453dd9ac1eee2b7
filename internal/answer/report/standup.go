package report

import (
	"context"
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/answer/landed"
	"github.com/git-diary/git-diary/internal/answer/tasks"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/answer/work"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/when"
)

// openDays is how far before its period a stand-up looks for what is still open.
const openDays = 14

// waiting is what is open, besides the period's own work.
type waiting struct {
	pieces []told
	tasks  []tasks.Task
}

// BuildStandup is [Build] with what is still open. Without a period it covers the last day with work before today, and the time since.
func BuildStandup(ctx context.Context, sources work.Sources, f index.Filter, options Options, now time.Time) (*Report, error) {
	f = ofWork(f)
	if !f.HasPeriod() {
		f.From, f.To = index.LastDays(now, 1)
		last, err := lastWorkBefore(ctx, sources.Index, f, f.From)
		if err != nil {
			return nil, err
		}
		f.From = when.Day(last.Date())
	}
	r, err := Build(ctx, sources, f, options)
	if err != nil {
		return nil, err
	}
	r.waiting = new(waiting)
	if options.ClientSafe || r.From.IsZero() {
		return r, nil
	}
	earlier := f
	earlier.From, earlier.To = when.Day(r.From.Year(), r.From.Month(), r.From.Day()-openDays), r.From
	if r.waiting.pieces, err = r.stillOpen(ctx, sources, earlier); err != nil {
		return nil, err
	}
	earlier.To = f.To
	current, err := tasks.Current(ctx, sources.Index, earlier, now)
	// What was left on the last day with work is the stand-up's business, however long ago that was.
	r.waiting.tasks = lists.Keep(current, func(t tasks.Task) bool { return t.Open() && (!t.Stale || !t.Time.Before(r.From)) })
	return r, err
}

// lastWorkBefore returns when the last entry before a time began that is more than a greeting or a chore, or else that time.
func lastWorkBefore(ctx context.Context, x *index.Index, f index.Filter, before time.Time) (time.Time, error) {
	f.From, f.To, f.Oldest = time.Time{}, before, false
	for row, err := range x.Rows(ctx, f) {
		if err != nil || row.Account.Text != "" || len(row.Commits) > 0 {
			return row.Time, err
		}
	}
	return before, nil
}

func (r *Report) stillOpen(ctx context.Context, sources work.Sources, f index.Filter) ([]told, error) {
	period, err := sources.Gather(ctx, f)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(headlines(period), func(t told) bool {
		return t.State != landed.Open || slices.ContainsFunc(r.period.Pieces, t.Is)
	}), nil
}

// sections parts a stand-up's pieces. Talk and chores get a line only if there is no other.
func (r *Report) sections() (done, going []told) {
	all := arranged(lists.Map(r.period.Pieces, func(p *work.Piece) told { return told{Part: p.Whole(), line: p.Whole().Line()} }))
	if telling := lists.Keep(all, func(t told) bool { return t.line.Kind != work.Routine }); len(telling) > 0 && !r.options.Detail {
		all = telling
	}
	_, byOpen := lists.Group(all, func(t told) bool { return t.state() == landed.Open })
	return byOpen[false], byOpen[true]
}

func (c composer) standup() {
	done, going := c.sections()
	projects := lists.Map(slices.Concat(done, going, c.waiting.pieces), func(t told) string { return t.Project })
	projects = lists.Union(projects, lists.Map(c.waiting.tasks, func(t tasks.Task) string { return t.Project })...)
	in := func(project string) string {
		if len(projects) > 1 {
			return project
		}
		return ""
	}
	section := func(title string, all []told, withDates bool, more ...item) {
		items := c.items(all, withDates)
		for i, t := range all {
			items[i].label = view.Join(" · ", in(t.Project), items[i].label)
		}
		if items = append(items, more...); len(items) > 0 {
			c.add(heading{2, title}, items)
		}
	}
	section(c.T("Done", "완료"), done, false)
	section(c.T("In progress", "진행 중"), going, false)
	section(c.T("Still open", "남은 일"), c.waiting.pieces, true, lists.Map(c.waiting.tasks, func(t tasks.Task) item {
		facts := c.T("task", "할 일")
		if t.Status == tasks.InProgress {
			facts = c.T("task, begun", "할 일, 시작함")
		}
		return item{label: in(t.Project), text: t.Subject, facts: facts}
	})...)
}

type standupObject struct {
	Done  []pieceObject `json:"done"`
	Open  []pieceObject `json:"open"`
	Tasks []tasks.Task  `json:"tasks"`
}

func (r *Report) standupObject() *standupObject {
	if r.waiting == nil {
		return nil
	}
	done, going := r.sections()
	return &standupObject{
		Done: mapAll(done, r.pieceObject), Open: mapAll(append(going, r.waiting.pieces...), r.pieceObject),
		Tasks: append([]tasks.Task{}, tasks.WithIDs(r.waiting.tasks)...),
	}
}
