package diary

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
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
	// Itemises lets it replace an entry of the same extent that has only each model's sums.
	Itemises bool
	// Faded is set if it lacks words that a hook was told. It replaces only an entry
	// from which it can take them, unless it is Fresh: it has others that would be lost.
	Faded, Fresh bool

	// Quiet keeps an entry out of the exporters' outboxes, as befits old work.
	Quiet bool
	// Unshared keeps it from a team until the user shares the past, as befits work whose project is only inferred.
	Unshared bool

	into   string    // a diary of the user's own
	began  time.Time // the start, with the fraction of its second
	stored bool      // it was read from a diary
	past   bool      // the user has asked for it to follow today's routes

	unkept []entry.Step // they only show the rules which of its errors quote what is withheld
}

// WithoutSteps returns the draft for an entry that is not to keep its steps.
func (d Draft) WithoutSteps() Draft {
	if d.Entry.HasSteps() {
		d.Entry, d.unkept = d.Entry.WithoutSteps(), d.Entry.Steps
	}
	return d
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
	if e.HasSteps() {
		extent -= StepsExtent
	}
	return Draft{Entry: e, Extent: extent, Quiet: true, stored: true, began: began}
}

// level returns the least level that has all of a draft. One that is a summary already goes as any other does.
func (d Draft) level() Level { return max(levelOf(d.Entry), LevelFull) }

// extentAt returns the extent that a log notes for a draft which it holds at a level.
func (d Draft) extentAt(level Level) int64 {
	if level == LevelSteps && d.Entry.HasSteps() {
		return d.Extent + StepsExtent
	}
	return d.Extent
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
func SwitchedOff() bool { return SwitchedOffIn(nil) }

// SwitchOff sets the switch for this process and those that it starts.
func SwitchOff() { _ = os.Setenv("GIT_DIARY_SKIP", "1") } // only a bad name fails

// SwitchedOffIn is [SwitchedOff] for another process's variables, or with nil for this one's.
func SwitchedOffIn(getenv func(name string) string) bool {
	if getenv == nil {
		getenv = os.Getenv
	}
	for _, variable := range []string{"GIT_DIARY_SKIP", "CLAUDE_DIARY_SKIP"} {
		// In doubt, the private reading holds.
		switch strings.ToLower(strings.TrimSpace(getenv(variable))) {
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
