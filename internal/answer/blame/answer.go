package blame

import (
	"context"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/source"
)

// answer makes lines of trails.
type answer struct {
	*Tracer
	history bool
	stories [][]event // for each line
}

func (a *answer) line(number int, text *source.Line, t *trail) Line {
	events := t.story()
	a.stories = append(a.stories, events)
	line := Line{Number: number, Text: shownText(text), Common: text.Everyday(), Older: true}
	if e := writing(events); e != nil {
		line.Commit, line.Place, line.Older = *e.commit, e.place, false
	}
	return line
}

func shownText(line *source.Line) string { return strings.ToValidUTF8(line.Text, "\uFFFD") }

// finish names the turns of the files' lines, as far as the filter lets it.
func (a *answer) finish(ctx context.Context, files ...*File) error {
	patches, stories := a.patchIDs(ctx), a.stories
	for _, file := range files {
		for i := range file.Lines {
			if err := a.name(ctx, &file.Lines[i], stories[i], patches); err != nil {
				return err
			}
		}
		stories = stories[len(file.Lines):]
		if err := a.readNotes(ctx, file); err != nil {
			return err
		}
	}
	return nil
}

func (a *answer) name(ctx context.Context, line *Line, events []event, patches map[string]string) (err error) {
	written, rewrapped := false, false
	for _, e := range events {
		var turn *index.Item
		var link Link
		if e.by != nil {
			if turn, err = a.shown(ctx, e.by.turn); err != nil {
				return err
			}
		}
		if turn != nil {
			link = linkOf(e, patches[e.commit.Hash])
		}
		if a.history {
			line.History = append(line.History, Event{Deed: e.deed, Path: e.path, Text: shownText(e.line), Commit: *e.commit, Turn: turn, Link: link})
		}
		if e.makesText() && !written {
			written, line.Writer, line.Link, line.Hidden = true, turn, link, e.by != nil && turn == nil
			if rewrapped && turn != nil {
				line.Link = Reformatted
			}
		}
		rewrapped = rewrapped || e.rewrap
	}
	return nil
}

func linkOf(e event, patchID string) Link {
	switch turn := e.by.turn; {
	case turn.made(*e.commit):
		return ByCommit
	case patchID != "" && slices.ContainsFunc(turn.Commits, func(made entry.Commit) bool { return made.PatchID == patchID }):
		return ByPatch
	case e.byCommand:
		return ByCommand
	}
	return ByContent
}

// patchIDs asks git only about the commits that may be a turn's own under another hash, as that is slow.
func (a *answer) patchIDs(ctx context.Context) map[string]string {
	var hashes []string
	for _, events := range a.stories {
		for _, e := range events {
			if e.by == nil || e.commit.Hash == "" || len(e.by.turn.Commits) == 0 || e.by.turn.made(*e.commit) {
				continue
			}
			if isLikely := len(a.stories) == 1 || e.by.turn.authored(*e.commit); isLikely && !slices.Contains(hashes, e.commit.Hash) {
				hashes = append(hashes, e.commit.Hash)
			}
		}
	}
	return a.Checkout.PatchIDs(ctx, hashes)
}

func (f *File) count(r *record) {
	for i, e := range r.edits {
		if e.file.Seen || i > 0 && r.edits[i-1].turn == e.turn {
			continue
		}
		f.Turns++
		if !e.hasDiff && !e.file.Shell {
			f.Stepless++
		}
	}
}
