// Package blame says which turn wrote each line of a code repository.
package blame

import (
	"slices"

	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/source"
)

// Link says how a turn is known to stand behind some code.
type Link string

// The links, from surest to least sure.
const (
	ByCommit    Link = "commit"      // the turn made this very commit
	ByPatch     Link = "patch"       // it made a commit with the same patch
	ByContent   Link = "content"     // it wrote lines that the change brings
	ByCommand   Link = "command"     // one of its commands wrote them
	Reformatted Link = "reformatted" // it wrote them, and only their layout has changed
)

// Question is about the lines of one file.
type Question struct {
	Path     string // from the repository's root
	Revision string // a commit's hash; "" for the work tree
	Since    string // a revision whose history is not looked into: its lines are [Line.Older]
	From, To int    // the first line and the last, counted from 1; 0 for the file's own
	History  bool   // fill in [Line.History]
}

// File is the answer for one file.
type File struct {
	Path  string
	Lines []Line

	Turns    int  // how many turns have changed it
	Stepless int  // those of them without a diff
	Shallow  bool // some lines go back to where the clone's history ends

	BadNotes []string // a sentence for each of git-ai's notes that could not be used so far

	all []*source.Line // also those that were not asked about
}

// Around returns the texts near a line: its neighbours, and those that open the blocks that it is in.
func (f *File) Around(number int) (texts []string) {
	const reach = 2
	at := number - 1
	for _, line := range f.all[max(at-reach, 0):min(at+reach+1, len(f.all))] {
		texts = append(texts, shownText(line))
	}
	indent := f.all[at].Indent()
	for _, line := range slices.Backward(f.all[:at]) {
		if !line.Blank() && line.Indent() < indent {
			texts, indent = append(texts, shownText(line)), line.Indent()
		}
	}
	return texts
}

// Line is a line, and where its text began.
type Line struct {
	Number int
	Text   string
	Older  bool // it was there at [Question.Since]

	// Commit brought the text. It has no hash if the line is not committed.
	Commit coderepo.Logged
	// Place is where that commit has it.
	Place Place
	// Writer is nil if no turn is known to have written it. It has no steps.
	Writer *index.Item
	Note   *Note // what git-ai says, if no turn is known
	Link   Link
	Hidden bool // its writer is known, but the filter does not choose that
	Common bool // alone it proves nothing

	// History is what happened to the line, newest first.
	History []Event
}

// Place is a line of a file, counted from 1.
type Place struct {
	Path   string
	Number int
}

// Deed is what a change did to a line.
type Deed string

// The deeds. The first two make the text; the others leave it its writer's.
const (
	Wrote    Deed = "wrote"
	Changed  Deed = "changed"
	Moved    Deed = "moved"
	Reshaped Deed = "reformatted"
)

// Event is one change to a line.
type Event struct {
	Deed   Deed
	Path   string // of the file afterwards
	Text   string // the line afterwards
	Commit coderepo.Logged
	Turn   *index.Item // nil if no turn is known to have done it
	Link   Link
}
