package view

import (
	"bytes"
	"cmp"
	"io"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/term"
)

// A list cannot look ahead, so a column of names starts at a usual width and
// grows with the names it meets, up to a limit.
const (
	usualName  = 8
	widestName = 20
)

// List prints entries as they come, under a heading for each local day.
type List struct {
	w                   io.Writer
	opts                Options
	day                 [2]int // of the last heading: the year, and the day in it
	id, member, project int    // the widths of those columns
	lines               bytes.Buffer
}

// NewList returns a list that writes to w. It holds nothing back, and needs no closing.
func NewList(w io.Writer, opts Options) *List {
	return &List{w: w, opts: opts, id: shortIDLength, member: usualName, project: usualName}
}

// Add prints a line for the entry, one for each aside, and one if it made commits.
func (l *List) Add(item index.Item, asides ...string) error {
	o, style := l.opts, l.opts.Style
	b := &l.lines
	lead := l.begin(abbreviate(item.ID, shortIDLength), item.Time)
	if o.ShowMember {
		lead += l.name(item.Member, &l.member, style.Bold)
	}
	lead += l.name(item.Project, &l.project, style.Cyan)
	used := term.Columns(lead)

	notes := o.lineCounts(item.Entry)
	if item.Kind != entry.KindTurn {
		notes = Join("  ", style.Dim("("+o.kind(item.Kind)+")"), notes)
	}
	b.WriteString(lead + o.Fit(o.title(item.Entry), notes, used, narrowest) + "\n")
	for _, aside := range asides {
		l.aside(aside, used)
	}
	if item.Kind != entry.KindCommit && len(item.Commits) > 0 {
		b.WriteString(strings.Repeat(" ", used) + style.Dim(l.commits(item.Commits, used)) + "\n")
	}
	_, err := l.w.Write(b.Bytes())
	return err
}

// begin starts the lines of one item, with its day's heading if that is new, and returns its first columns.
func (l *List) begin(id string, at time.Time) string {
	style, b := l.opts.Style, &l.lines
	b.Reset()
	at = at.Local()
	if day := [2]int{at.Year(), at.YearDay()}; day != l.day {
		if l.day != [2]int{} {
			b.WriteByte('\n')
		}
		b.WriteString(style.Bold(l.opts.Lang.LongDate(at)) + "\n")
		l.day = day
	}
	id = term.Line(id)
	l.id = max(l.id, min(term.Columns(id), widestName))
	return indent + term.Pad(style.Yellow(id), l.id) + "  " + style.Dim(at.Format("15:04")) + "  "
}

func (l *List) aside(text string, used int) {
	l.lines.WriteString(strings.Repeat(" ", used) + l.opts.Style.Dim(l.opts.Fit(term.Line(text), "", used, narrowest)) + "\n")
}

func (l *List) name(name string, width *int, paint func(string) string) string {
	name = cmp.Or(term.Line(name), "-")
	if l.opts.Width > 0 {
		name = term.Truncate(name, min(max(l.opts.Width/5, usualName), widestName))
	}
	*width = max(*width, min(term.Columns(name), widestName))
	return term.Pad(paint(name), *width) + "  "
}

func (l *List) commits(commits []entry.Commit, used int) string {
	last, more := commits[len(commits)-1], ""
	if others := len(commits) - 1; others > 0 {
		more = "(+" + l.opts.Lang.Count(others, "commit", "commits", "커밋 %s개") + ")"
	}
	return l.opts.Fit(Join(" ", abbreviate(last.Hash, shortHash), l.opts.subject(last)), more, used, narrowest)
}
