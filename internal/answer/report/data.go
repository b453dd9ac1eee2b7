package report

import (
	"io"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/work"
	"github.com/git-diary/git-diary/internal/price"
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
	Tokens entry.Tokens `json:"tokens,omitzero"`
	*price.Object
	MemberCosts  map[string]price.Object `json:"member_costs,omitempty"`
	LinesDeleted int                     `json:"lines_deleted"`
	Hours        *work.Hundredths        `json:"hours,omitempty"`
	Amount       *Amount                 `json:"amount,omitempty"`
	Groups       []group                 `json:"groups,omitzero"`
	Prose        string                  `json:"prose,omitempty"`
	*standupObject
	Pieces  []pieceObject `json:"pieces"`
	Work    []workObject  `json:"work"`
	Entries []entryObject `json:"entries"`
}

type pieceObject struct {
	Title    string          `json:"title"`
	State    work.State      `json:"state,omitempty"`
	Project  string          `json:"project"`
	Member   string          `json:"member"`
	Ticket   string          `json:"ticket,omitempty"`
	Pull     int             `json:"pr,omitempty"`
	Branch   string          `json:"branch,omitempty"`
	Sessions []string        `json:"sessions,omitempty"`
	From     string          `json:"from"`
	To       string          `json:"to"`
	Hours    work.Hundredths `json:"hours"`
	Entries  []string        `json:"entries"`
	Commits  []entry.Commit  `json:"commits"`
}

type workObject struct {
	*Work
	Done []lineObject `json:"done"`
}

// lineObject is a piece of work on one day.
type lineObject struct {
	Text    string     `json:"text"`
	State   work.State `json:"state,omitempty"`
	Ticket  string     `json:"ticket,omitempty"`
	Commit  string     `json:"commit,omitempty"`
	Inquiry bool       `json:"inquiry,omitempty"` // Text is a question, and nothing was changed
	Prompts []string   `json:"prompts,omitempty"` // with [Options.Detail]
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

// mapAll is [lists.Map] that keeps null out of JSON.
func mapAll[From, To any](items []From, convert func(From) To) []To {
	return append([]To{}, lists.Map(items, convert)...)
}

func (r *Report) object() reportObject {
	daily := r.daily()
	o := reportObject{
		From: dateOf(r.From), To: dateOf(r.To), Totals: r.Totals, Tokens: r.Totals.Tokens, LinesDeleted: r.Totals.LinesRemoved,
		Amount: r.amount(), Prose: r.prose.String(), standupObject: r.standupObject(),
		Pieces: mapAll(r.pieces, r.pieceObject), Entries: mapAll(r.period.Entries, r.entryObject),
		Work: mapAll(r.Work, func(w *Work) workObject {
			return workObject{w, mapAll(daily[workKey{w.Date, w.Project, w.Member}], r.lineObject)}
		}),
	}
	if !r.options.ClientSafe {
		o.Object, o.MemberCosts = new(r.summary.Cost.Object()), costsOf(r.summary.Members)
	}
	if r.options.Hours {
		o.Hours = new(sum(r.Work).billed)
	}
	if r.options.By != "" {
		o.Groups = append([]group{}, r.groups...)
	}
	return o
}

func (r *Report) pieceObject(t told) pieceObject {
	o := pieceObject{
		Title: r.text(t.Piece, t.line), State: t.state(), Project: t.Project, Member: t.Member, Ticket: t.Ticket, Pull: t.Pull, Branch: t.Branch,
		Sessions: lists.Union(lists.Map(t.Entries, func(e *work.Entry) string { return e.Session })), Hours: work.Sum(t.Shares),
		Entries: mapAll(t.Entries, func(e *work.Entry) string { return e.ID }),
		Commits: mapAll(t.Commits, func(c *work.Commit) entry.Commit { return r.commit(c.Commit) }),
	}
	o.From, o.To = t.span()
	return o
}

func (r *Report) commit(c entry.Commit) entry.Commit {
	if r.options.ClientSafe {
		c.Subject = withoutBranches(c.Subject, r.options.Lang)
	}
	return c
}

func (r *Report) lineObject(t told) lineObject {
	o := lineObject{Text: r.text(t.Piece, t.line), State: t.state(), Ticket: t.Ticket, Commit: t.line.Commit, Inquiry: t.line.Kind == work.Inquiry}
	if o.Inquiry {
		o.Text = t.line.Texts[0]
	}
	for _, e := range t.Entries {
		o.Prompts = append(o.Prompts, r.prompts[[2]string{e.Member, e.ID}]...)
	}
	return o
}

func (r *Report) entryObject(e *work.Entry) entryObject {
	commits := lists.Map(e.Commits, r.commit)
	summary := lists.Union(lists.Map(commits, func(c entry.Commit) string { return c.Subject }), r.accountText(e))
	return entryObject{
		ID: e.ID, Kind: e.Kind, Member: e.Member, Date: e.Date, Time: e.Time, Agent: e.Agent, Session: e.Session,
		Project: e.Project, Branch: e.Branch, Title: e.Title, Categories: e.Categories, Commits: commits, Added: e.Added, Removed: e.Removed,
		Narrative: narrative{Requests: r.prompts[[2]string{e.Member, e.ID}], Summary: append([]string{}, summary...)},
	}
}

func dateOf(day time.Time) string {
	if day.IsZero() {
		return ""
	}
	return day.Format(time.DateOnly)
}

// writeCSV writes a row for each [Work], or for each group. Its header is for programs, so it is always English.
func (r *Report) writeCSV(w io.Writer) error {
	out := sheet.New(w)
	billed := func(hours, amount any) (cells []any) {
		if r.options.Hours {
			cells = append(cells, hours)
		}
		if r.options.Rate != nil {
			cells = append(cells, amount)
		}
		return cells
	}
	if r.options.By != "" {
		out.Row(append(append([]any{"key"}, billed("hours", "amount")...), "title")...)
		for _, g := range r.groups {
			out.Row(append(append([]any{g.Key}, billed(g.Hours, g.Amount)...), term.Line(g.Title))...)
		}
		return out.Close()
	}
	out.Row(append(append([]any{"date", "project", "member"}, billed("hours", "amount")...), "entries", "commits", "lines_added", "lines_removed", "done")...)
	daily := r.daily()
	for _, row := range r.Work {
		done := lists.Map(daily[workKey{row.Date, row.Project, row.Member}], func(t told) string {
			return term.Line(strings.TrimPrefix(t.Ticket+": ", ": ") + r.text(t.Piece, t.line))
		})
		cells := append([]any{row.Date, row.Project, row.Member}, billed(row.Hours, row.Amount)...)
		out.Row(append(cells, row.Entries, row.Commits, row.Added, row.Removed, strings.Join(done, " · "))...)
	}
	return out.Close()
}
