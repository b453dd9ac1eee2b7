// Package view shows entries in a terminal. Their text is untrusted, and none
// of it reaches the terminal uncleaned.
package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/term"
)

const (
	indent        = "  "
	shortIDLength = 8
	shortHash     = 7
	narrowest     = 10 // columns of text
)

// Options are the reader's choices. The zero value is plain English.
type Options struct {
	Lang       lang.Language
	Gitmoji    bool
	Style      term.Style
	Width      int  // in columns; with 0 nothing is wrapped or cut
	ShowMember bool // name the member in lists

	// Resume gives the command that goes on with an entry's session here, or "". Without it none is shown.
	Resume func(index.Item) string
}

// ResumeCommand is what [Options.Resume] gives, cleaned.
func (o Options) ResumeCommand(item index.Item) string {
	if o.Resume == nil {
		return ""
	}
	return term.Line(o.Resume(item))
}

// Room is the width left after the given columns, but no less than least. It is 0 for no limit.
func (o Options) Room(used, least int) int {
	if o.Width <= 0 {
		return 0
	}
	return max(o.Width-used, least)
}

// Fit cuts text, never the notes after it, to the room that is left on a line.
func (o Options) Fit(text, notes string, used, least int) string {
	if notes != "" {
		notes = "  " + notes
	}
	return term.Truncate(text, o.Room(used+term.Columns(notes), least)) + notes
}

// Headline is an entry on one line, after a lead: its id, time, member, project and title.
func (o Options) Headline(lead string, item index.Item) string {
	member := ""
	if o.ShowMember {
		member = o.Style.Bold(term.Line(item.Member))
	}
	lead += Join("  ", o.Style.Yellow(abbreviate(item.ID, shortIDLength)), o.Style.Dim(item.Time.Local().Format("2006-01-02 15:04")),
		member, o.Style.Cyan(term.Line(item.Project))) + "  "
	return lead + o.Fit(term.Line(item.Title), "", term.Columns(lead), narrowest)
}

func (o Options) title(e *entry.Entry) string {
	if title := term.Line(e.Title); title != "" {
		return title
	}
	return cmp.Or(describe.Title(e), o.Lang.T("(untitled)", "(제목 없음)"))
}

func (o Options) subject(c entry.Commit) string {
	if o.Gitmoji {
		return term.Line(describe.Gitmoji(c.Subject) + " " + c.Subject)
	}
	return term.Line(c.Subject)
}

func (o Options) signed(sign string, lines int) string {
	if lines == 0 {
		return ""
	}
	return sign + o.Lang.Number(int64(lines))
}

func (o Options) lineCounts(e *entry.Entry) string { return o.changedLines(e.Lines()) }

func (o Options) changedLines(added, removed int) string {
	return Join(" ", o.Style.Green(o.signed("+", added)), o.Style.Red(o.signed("−", removed)))
}

func (o Options) kind(kind entry.Kind) string {
	korean := map[entry.Kind]string{
		entry.KindTurn: "턴", entry.KindNote: "메모", entry.KindCommit: "커밋", entry.KindTask: "할 일", entry.KindWork: "작업",
		entry.KindJournal: "일지", entry.KindReflection: "회고", entry.KindMessage: "메시지", entry.KindMemory: "기억",
	}
	name := term.Line(string(kind))
	return o.Lang.T(name, cmp.Or(korean[kind], name))
}

// TaskStatus names a task's status. One that is unknown stays as it is, and is not cleaned.
func (o Options) TaskStatus(status string) string {
	korean := map[string]string{
		"pending": "대기", "in_progress": "진행 중", "completed": "완료", "cancelled": "취소", "deleted": "삭제", "closed": "닫힘",
	}
	return o.Lang.T(strings.ReplaceAll(status, "_", " "), cmp.Or(korean[status], status))
}

// TaskSymbol shows a task's status in one column.
func (o Options) TaskSymbol(status string) string {
	switch status {
	case "completed":
		return o.Style.Green("✓")
	case "in_progress":
		return o.Style.Yellow("◐")
	case "cancelled", "deleted", "closed":
		return o.Style.Dim("✗")
	}
	return "○"
}

// TaskName is a task's subject, after its id if it has one. It is not cleaned.
func TaskName(t entry.Task) string {
	if t.ID == "" {
		return t.Subject
	}
	return "#" + t.ID + " " + t.Subject
}

// abbreviate returns the first characters of an id or hash.
func abbreviate(id string, length int) string {
	return clip.Runes(term.Line(id), length)
}

// Join joins the parts that are not empty.
func Join(separator string, parts ...string) string {
	kept := slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" })
	return strings.Join(kept, separator)
}
