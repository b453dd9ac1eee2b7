// Package capture turns what agents do into entries: the hook's spool, the
// worker that drains it, catching up on missed hooks, and the backfill.
package capture

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/external"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/text/lists"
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
		agents: agents, readers: lists.Map(agents.Readers(cfg.Home), func(reader agent.Reader) agent.Reader { return hearing(cfg.Paths, reader) }),
	}
}

func (r *Scribe) reader(name string) agent.Reader {
	if name == agent.External {
		return external.Reader{}
	}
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

// Add counts another tally too.
func (t *Tally) Add(more Tally) {
	t.Sessions += more.Sessions
	t.Added += more.Added
	t.Amended += more.Amended
	t.Unchanged += more.Unchanged
	t.Skipped += more.Skipped
	t.Deleted += more.Deleted
	t.Masked += more.Masked
	t.BadLines += more.BadLines
}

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

// Try calls use with each turn of a transcript as it would be stored; with nil
// for one that is skipped. It needs no diary, and writes nothing.
func (r *Scribe) Try(ctx context.Context, path string, use func(*entry.Entry) error) (badLines int, err error) {
	t, err := r.identify(path)
	if err != nil {
		return 0, err
	}
	marks, err := readMarks(r.paths, t.key())
	if err != nil {
		return 0, err
	}
	finder := coderepo.NewFinder(r.paths.Home)
	book := r.shelf.Rules.Orders(ctx)
	progress, err := t.reader.Read(t.path, nil, func(turn *agent.Turn) error {
		if isSkipped(book, turn) || wasErased(book, turn) || marks.skipped(turn) {
			return use(nil)
		}
		entries, err := r.shelf.Rules.Preview(r.draft(ctx, finder, turn, nil))
		if err = errors.Join(err, ctx.Err()); err != nil {
			return err
		}
		return use(entries[0])
	})
	return progress.BadLines, err
}

//go:embed sample.jsonl
var sample []byte

// Sample is [Scribe.Try] on a short built-in transcript, for a user who has none.
func (r *Scribe) Sample(ctx context.Context, use func(*entry.Entry) error) error {
	dir, err := os.MkdirTemp("", "git-diary-sample-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "sample.jsonl")
	if err := os.WriteFile(path, sample, 0o600); err != nil {
		return err
	}
	_, err = r.Try(ctx, path, func(e *entry.Entry) error {
		if e == nil {
			return nil
		}
		return use(e)
	})
	return err
}
