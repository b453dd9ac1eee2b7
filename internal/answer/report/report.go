// Package report turns pieces of work into documents that are fit to send: reports, stand-ups,
// invoices and statistics, in Markdown, CSV, HTML and JSON.
package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/work"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/term"
	"github.com/git-diary/git-diary/internal/text/ticket"
)

// Format is a kind of file.
type Format string

// The formats.
const (
	Markdown Format = "md"
	CSV      Format = "csv"
	HTML     Format = "html"
	JSON     Format = "json"
)

// ParseFormat reads the name of a format, or a file's extension.
func ParseFormat(name string) (Format, error) {
	switch format := Format(strings.ToLower(strings.TrimLeft(strings.TrimSpace(name), "."))); format {
	case Markdown, CSV, HTML, JSON:
		return format, nil
	case "markdown":
		return Markdown, nil
	case "htm":
		return HTML, nil
	}
	return "", fmt.Errorf("%q is not a format: use md, csv, html or json", name)
}

// Layout says what a report's sections are.
type Layout int

// The layouts.
const (
	ByProject Layout = iota
	ByDay            // a weekly report
	ByMember         // a team's report
)

// UsualDays is the period of a report that was given none.
const UsualDays = 7

// Options shape a report. The zero value is a short one in English.
type Options struct {
	Lang    lang.Language
	Gitmoji bool
	Layout  Layout
	Team    string // its name, for the title

	Detail bool // the turns of each piece of work

	Hours bool
	By    work.Key      // the rows of the hours; without it, each day, project and member has one
	Round time.Duration // each row is rounded up to this
	Rate  *Rate

	// ClientSafe leaves out prompts, replies, commands and branches. The filter
	// must choose one project.
	ClientSafe bool
}

// Report is the work of a period.
type Report struct {
	From, To time.Time // its first and last day; zero if it is open and has no entries
	Totals   index.Totals
	Work     []*Work // by date, project and member

	options Options
	idle    time.Duration
	tickets *ticket.Pattern
	summary *index.Summary
	period  *work.Period
	pieces  []told                 // each once
	groups  []group                // with [Options.By]
	prompts map[[2]string][]string // by member and id, with [Options.Detail]
	waiting *waiting               // of a stand-up
	prose   written
}

// Work is what one member did on one project and local day.
type Work struct {
	Date    string           `json:"date"`
	Project string           `json:"project"`
	Member  string           `json:"member"`
	Entries int              `json:"entries"`
	Commits int              `json:"commits"`
	Added   int              `json:"lines_added"`
	Removed int              `json:"lines_removed"`
	Hours   *work.Hundredths `json:"hours,omitempty"`  // with [Options.Hours]
	Amount  *Amount          `json:"amount,omitempty"` // with [Options.Rate], unless that goes to groups

	active work.Hundredths
}

type workKey struct{ date, project, member string }

// Build gathers the entries that a filter chooses. Personal kinds count only if
// the filter names them; its order and paging are ignored.
func Build(ctx context.Context, sources work.Sources, f index.Filter, options Options) (*Report, error) {
	f = ofWork(f)
	r := &Report{options: options, idle: sources.Idle, tickets: sources.Tickets}
	if err := r.read(ctx, sources, f); err != nil {
		return nil, err
	}
	var err error
	var summing sync.WaitGroup
	summing.Go(func() { r.summary, err = sources.Index.Summary(ctx, f) })
	r.pieces = headlines(r.period)
	summing.Wait()
	if err != nil {
		return nil, err
	}
	r.Totals = r.summary.Totals
	r.From, r.To = days(f, r.summary)
	if options.ClientSafe {
		r.Totals.Tokens = entry.Tokens{}
	}
	return r, r.bill(ctx, sources.Index, r.addUp())
}

func (r *Report) read(ctx context.Context, sources work.Sources, f index.Filter) (err error) {
	if r.period, err = sources.Gather(ctx, f); err != nil {
		return err
	}
	switch {
	case r.options.ClientSafe:
		return r.restateForClient(ctx, sources.Index, f)
	case r.options.Detail:
		return r.readPrompts(ctx, sources.Index, f)
	}
	return nil
}

func ofWork(f index.Filter) index.Filter {
	f.Personal, f.HandedOn = index.NoPersonal, true
	f.Oldest, f.Offset, f.Limit = true, 0, 0
	return f
}

// days returns a period's first and last day. An open end is that of the entries.
func days(f index.Filter, summary *index.Summary) (first, last time.Time) {
	first, last = f.From, summary.Last
	if first.IsZero() {
		first = summary.First
	}
	if !f.To.IsZero() {
		last = f.To.Add(-time.Second)
	} else if now := time.Now(); !f.From.IsZero() && now.After(last) && now.After(f.From) {
		last = now
	}
	return first, last
}

func (r *Report) readPrompts(ctx context.Context, x *index.Index, f index.Filter) error {
	r.prompts = map[[2]string][]string{}
	for item, err := range x.Entries(ctx, f) {
		if err != nil {
			return err
		}
		r.prompts[[2]string{item.Member, item.ID}] = item.Prompts
	}
	return nil
}

// addUp fills in the work of each day, and adds to the totals what only the code repositories know.
func (r *Report) addUp() map[workKey]*Work {
	byKey := map[workKey]*Work{}
	workOf := func(date string, e *work.Entry) *Work {
		key := workKey{date, e.Project, e.Member}
		w := byKey[key]
		if w == nil {
			w = &Work{Date: date, Project: e.Project, Member: e.Member}
			byKey[key], r.Work = w, append(r.Work, w)
		}
		return w
	}
	for _, e := range r.period.Entries {
		w := workOf(e.Date, e)
		w.Entries++
		if e.Repeats {
			r.Totals.LinesAdded, r.Totals.LinesRemoved = r.Totals.LinesAdded-e.Added, r.Totals.LinesRemoved-e.Removed
		} else {
			w.Added, w.Removed = w.Added+e.Added, w.Removed+e.Removed
		}
	}
	for _, commit := range r.period.Commits {
		workOf(dateOf(commit.Time), commit.Entry).Commits++
	}
	for _, share := range r.period.Shares {
		workOf(share.Date, share.Entry).active += share.Hours
	}
	slices.SortFunc(r.Work, func(a, b *Work) int {
		return cmp.Or(strings.Compare(a.Date, b.Date), strings.Compare(a.Project, b.Project), strings.Compare(a.Member, b.Member))
	})
	r.Totals.Commits, r.Totals.Days = len(r.period.Commits), sum(r.Work).days
	return byKey
}

// total adds up some [Work].
type total struct {
	days, entries, commits, added, removed int
	active, billed                         work.Hundredths
}

func sum(rows []*Work) (t total) {
	dates := map[string]bool{}
	for _, w := range rows {
		t.entries, t.commits, t.added, t.removed = t.entries+w.Entries, t.commits+w.Commits, t.added+w.Added, t.removed+w.Removed
		t.active, dates[w.Date] = t.active+w.active, true
		if w.Hours != nil {
			t.billed += *w.Hours
		}
	}
	t.days = len(dates)
	return t
}

// IsEmpty reports whether there is nothing to tell.
func (r *Report) IsEmpty() bool { return len(r.Work) == 0 }

// Write writes the report. No entry's text can steer a terminal, or become markup or a formula.
func (r *Report) Write(w io.Writer, format Format) error {
	switch format {
	case JSON:
		return term.WriteJSON(w, r.object())
	case CSV:
		return r.writeCSV(w)
	}
	return r.document().write(w, format)
}
