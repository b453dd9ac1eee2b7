// Package capture turns what agents do into entries: the hook's spool, the
// worker that drains it, catching up on missed hooks, and the backfill.
package capture

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/claude"
	"github.com/git-diary/git-diary/internal/agent/codex"
	"github.com/git-diary/git-diary/internal/agent/gemini"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/orders"
)

// Scribe records transcripts into a user's diaries.
type Scribe struct {
	shelf    *diary.Shelf
	recorder diary.Recorder
	paths    config.Paths
	readers  []agent.Reader
	hooked   func(agent string) bool
	settings stamp // of the config file that the shelf was opened with
}

// New returns a scribe. hooked says whether the user has asked for an agent to be recorded.
func New(cfg *config.Config, shelf *diary.Shelf, recorder diary.Recorder, hooked func(agent string) bool) *Scribe {
	home := cfg.Home
	return &Scribe{
		shelf: shelf, recorder: recorder, paths: cfg.Paths, hooked: hooked, settings: stampOf(cfg.File),
		readers: []agent.Reader{claude.New(home), codex.New(home), gemini.New(home)},
	}
}

func (r *Scribe) reader(name string) agent.Reader {
	if i := slices.IndexFunc(r.readers, func(reader agent.Reader) bool { return reader.Name() == name }); i >= 0 {
		return r.readers[i]
	}
	return nil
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

// transcript is a session's main file.
type transcript struct {
	reader agent.Reader
	path   string
	stamp  stamp // zero if its files were not looked at
}

func (t transcript) key() string {
	return transcriptKey(t.reader.Name(), t.path, "")
}

// transcripts lists the sessions below dirs, or else in the readers' own
// folders, that have changed since a time. The oldest comes first. A folder
// that cannot be listed is an error, but hides no other.
func transcripts(readers []agent.Reader, since time.Time, dirs ...string) ([]transcript, error) {
	list, _, err := scanTranscripts(readers, since, dirs)
	return list, err
}

// scanTranscripts also counts the files that it has looked at.
func scanTranscripts(readers []agent.Reader, since time.Time, dirs []string) (list []transcript, scanned int, failure error) {
	for _, reader := range readers {
		foreign, places := len(dirs) > 0, dirs
		if !foreign {
			places = reader.Dirs()
		}
		files, err := agent.Scan(places...)
		failure, scanned = cmp.Or(failure, err), scanned+len(files)
		index := map[string]int{}
		for _, file := range files {
			if file.ModTime.Before(since) {
				continue
			}
			main := reader.Main(file.Path)
			i, known := index[main]
			if !known && main != "" && (!foreign || reader.Owns(main)) {
				i, known = len(list), true
				index[main], list = i, append(list, transcript{reader: reader, path: main})
			}
			if known {
				list[i].stamp.add(file)
			}
		}
	}
	slices.SortFunc(list, func(a, b transcript) int {
		return cmp.Or(cmp.Compare(a.stamp.Modified, b.stamp.Modified), strings.Compare(a.path, b.path))
	})
	return list, scanned, failure
}

// draft joins what the transcript says of a turn with what the code repository does.
func draft(ctx context.Context, finder *coderepo.Finder, turn *agent.Turn, live *coderepo.Live) diary.Draft {
	work := finder.Work(ctx, turn, live)
	e := &entry.Entry{
		ID: turn.ID(), Kind: entry.KindTurn, Time: turn.Start.Local(), End: turn.End.Local(),
		Agent: turn.Agent, Session: turn.Session,
		Project: work.Project.Name, Origin: work.Project.Origin, Cwd: finder.Shorten(turn.Cwd), Branch: work.Branch,
		Prompts: turn.Prompts, Replies: turn.Replies, Errors: turn.Errors,
		Files: work.Files, Commits: work.Commits, Tokens: turn.Tokens,
	}
	for _, idle := range turn.Idle {
		e.Idle = append(e.Idle, entry.Span{From: idle.From.Local().Truncate(time.Second), To: idle.To.Local().Truncate(time.Second)})
	}
	for _, task := range turn.Tasks {
		task.Time = task.Time.Local()
		e.Tasks = append(e.Tasks, task)
	}
	for _, command := range turn.Commands {
		e.Commands = append(e.Commands, entry.Command{Command: command.Text, Exit: command.Exit})
	}
	return diary.Draft{Entry: e, Work: work, Extent: turn.Extent()}
}

// isSkipped reports whether a turn must never be recorded, in any copy of its transcript.
func isSkipped(book *orders.Book, turn *agent.Turn) bool {
	order := book.On(turn.ID())
	return order != nil && order.Kind == orders.Skip
}

// skipOrder also keeps out another tool's copy of the turn.
func skipOrder(turn *agent.Turn) *orders.Order {
	order := orders.About(orders.Skip, &entry.Entry{ID: turn.ID(), Kind: entry.KindTurn, Time: turn.Start, End: turn.End, Session: turn.Session})
	return &order
}
