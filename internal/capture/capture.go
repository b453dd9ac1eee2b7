// Package capture turns what agents do into entries: the hook's spool, the
// worker that drains it, catching up on missed hooks, and the backfill.
package capture

import (
	"slices"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
)

// Scribe records transcripts into a user's diaries.
type Scribe struct {
	shelf    *diary.Shelf
	recorder diary.Recorder
	paths    config.Paths
	agents   agent.List
	readers  []agent.Reader
	hooked   func(agent string) bool
	settings stamp // of the config file that the shelf was opened with
}

// New returns a scribe. hooked says whether the user has asked for an agent to be recorded.
func New(cfg *config.Config, shelf *diary.Shelf, recorder diary.Recorder, agents agent.List, hooked func(agent string) bool) *Scribe {
	return &Scribe{
		shelf: shelf, recorder: recorder, paths: cfg.Paths, hooked: hooked, settings: stampOf(cfg.File),
		agents: agents, readers: agents.Readers(cfg.Home),
	}
}

func (r *Scribe) reader(name string) agent.Reader {
	if i := slices.IndexFunc(r.readers, func(reader agent.Reader) bool { return reader.Name() == name }); i >= 0 {
		return r.readers[i]
	}
	return nil
}

func (r *Scribe) readersWhere(wanted func(name string) bool) []agent.Reader {
	return slices.DeleteFunc(slices.Clone(r.readers), func(reader agent.Reader) bool { return !wanted(reader.Name()) })
}

// Tally counts what became of the turns that were read.
type Tally struct {
	Sessions  int `json:"sessions"` // with a turn that was added or amended
	Added     int `json:"added"`
	Amended   int `json:"amended"`
	Unchanged int `json:"unchanged"`
	Skipped   int `json:"skipped"`
	Deleted   int `json:"deleted"`
	Masked    int `json:"masked"`
	BadLines  int `json:"bad_lines"`

	Last *diary.Outcome `json:"-"` // the newest entry that was written
	// Lingering is set if jobs are left that a new worker can finish.
	Lingering bool `json:"-"`
}

// Written is the number of entries that were added or amended.
func (t Tally) Written() int { return t.Added + t.Amended }

func (t *Tally) count(outcome diary.Outcome) {
	switch outcome.Status {
	case diary.Added:
		t.Added++
	case diary.Amended:
		t.Amended++
	case diary.Unchanged:
		t.Unchanged++
	case diary.Skipped:
		t.Skipped++
	case diary.Deleted:
		t.Deleted++
	}
	if outcome.Entry != nil {
		t.Masked += outcome.Entry.Masked
		if t.Last == nil || !outcome.Entry.Time.Before(t.Last.Entry.Time) {
			t.Last = &outcome
		}
	}
}
