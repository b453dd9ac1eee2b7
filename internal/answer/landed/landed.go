// Package landed asks the code repositories on this machine what became of recorded work:
// which commits hold it, and whether it was merged. Where it cannot ask, it goes by the record alone.
package landed

import (
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/redact"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
)

// Finder answers for one report. It is for one goroutine at a time.
type Finder struct {
	index *index.Index
	paths config.Paths
	shelf *diary.Shelf
	code  *coderepo.Finder

	clones    map[string]*clone // by git directory; nil for one that is broken or skipped
	tracers   map[[2]string]*blame.Tracer
	redactors map[string]*redact.Redactor // by diary
	trunksOf  map[string]map[string]bool  // by project
}

// New returns a finder that has read nothing yet.
func New(x *index.Index, paths config.Paths, shelf *diary.Shelf) *Finder {
	return &Finder{
		index: x, paths: paths, shelf: shelf, code: coderepo.NewFinder(paths.Home),
		clones: map[string]*clone{}, tracers: map[[2]string]*blame.Tracer{}, redactors: map[string]*redact.Redactor{},
		trunksOf: map[string]map[string]bool{},
	}
}

// Trunks returns the names of a project's trunks, or nil unless an earlier question has led to a clone of it.
func (f *Finder) Trunks(project string) map[string]bool { return f.trunksOf[project] }

// Close ends its processes.
func (f *Finder) Close() {
	for _, tracer := range f.tracers {
		if tracer != nil {
			tracer.Close()
		}
	}
}

// Commit is one that no turn made, but that holds the work of some.
type Commit struct {
	entry.Commit           // its subject has passed the user's masks, and a scoped filter's rule
	Time         time.Time // when it was authored
	// Turns are those behind it that the filter's reader may see, with the one that has the most in it first.
	Turns []index.Row
	// Repeats says that it has an entry, but only copies or squashes other commits: neither it nor that entry counts.
	Repeats bool
}

// Question asks for the commits made by hand.
type Question struct {
	// Filter has the period in which they were authored, and says whose turns count, in which diary and project.
	Filter index.Filter
	// Rows are the entries of about that period. Their projects and folders lead to the repositories.
	Rows []*index.Row
	// Wanted, if it is set, spares the search for the turns behind other subjects.
	Wanted func(subject string) bool
}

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
