// Package landed asks the code repositories on this machine what became of recorded work:
// which commits hold it, and whether it was merged. Where it cannot ask, it goes by the record alone.
package landed

import (
	"context"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
)

// Finder answers for one report. It is for one goroutine at a time.
type Finder struct {
	index *index.Index
	home  string
	rules *diary.Rules
}

// New returns a finder for the user whose home folder and privacy rules are given. It reads nothing yet.
func New(x *index.Index, home string, rules *diary.Rules) *Finder {
	return &Finder{index: x, home: home, rules: rules}
}

// Close ends its processes.
func (f *Finder) Close() {}

// Commit is one that no turn made, but that holds the work of some.
type Commit struct {
	entry.Commit           // its subject has passed the user's masks, and a scoped filter's rule
	Time         time.Time // when it was authored
	// Turns are those behind it that the filter's reader may see, with the one that has the most in it first.
	Turns []index.Row
}

// Question asks for the commits made by hand.
type Question struct {
	// Filter has the period in which they were authored, and says whose turns count, in which diary and project.
	Filter index.Filter
	// Rows are the entries of about that period. Their projects and folders lead to the repositories.
	Rows []index.Row
	// Wanted, if it is set, spares the search for the turns behind other subjects.
	Wanted func(subject string) bool
}

// Commits returns them oldest first. Work that was amended, rebased, picked or squashed has its commits once.
func (f *Finder) Commits(context.Context, Question) ([]Commit, error) { return nil, nil }

// State is what became of some work.
type State string

// The states. Work of which nothing is known has none.
const (
	Merged  State = "merged" // it is in the trunk
	Open    State = "open"
	Dropped State = "dropped"
)

// Work is one member's work on a branch, or in a session on the trunk. It has changed files, or has commits.
type Work struct {
	Branch  string         // "" on the trunk
	Pull    int            // if a transcript names one
	Rows    []*index.Row   // oldest first, all of one project
	Commits []entry.Commit // its turns', and those of [Finder.Commits]
}

// Fate is what became of a [Work].
type Fate struct {
	State State
	Pull  int    // its pull request, also where only a merge names it
	Title string // what the merge or squash calls it, without the number; masked like [Commit]'s subject
}

// Fates returns one for each work.
func (f *Finder) Fates(_ context.Context, _ index.Filter, works []Work) ([]Fate, error) {
	return make([]Fate, len(works)), nil
}
