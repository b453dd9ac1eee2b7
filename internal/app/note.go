package app

import (
	"cmp"
	"context"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/capture/note"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/when"
)

// Note is something that the user writes down: a text, or a summary in JSON.
type Note struct {
	Dir        string // where it was written
	Text       string
	IsJSON     bool
	Categories []string // without any, they are guessed
	Branch     string   // instead of the one that was checked out

	At       when.Moment   // when the work began; if zero, it ends now
	Duration time.Duration // may be 0
}

// Write records a note.
func (a *App) Write(ctx context.Context, n Note) (outcome diary.Outcome, err error) {
	if err := a.Ready(ctx); err != nil {
		return outcome, err
	}
	var draft diary.Draft
	var past time.Time
	start := a.startOf(ctx, n)
	if !n.At.IsZero() {
		past = start
	}
	if n.IsJSON {
		draft, err = note.FromJSON(ctx, a.config.Paths, n.Dir, n.Text, past)
	} else {
		draft = diary.DraftIn(ctx, a.config.Home, n.Dir, &entry.Entry{Kind: entry.KindNote, Text: n.Text})
	}
	if err != nil {
		return outcome, err
	}
	e := draft.Entry
	if !past.IsZero() && !n.IsJSON {
		e.Branch = coderepo.NewFinder(a.config.Home).BranchAt(ctx, n.Dir, past)
	}
	e.Time, e.Branch = start, cmp.Or(n.Branch, e.Branch)
	if n.Duration > 0 {
		e.End = start.Add(n.Duration)
	}
	if len(n.Categories) > 0 {
		e.Categories = n.Categories
	}
	return a.recordOne(ctx, draft)
}

func (a *App) startOf(ctx context.Context, n Note) time.Time {
	switch {
	case n.At.IsZero():
		return a.Now().Add(-n.Duration)
	case n.At.DayOnly:
		return a.roomOn(ctx, n.At.Time, n.Duration)
	}
	return n.At.Time
}

// roomOn finds a time in a day at which the user did nothing else, since hours that overlap count once.
func (a *App) roomOn(ctx context.Context, day time.Time, length time.Duration) time.Time {
	year, month, date := day.Date()
	morning, end := time.Date(year, month, date, 9, 0, 0, 0, time.Local), when.Day(year, month, date+1)
	if now := a.Now(); now.Before(end) {
		end = now
	}
	var busy []index.Row
	if x, err := a.Index(ctx); err == nil { // a diary that is locked still takes the note
		busy, _ = index.Collect(x.Rows(ctx, index.Filter{Own: true, Personal: index.NoPersonal, From: when.Day(year, month, date-1), To: end, Oldest: true}))
	}
	for _, from := range []time.Time{morning, day} {
		if start := firstRoom(busy, from, length, a.config.Duration(config.ReportIdle)); !start.Add(length).After(end) {
			return start
		}
	}
	return day
}

// firstRoom also passes over the pauses that count as work already.
func firstRoom(busy []index.Row, start time.Time, length, idle time.Duration) time.Time {
	for _, row := range busy {
		if row.Time.After(start.Add(length + idle)) {
			break
		}
		if end := cmp.Or(row.End, row.Time); end.After(start) {
			start = end
		}
	}
	return start
}
