package tasks

import (
	"io"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/term"
)

const (
	indent    = "  "
	narrowest = 30 // columns of text
)

// printer lays tasks out for a terminal.
type printer struct {
	view.Options
	strings.Builder
}

// Print writes the result of [Current], under a heading for each session.
func Print(w io.Writer, tasks []Task, options view.Options) error {
	p := printer{Options: options}
	for len(tasks) > 0 {
		size, last := 0, tasks[0]
		for ; size < len(tasks) && tasks[size].list() == last.list(); size++ {
			if tasks[size].Time.After(last.Time) {
				last = tasks[size]
			}
		}
		p.heading(last.Place, last.Time)
		for _, task := range tasks[:size] {
			p.task(task)
		}
		tasks = tasks[size:]
	}
	_, err := io.WriteString(w, p.String())
	return err
}

// PrintEvents writes the result of [Events], with a heading wherever the day or session changes.
func PrintEvents(w io.Writer, events []Event, options view.Options) error {
	p := printer{Options: options}
	statusColumns := term.Columns(p.TaskStatus(InProgress))
	for i, e := range events {
		if i == 0 || e.list() != events[i-1].list() || p.Lang.Date(e.Time) != p.Lang.Date(events[i-1].Time) {
			p.heading(e.Place, e.Time)
		}
		lead := indent + p.Style.Dim(e.Time.Format(time.TimeOnly)) + " " + p.TaskSymbol(e.Status) + " " + term.Pad(term.Line(p.TaskStatus(e.Status)), statusColumns) + "  "
		p.line(lead, view.TaskName(e.Task), p.links(e.Task, e.BlockedBy))
	}
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *printer) heading(place Place, at time.Time) {
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
	if !p.ShowMember {
		place.Member = ""
	}
	const sessionLength = 13 // the first 8 characters of a version 7 UUID are only a time
	about := view.Join(" · ", p.Lang.Date(at), place.Member, place.Agent, clip.Runes(place.Session, sessionLength))
	p.WriteString(view.Join("  ", p.Style.Bold(term.Line(place.Project)), p.Style.Dim(term.Line(about))) + "\n")
}

func (p *printer) task(t Task) {
	notes := p.links(t.Task, t.Waiting)
	if !t.Open() {
		notes = p.links(entry.Task{Owner: t.Owner}, nil)
	}
	if t.Status != Pending && t.Status != Completed {
		notes = view.Join(" · ", term.Line(p.TaskStatus(t.Status)), notes)
	}
	if t.Stale {
		notes = view.Join(" · ", p.Lang.T(Stale, "방치됨"), notes)
	}
	lead := indent + p.Style.Dim(t.Ref) + " " + p.TaskSymbol(t.Status) + " "
	p.line(lead, view.TaskName(t.Task), notes)
	if t.Open() && t.Description != "" && t.Description != t.Subject {
		columns := term.Columns(lead)
		p.WriteString(strings.Repeat(" ", columns) + p.Style.Dim(p.Fit(term.Line(t.Description), "", columns, narrowest)) + "\n")
	}
}

func (p *printer) line(lead, text, notes string) {
	notes = term.Line(notes)
	if notes != "" {
		notes = p.Style.Cyan("(" + notes + ")")
	}
	p.WriteString(lead + p.Fit(term.Line(text), notes, term.Columns(lead), narrowest) + "\n")
}

func (p *printer) links(t entry.Task, blockers []string) (notes string) {
	add := func(label, prefix string, values ...string) {
		if len(values) > 0 && values[0] != "" {
			notes = view.Join(" · ", notes, label+prefix+strings.Join(values, ", "+prefix))
		}
	}
	add(p.Lang.T("owner ", "담당 "), "", t.Owner)
	add(p.Lang.T("blocked by ", "선행 "), "#", blockers...)
	add(p.Lang.T("blocks ", "후행 "), "#", t.Blocks...)
	return notes
}
