package diary

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/text/clip"
)

// Draft is an entry on its way into a diary: unmasked and uncut. An empty ID,
// Kind, Time, Title or Categories is filled in.
type Draft struct {
	Entry *entry.Entry

	// Work says where it happened. Skip rules and routes go by it; without it,
	// they go by the entry's own Project, Origin and Cwd, and no team gets it.
	Work coderepo.Work

	// Sources are the entries that it is made from. It is kept where they are, and erased with them.
	Sources []Source

	// An entry that is there already (the same ID, begun on the same day) is
	// replaced if Extent is greater than its own, or if Revise is set.
	Extent int64
	Revise bool

	// Quiet keeps an entry out of the exporters' outboxes, as befits old work.
	Quiet bool

	into   string    // a diary of the user's own
	began  time.Time // the start, with the fraction of its second
	stored bool      // it was read from a diary
	past   bool      // the user has asked for it to follow today's routes
}

// Source is an entry that another is made from.
type Source struct{ ID, Diary string }

// Into returns the draft bound for a diary of the user's own.
func (d Draft) Into(diary string) Draft {
	d.into = diary
	return d
}

// DraftIn returns a draft of an entry that was written in a folder, whose
// project and branch it gets.
func DraftIn(ctx context.Context, home, dir string, e *entry.Entry) Draft {
	finder := coderepo.NewFinder(home)
	project := finder.Project(ctx, dir)
	e.Project, e.Origin = cmp.Or(e.Project, project.Name), cmp.Or(e.Origin, project.Origin)
	e.Cwd, e.Branch = finder.Shorten(dir), cmp.Or(e.Branch, finder.Branch(ctx, dir))
	return Draft{Entry: e, Work: coderepo.Work{Project: project, Dirs: []string{dir}}}
}

// storedDraft returns an entry that a diary has, to be judged or copied.
func storedDraft(e *entry.Entry, extent int64, began time.Time) Draft {
	return Draft{Entry: e, Extent: extent, Quiet: true, stored: true, began: began}
}

// Status is what became of a draft.
type Status string

// The fates of a draft.
const (
	Added     Status = "added"
	Amended   Status = "amended"
	Unchanged Status = "unchanged"
	Skipped   Status = "skipped" // by a privacy rule
	Deleted   Status = "deleted" // the user has deleted it, so it stays out
)

// Outcome is the result of recording a draft.
type Outcome struct {
	Status Status
	Diary  string       // where it was added or amended
	Entry  *entry.Entry // as it was stored there
}

// Written reports whether a commit was made.
func (o Outcome) Written() bool {
	return o.Status == Added || o.Status == Amended
}

// ErrSwitchedOff is for callers to return when [SwitchedOff] stops a write.
var ErrSwitchedOff = errors.New("nothing was recorded, since GIT_DIARY_SKIP is set")

// SwitchedOff reports whether the environment asks that nothing be recorded.
// Whoever takes in new text checks it; [Recorder.Record] does not.
func SwitchedOff() bool {
	for _, variable := range []string{"GIT_DIARY_SKIP", "CLAUDE_DIARY_SKIP"} {
		// In doubt, the private reading holds.
		switch strings.ToLower(strings.TrimSpace(os.Getenv(variable))) {
		case "", "0", "false", "no", "off":
		default:
			return true
		}
	}
	return false
}

// complete returns the draft with an entry of its own that has an id, a kind and a time.
func (d Draft) complete() Draft {
	e := *d.Entry
	e.ID, e.Kind = cmp.Or(e.ID, entry.NewID()), cmp.Or(e.Kind, entry.KindNote)
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	if e.Time.Unix() < 0 || e.Time.Year() > 9000 {
		e.Time = time.Unix(0, 0).UTC() // git has no such dates
	}
	if d.began.IsZero() {
		d.began = e.Time
	}
	e.Time, e.End = e.Time.Truncate(time.Second), e.End.Truncate(time.Second)
	d.Entry = &e
	return d
}

// The limits of an entry, in bytes. docs/format.md states them.
const (
	maxText    = 256 << 10 // a prompt, a reply, a note, or any other text
	maxCommand = 16 << 10
	maxError   = 1 << 10
	maxName    = 512 // a title, project or branch

	maxHashedLines = 5000 // of one file
)

// cut holds each text to its limit.
func cut(e *entry.Entry) {
	for i := range e.Commands {
		e.Commands[i].Command = cutText(e.Commands[i].Command, maxCommand)
	}
	for i := range e.Errors {
		e.Errors[i] = cutText(e.Errors[i], maxError)
	}
	for _, name := range []*string{&e.Title, &e.Project, &e.Branch} {
		*name = cutText(*name, maxName)
	}
	redact.Strings(e, func(text string) string { return cutText(strings.ToValidUTF8(text, "\uFFFD"), maxText) })
}

// cutText leaves a notice, which fits within the limit.
func cutText(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	const noticeRoom = 40
	kept := strings.ToValidUTF8(clip.Bytes(text, limit-noticeRoom), "")
	return fmt.Sprintf("%s… [cut: %d more bytes]", kept, len(text)-len(kept))
}

// renderWithin cuts an entry further until it fits: first its long texts, then its long lists.
func renderWithin(e *entry.Entry) ([]byte, error) {
	data, err := entry.Render(e)
	for limit := maxText / 2; (err != nil || len(data) > entry.MaxSize) && limit > 0; limit /= 2 {
		if limit >= maxError {
			redact.Strings(e, func(text string) string { return cutText(text, limit) })
		} else {
			cutLists(e, 8*limit)
		}
		data, err = entry.Render(e)
	}
	return data, err
}

func cutLists(e *entry.Entry, limit int) {
	for i := range e.Files {
		e.Files[i].LineHashes = nil
	}
	dropped := keep(&e.Prompts, limit) + keep(&e.Replies, limit) + keep(&e.Summary, limit) + keep(&e.Files, limit) +
		keep(&e.Commands, limit) + keep(&e.Errors, limit) + keep(&e.Commits, limit) + keep(&e.Tasks, limit)
	if dropped > 0 {
		e.Errors = append([]string{fmt.Sprintf("[cut: %d more items did not fit in this entry]", dropped)}, e.Errors...)
	}
}

func keep[T any](list *[]T, limit int) (dropped int) {
	dropped = max(len(*list)-limit, 0)
	*list = (*list)[:len(*list)-dropped]
	return dropped
}
