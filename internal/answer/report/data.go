package report

import (
	"io"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/sheet"
	"github.com/git-diary/git-diary/internal/text/term"
)

// reportObject keeps the keys of agent-diary's report, whose "entries" is a list.
type reportObject struct {
	From string `json:"from"`
	To   string `json:"to"`
	index.Totals
	Tokens       entry.Tokens  `json:"tokens,omitzero"`
	LinesDeleted int           `json:"lines_deleted"`
	Hours        *Hundredths   `json:"hours,omitempty"`
	Work         []*Work       `json:"work"`
	Entries      []entryObject `json:"entries"`
}

type entryObject struct {
	ID         string         `json:"id"`
	Kind       entry.Kind     `json:"kind"`
	Member     string         `json:"member"`
	Date       string         `json:"date"`
	Time       time.Time      `json:"time"`
	Agent      string         `json:"agent,omitempty"`
	Session    string         `json:"session,omitempty"`
	Project    string         `json:"project,omitempty"`
	Branch     string         `json:"branch,omitempty"`
	Title      string         `json:"title,omitempty"`
	Categories []string       `json:"categories,omitempty"`
	Commits    []entry.Commit `json:"commits,omitempty"`
	Added      int            `json:"lines_added"`
	Removed    int            `json:"lines_removed"`
	Narrative  narrative      `json:"narrative"`
}

type narrative struct {
	Requests []string `json:"requests,omitempty"`
	Summary  []string `json:"summary"`
}

func (r *Report) object() reportObject {
	o := reportObject{
		From: dateOf(r.From), To: dateOf(r.To), Totals: r.Totals, Tokens: r.Totals.Tokens, LinesDeleted: r.Totals.LinesRemoved,
		Work: append([]*Work{}, r.Work...), Entries: make([]entryObject, 0, len(r.records)),
	}
	if total, _ := sum(r.Work); r.options.Hours {
		o.Hours = total.Hours
	}
	for _, rec := range r.records {
		told := narrative{Requests: rec.prompts, Summary: []string{}}
		for _, line := range rec.lines {
			told.Summary = append(told.Summary, line.Text)
		}
		o.Entries = append(o.Entries, entryObject{
			ID: rec.ID, Kind: rec.Kind, Member: rec.Member, Date: dateOf(rec.Time), Time: rec.Time, Agent: rec.Agent, Session: rec.Session,
			Project: rec.Project, Branch: rec.Branch, Title: rec.Title, Categories: rec.Categories, Commits: rec.Commits,
			Added: rec.Added, Removed: rec.Removed, Narrative: told,
		})
	}
	return o
}

func dateOf(day time.Time) string {
	if day.IsZero() {
		return ""
	}
	return day.Format(time.DateOnly)
}

// writeCSV writes a row for each [Work]. Its header is for programs, so it is always English.
func (r *Report) writeCSV(w io.Writer) error {
	out := sheet.New(w)
	row := func(date, project, member string, hours any, rest ...any) {
		cells := []any{date, project, member}
		if r.options.Hours {
			cells = append(cells, hours)
		}
		out.Row(append(cells, rest...)...)
	}
	row("date", "project", "member", "hours", "entries", "commits", "lines_added", "lines_removed", "done")
	for _, work := range r.Work {
		done := lists.Map(work.Lines, func(line Line) string { return term.Line(r.text(line)) })
		row(work.Date, work.Project, work.Member, work.Hours, work.Entries, work.Commits, work.Added, work.Removed, strings.Join(done, " · "))
	}
	return out.Close()
}
