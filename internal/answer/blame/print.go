package blame

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/shell"
	"github.com/git-diary/git-diary/internal/text/term"
)

// Row is a line as JSON has it.
type Row struct {
	Line   int    `json:"line"`
	Text   string `json:"text"`
	Commit string `json:"commit,omitempty"`
	Credit
}

// Credit is what JSON has of a line's writer.
type Credit struct {
	Entry  string `json:"entry,omitempty"`
	Link   Link   `json:"link,omitempty"`
	Title  string `json:"title,omitempty"`
	Agent  string `json:"agent,omitempty"`
	Model  string `json:"model,omitempty"`
	Member string `json:"member,omitempty"`

	// From git-ai's note.
	Session string `json:"session,omitempty"` // only if the diary has it
	Person  string `json:"person,omitempty"`  // who wrote the line by hand
}

// Row returns what JSON has of the line.
func (l Line) Row() Row {
	return Row{Line: l.Number, Text: l.Text, Commit: l.Commit.Hash, Credit: l.Credit()}
}

// Credit is zero if nobody is known to have written the line.
func (l Line) Credit() Credit {
	switch turn, note := l.Writer, l.Note; {
	case turn != nil:
		return Credit{Entry: turn.ID, Link: l.Link, Title: turn.Title, Agent: turn.Agent, Model: ModelOf(turn.Entry), Member: turn.Member}
	case note == nil:
		return Credit{}
	case note.Agent == "":
		return Credit{Person: note.Who(lang.English)}
	case note.Member != "":
		return Credit{Link: ByNote, Agent: note.Agent, Model: note.Model, Member: note.Member, Session: note.Session}
	default:
		return Credit{Link: ByNote, Agent: note.Agent, Model: note.Model}
	}
}

// Known reports whether the answer names the line's writer.
func (l Line) Known() bool { return l.Writer != nil || l.Note != nil }

// ModelOf returns the model that gave most of a turn's output, or "".
func ModelOf(e *entry.Entry) string {
	if len(e.Tokens) == 0 {
		return ""
	}
	return slices.MaxFunc(e.Tokens, func(a, b entry.Tokens) int { return cmp.Compare(a.Output, b.Output) }).Model
}

const (
	shortID   = 8
	shortHash = 7
)

// Write prints each line beside its commit and its turn. A turn is described where its lines begin.
func (f *File) Write(w io.Writer, opts view.Options) error {
	if len(f.Lines) == 0 {
		return nil
	}
	const narrowest, widest, forCode = 20, 48, 100
	width := 0
	if slices.ContainsFunc(f.Lines, Line.Known) {
		width = cmp.Or(min(opts.Room(forCode, narrowest), widest), widest)
	}
	out, style, digits := bufio.NewWriter(w), opts.Style, len(strconv.Itoa(f.Lines[len(f.Lines)-1].Number))
	var described Line
	for _, line := range f.Lines {
		id, about := "", ""
		if turn := line.Writer; turn != nil {
			id = turn.ID
		} else if line.Note != nil {
			id = string(ByNote)
		}
		if line.Known() && (line.Credit().Entry != described.Credit().Entry || line.Note != described.Note) {
			about = term.Truncate(describe(line, opts), width)
		}
		described = line
		margin := style.Dim(term.Pad(cmp.Or(clip.Bytes(line.Commit.Hash, shortHash), "-"), shortHash))
		if width > 0 {
			margin += " " + style.Yellow(term.Pad(term.Line(clip.Runes(id, shortID)), shortID)) + " " + term.Pad(about, width)
		}
		fmt.Fprintf(out, "%s %s %s\n", margin, style.Dim(fmt.Sprintf("%*d │", digits, line.Number)), term.Clean(line.Text))
	}
	return out.Flush()
}

func describe(line Line, opts view.Options) string {
	switch note, t := line.Note, opts.Lang.T; {
	case note == nil:
	case note.Agent == "":
		return t("by hand: ", "직접 작성: ") + note.Who(opts.Lang)
	case note.Member != "":
		return note.Who(opts.Lang) + t(", session ", ", 세션 ") + term.Line(clip.Runes(note.Session, shortID))
	default:
		return note.Who(opts.Lang)
	}
	turn := line.Writer
	who := turn.Agent
	if opts.ShowMember {
		who = turn.Member + "/" + who
	}
	return term.Line(who + ": " + turn.Title)
}

// Unknown says what the diary has of a file for whose lines it has no writer.
func (f *File) Unknown(l lang.Language) string {
	path := term.Line(f.Path)
	if f.Turns == 0 {
		return fmt.Sprintf(l.T("no recorded turn has changed %s.", "%s 파일을 수정한 턴이 없습니다."), path)
	}
	return fmt.Sprintf(l.T("%s changed %s, but none is known to have written this.", "%s가 %s 파일을 수정했지만 작성한 턴은 확인되지 않습니다."),
		l.Count(f.Turns, "turn", "turns", "턴 %s개"), path)
}

// Hints returns what might help where lines have no writer.
func (f *File) Hints(l lang.Language) (hints []string) {
	switch {
	case f.Turns == 0:
		hints = append(hints, l.T("For work from before the hooks, run `git diary backfill`; for work in another folder, see `git diary project`.",
			"훅 설치 전의 작업은 `git diary backfill`, 다른 폴더의 작업은 `git diary project`를 확인하세요."))
	case f.Stepless > 0:
		hints = append(hints, l.T("Some have no diffs. While their transcripts last, `git diary config record.steps true` and `git diary backfill` add those.",
			"일부 턴에는 diff가 없습니다. 대화 기록이 남아 있다면 `git diary config record.steps true` 후 `git diary backfill`로 추가할 수 있습니다."))
		fallthrough
	default:
		hints = append(hints, l.T("The file's turns: ", "이 파일의 턴: ")+"git diary trace "+shell.Quote(f.Path))
	}
	return hints
}

// Caveats returns what a reader of the answer should know.
func (f *File) Caveats() (notes []string) {
	if f.Shallow {
		notes = append(notes, "This clone lacks the file's earlier history, so some lines name too late a commit, and may lack their turn. "+
			"`git fetch --unshallow`, or for a partial clone one `git blame`, gets the rest.")
	}
	if slices.ContainsFunc(f.Lines, func(l Line) bool { return l.Note != nil }) {
		notes = append(notes, "What is marked git-ai comes from that tool's notes in the repository, not from the diary.")
	}
	return append(notes, f.BadNotes...)
}
