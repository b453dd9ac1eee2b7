package capture

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
)

// Backfill says which past sessions to record.
type Backfill struct {
	Since    time.Time
	Limit    int      // on sessions with something new, oldest first; 0 is none
	Dirs     []string // where to look, instead of the agents' own folders
	Agents   []string // empty is all
	Again    bool     // read transcripts from the top, whatever was read before
	DryRun   bool
	Progress func(done, total int64) // in bytes

	see func(*entry.Entry) // is shown each new turn
}

// Backfill records past sessions. A transcript that cannot be read stops no other.
func (r *Scribe) Backfill(ctx context.Context, b Backfill) (Tally, error) {
	readers := r.readersWhere(func(name string) bool { return len(b.Agents) == 0 || slices.Contains(b.Agents, name) })
	list, err := transcripts(readers, b.Since, b.Dirs...)
	var sources []*source
	steps := r.shelf.Rules.KeepsSteps(ctx)
	for _, t := range list {
		switch from := readBookmark(r.paths, t.key()); {
		case b.Again, steps && !from.Steps:
			sources = append(sources, &source{transcript: t})
		case from.Stamp != t.stamp:
			sources = append(sources, &source{transcript: t, from: from})
		}
	}
	var total int64
	for _, s := range sources {
		total += s.stamp.Size
	}
	p := &pass{Scribe: r, since: b.Since, limit: b.Limit, again: b.Again, dryRun: b.DryRun, quiet: true, see: b.see}
	if b.Progress != nil {
		p.progress = func(done int64) { b.Progress(min(done, total-1), total) }
		defer b.Progress(total, total)
	}
	if err := p.run(ctx, sources); err != nil {
		return p.tally, err
	}
	for _, s := range sources {
		if _, damaged := errors.AsType[diaryError](s.err); damaged {
			return p.tally, s.err
		}
		if s.err != nil && !errors.Is(s.err, context.Canceled) {
			err = errors.Join(err, fmt.Errorf("%s: %w", s.path, s.err))
		}
	}
	return p.tally, err
}

// Backlog is the sessions of one agent that have not been read to their end.
type Backlog struct {
	Agent    string
	Sessions int
	Oldest   time.Time // when the oldest was last changed
}

// Backlogs looks at no transcript's content, so a session that holds no turn counts too.
func (r *Scribe) Backlogs() ([]Backlog, error) {
	var backlogs []Backlog
	for _, reader := range r.readers {
		list, err := transcripts([]agent.Reader{reader}, time.Time{})
		if err != nil {
			return nil, err
		}
		list = slices.DeleteFunc(list, func(t transcript) bool { return readBookmark(r.paths, t.key()).Cursor != nil })
		if len(list) > 0 {
			backlogs = append(backlogs, Backlog{Agent: reader.Name(), Sessions: len(list), Oldest: list[0].stamp.time()})
		}
	}
	return backlogs, nil
}

// Missed counts the recent turns of hooked agents that are over but not recorded.
func (r *Scribe) Missed(ctx context.Context) (int, error) {
	recent, err := transcripts(r.readersWhere(r.hooked), catchUpSince(r.paths))
	sources := r.unread(recent)
	for _, s := range sources {
		s.job = &job{}
	}
	p := &pass{Scribe: r, dryRun: true}
	err = errors.Join(err, p.run(ctx, sources))
	return p.tally.Added, err
}
