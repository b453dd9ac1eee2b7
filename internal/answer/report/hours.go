package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/when"
)

// Slot is one member's active time on one project and local day.
type Slot struct {
	Date    string // like 2026-07-01
	Project string
	Member  string
	Active  time.Duration
}

// Hours is the active time as a timesheet states it.
func (s Slot) Hours() Hundredths {
	return Hundredths(s.Active.Round(hundredth) / hundredth)
}

const hundredth = time.Hour / 100

// Hundredths of an hour add up exactly, so that a total equals the sum of its rows.
type Hundredths int64

// String writes hours as a decimal, such as "1.50".
func (h Hundredths) String() string { return fmt.Sprintf("%d.%02d", h/100, h%100) }

// MarshalJSON writes hours as a number.
func (h Hundredths) MarshalJSON() ([]byte, error) { return []byte(h.String()), nil }

// reach is how long before or after a period a turn may begin and still bear on it.
const reach = 48 * time.Hour

// Hours returns the active time of the entries that a filter chooses, by date,
// project and member. Each of a member's seconds counts once: a pause no longer
// than idle goes to the work that follows it, and time on several projects at
// once is divided evenly. Choosing a project or a period changes no slot.
func Hours(ctx context.Context, x *index.Index, f index.Filter, idle time.Duration) ([]Slot, error) {
	wide := f
	wide.Project, wide.Oldest, wide.Offset, wide.Limit = "", true, 0, 0
	if !f.From.IsZero() {
		wide.From = f.From.Add(-reach - idle)
	}
	if !f.To.IsZero() {
		wide.To = f.To.Add(idle)
	}
	wide.Wary = f.Wary || f.Scoped()
	edges := map[string][]edge{}
	for row, err := range x.Rows(ctx, wide) {
		if err != nil {
			return nil, err
		}
		edges[row.Member] = appendEdges(edges[row.Member], row)
	}
	projects, err := x.ProjectsOf(ctx, f)
	if err != nil {
		return nil, err
	}
	var slots []Slot
	for member, timeline := range edges {
		sheet := timesheet{from: f.From, to: f.To, active: map[Slot]time.Duration{}}
		sheet.sweep(timeline, idle)
		for slot, active := range sheet.active {
			if f.Project == "" || slices.ContainsFunc(projects, func(p index.Project) bool { return p.Name == slot.Project }) {
				slot.Member, slot.Active = member, active
				slots = append(slots, slot)
			}
		}
	}
	slices.SortFunc(slots, func(a, b Slot) int {
		return cmp.Or(strings.Compare(a.Date, b.Date), strings.Compare(a.Project, b.Project), strings.Compare(a.Member, b.Member))
	})
	return slots, nil
}

// edge is where activity on a project begins (+1) or ends (−1).
type edge struct {
	at      time.Time
	project string
	step    int
}

func appendEdges(edges []edge, row index.Row) []edge {
	// The start and end are signs of life, also for a note or commit that takes no time.
	spans := append(row.Active(), entry.Span{From: row.Time, To: row.Time})
	if row.End.After(row.Time) {
		spans = append(spans, entry.Span{From: row.End, To: row.End})
	}
	for _, span := range spans {
		edges = append(edges, edge{span.From, row.Project, +1}, edge{span.To, row.Project, -1})
	}
	return edges
}

// timesheet adds up one member's time within a period.
type timesheet struct {
	from, to time.Time
	active   map[Slot]time.Duration
}

func (t *timesheet) sweep(edges []edge, idle time.Duration) {
	slices.SortFunc(edges, func(a, b edge) int {
		return cmp.Or(a.at.Compare(b.at), b.step-a.step, strings.Compare(a.project, b.project))
	})
	running := map[string]int{}
	for i, e := range edges {
		switch {
		case i == 0 || e.at.Equal(edges[i-1].at):
		case len(running) > 0:
			t.credit(edges[i-1].at, e.at, slices.Collect(maps.Keys(running)))
		case e.at.Sub(edges[i-1].at) <= idle:
			t.credit(edges[i-1].at, e.at, []string{e.project})
		}
		running[e.project] += e.step
		if running[e.project] == 0 {
			delete(running, e.project)
		}
	}
}

// credit divides a stretch among projects, and cuts it at each local midnight.
func (t *timesheet) credit(from, to time.Time, projects []string) {
	if from.Before(t.from) {
		from = t.from
	}
	if !t.to.IsZero() && to.After(t.to) {
		to = t.to
	}
	for from.Before(to) {
		until := when.Day(from.Year(), from.Month(), from.Day()+1)
		if to.Before(until) || !until.After(from) {
			until = to
		}
		for _, project := range projects {
			t.active[Slot{Date: from.Format(time.DateOnly), Project: project}] += until.Sub(from) / time.Duration(len(projects))
		}
		from = until
	}
}
