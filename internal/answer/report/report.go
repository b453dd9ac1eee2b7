// Package report turns entries into documents that are fit to send: reports,
// timesheets and statistics, in Markdown, CSV, HTML and JSON.
package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/term"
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

// Options shape a report. The zero value is a short one in English.
type Options struct {
	Lang    lang.Language
	Gitmoji bool
	Layout  Layout
	Team    string // its name, for the title

	Detail bool // every line, and the prompts

	Hours bool
	Idle  time.Duration // see [Hours]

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
	records []record
}

// Work is what one member did on one project and local day.
type Work struct {
	Date    string      `json:"date"`
	Project string      `json:"project"`
	Member  string      `json:"member"`
	Entries int         `json:"entries"`
	Commits int         `json:"commits"`
	Added   int         `json:"lines_added"`
	Removed int         `json:"lines_removed"`
	Hours   *Hundredths `json:"hours,omitempty"` // with [Options.Hours]
	Lines   []Line      `json:"done"`            // the weightiest first
}

// Build gathers the entries that a filter chooses. Personal kinds count only if
// the filter names them; its order and paging are ignored.
func Build(ctx context.Context, x *index.Index, f index.Filter, options Options) (*Report, error) {
	f = ofWork(f)
	summary, err := x.Summary(ctx, f)
	if err != nil {
		return nil, err
	}
	r := &Report{Totals: summary.Totals, options: options}
	r.From, r.To = days(f, summary)
	if options.ClientSafe && f.Project == "" && r.Totals.Entries == 0 {
		return r, nil
	} else if options.ClientSafe {
		err = r.readForClient(ctx, x, f)
	} else {
		err = r.read(ctx, x, f)
	}
	var slots []Slot
	if err == nil && options.Hours {
		slots, err = Hours(ctx, x, f, options.Idle)
	}
	if err != nil {
		return nil, err
	}
	r.group(slots)
	return r, nil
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

// record is an entry as a report knows it.
type record struct {
	index.Row
	lines   []Line
	prompts []string // with [Options.Detail]
}

func (r *Report) read(ctx context.Context, x *index.Index, f index.Filter) error {
	prompts := map[[2]string][]string{}
	if r.options.Detail {
		for item, err := range x.Entries(ctx, f) {
			if err != nil {
				return err
			}
			prompts[[2]string{item.Member, item.ID}] = item.Prompts
		}
	}
	r.records = make([]record, 0, r.Totals.Entries)
	for row, err := range x.Rows(ctx, f) {
		if err != nil {
			return err
		}
		r.records = append(r.records, record{Row: row, lines: linesOf(row), prompts: prompts[[2]string{row.Member, row.ID}]})
	}
	return nil
}

func (r *Report) group(slots []Slot) {
	byKey := map[[3]string]*Work{}
	workOf := func(date, project, member string) *Work {
		key := [3]string{date, project, member}
		if byKey[key] == nil {
			byKey[key] = &Work{Date: date, Project: project, Member: member, Lines: []Line{}}
			r.Work = append(r.Work, byKey[key])
			if r.options.Hours {
				byKey[key].Hours = new(Hundredths)
			}
		}
		return byKey[key]
	}
	counted := map[[2]string]bool{}
	for _, rec := range r.records {
		w := workOf(rec.Time.Format(time.DateOnly), rec.Project, rec.Member)
		w.Entries, w.Added, w.Removed = w.Entries+1, w.Added+rec.Added, w.Removed+rec.Removed
		for _, commit := range rec.Commits {
			key := [2]string{cmp.Or(commit.Origin, rec.Origin), cmp.Or(clip.Bytes(commit.Hash, shortHash), commit.Subject)}
			if !counted[key] {
				counted[key] = true
				w.Commits++
			}
		}
		for i, line := range rec.lines {
			if i == 0 {
				line.Prompts = rec.prompts
			}
			w.Lines = append(w.Lines, line)
		}
	}
	for _, slot := range slots {
		if slot.Hours() > 0 {
			*workOf(slot.Date, slot.Project, slot.Member).Hours = slot.Hours()
		}
	}
	for _, w := range r.Work {
		w.Lines = ranked(r.withChangesJoined(w.Lines))
	}
	slices.SortFunc(r.Work, func(a, b *Work) int {
		return cmp.Or(strings.Compare(a.Date, b.Date), strings.Compare(a.Project, b.Project), strings.Compare(a.Member, b.Member))
	})
}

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

// UsualDays is the period of a report that was given none.
const UsualDays = 7
