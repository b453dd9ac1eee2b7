package diary

import (
	"fmt"
	"path"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/orders"
)

// Level is how much of each entry a team gets.
type Level int

// The levels, from the least.
const (
	LevelSummary Level = iota - 1 // no prompts, replies or commands
	LevelFull
	LevelSteps
)

// Levels names them, from the least.
func Levels() []string { return []string{"summary", "full", "steps"} }

// ParseLevel returns the level of a name, and whether there is one.
func ParseLevel(name string) (Level, bool) {
	i := slices.Index(Levels(), name)
	return LevelSummary + Level(max(i, 0)), i >= 0
}

func (l Level) String() string { return Levels()[l-LevelSummary] }

func levelOfWay(way *orders.Way) Level {
	switch {
	case way.Summary:
		return LevelSummary
	case way.Steps:
		return LevelSteps
	}
	return LevelFull
}

func setLevel(way *orders.Way, level Level) {
	way.Summary, way.Steps = level == LevelSummary, level == LevelSteps
}

// LevelField is "summary" in the Fields of an entry whose words were withheld.
const LevelField = "level"

// IsRecordedTurn reports whether an entry has a transcript's words. Its title and categories are then made from those.
func IsRecordedTurn(e *entry.Entry) bool {
	hasWords := len(e.Prompts)+len(e.Replies)+len(e.Commands) > 0
	return e.Kind == entry.KindTurn && e.Source == "" && e.Session != "" && hasWords
}

// levelOf returns the least level that has all of an entry.
func levelOf(e *entry.Entry) Level {
	switch {
	case e.Fields[LevelField] != nil:
		return LevelSummary
	case e.HasSteps():
		return LevelSteps
	}
	return LevelFull
}

// atLevel returns what a level may show of an entry: the entry itself, if that is all of it.
func atLevel(e *entry.Entry, level Level) *entry.Entry {
	switch {
	case level >= levelOf(e):
		return e
	case level == LevelSummary:
		return summarize(e)
	}
	return e.WithoutSteps()
}

// summarize keeps what a summary may show. Even the title is made anew, since
// an entry's own is the start of its prompt.
func summarize(e *entry.Entry) *entry.Entry {
	summary := &entry.Entry{
		ID: e.ID, Kind: e.Kind, Time: e.Time, End: e.End, Idle: e.Idle,
		Agent: e.Agent, Session: e.Session, Continues: e.Continues, Project: e.Project, Origin: e.Origin, Branch: e.Branch,
		Categories: e.Categories, Files: e.Files, Commits: e.Commits, Tokens: e.Tokens, Usage: e.Usage,
		Title: "Work without file changes", Fields: map[string]any{LevelField: "summary"},
	}
	switch {
	case len(e.Commits) > 0:
		summary.Title = e.Commits[len(e.Commits)-1].Subject
	case len(e.Files) == 1:
		summary.Title = "Change " + path.Base(e.Files[0].Path)
	case len(e.Files) > 1:
		summary.Title = fmt.Sprintf("Change %s and %d more", path.Base(e.Files[0].Path), len(e.Files)-1)
	}
	return summary
}
