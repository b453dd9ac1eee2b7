package blame

import (
	"cmp"
	"context"
	"reflect"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/gitai"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/term"
)

// ByNote links a line to an agent, but to no turn: git-ai's note on its commit says so.
const ByNote Link = "git-ai"

// Note is what git-ai says of a line.
type Note struct {
	gitai.Author
	Member string // whose turns of its session the diary has; "" if it has none
}

// Who names the agent and its model, or the person.
func (n *Note) Who(l lang.Language) string {
	if n.Agent == "" {
		return term.Line(cmp.Or(n.Person, l.T("a person", "사람")))
	}
	return term.Line(n.Agent + " " + n.Model)
}

// readNotes asks git-ai about the lines that no turn wrote.
func (t *Tracer) readNotes(ctx context.Context, file *File) error {
	for i := range file.Lines {
		line := &file.Lines[i]
		if line.Writer != nil || line.Hidden || line.Commit.Hash == "" {
			continue
		}
		author, err := t.notes.Author(ctx, line.Commit.Hash, line.Place.Path, line.Place.Number)
		switch {
		case err != nil:
			return err
		case author == nil:
		case !t.Diary.admitsNote(author, line):
			line.Hidden = true
		default:
			if line.Note, err = t.noteOf(ctx, *author); err != nil {
				return err
			}
			if author.Agent != "" {
				line.Link = ByNote
			}
		}
	}
	file.BadNotes = t.notes.Problems()
	return nil
}

// admitsNote goes by what a note has: an agent, a session, and its commit's time. Any other filter hides it.
func (d Diary) admitsNote(author *gitai.Author, line *Line) bool {
	f, at := d.Filter, line.Commit.Authored
	known := index.Filter{
		Agent: f.Agent, Session: f.Session, From: f.From, To: f.To,
		Diary: f.Diary, Private: f.Private, Offset: f.Offset, Limit: f.Limit,
	}
	rightAgent := f.Agent == "" || strings.EqualFold(f.Agent, author.Agent)
	return reflect.DeepEqual(f, known) && f.InPeriod(at) && rightAgent && strings.HasPrefix(author.Session, f.Session)
}

// noteOf returns one value for each author.
func (t *Tracer) noteOf(ctx context.Context, author gitai.Author) (*Note, error) {
	if known := t.noted[author]; known != nil {
		return known, nil
	}
	note := &Note{Author: author}
	if author.Session != "" {
		f := index.Filter{Session: author.Session, Kinds: []entry.Kind{entry.KindTurn}, Diary: t.Diary.Filter.Diary, Limit: 1}
		rows, err := index.Collect(t.Diary.Index.Rows(ctx, f))
		if err != nil {
			return nil, err
		}
		if len(rows) > 0 && rows[0].Session == author.Session {
			note.Member = rows[0].Member
		}
	}
	t.noted[author] = note
	return note, nil
}
