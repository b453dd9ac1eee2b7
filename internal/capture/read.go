package capture

import (
	"context"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/system/background"
)

// read sends what it sees in a transcript, turn by turn.
func (p *pass) read(ctx context.Context, s *source) {
	defer close(s.turns)
	defer background.Recover(&s.err)
	log := &markLog{path: marksFile(p.paths, s.key())}
	s.to = bookmark{Stamp: s.stamp, Last: s.from.Last, Steps: p.steps && (s.from.Steps || s.from.Cursor == nil)}
	// A turn is sent once the next is known, since that bounds its hooks.
	var last *agent.Turn
	progress, err := p.informed(ctx, s.reader).Read(s.path, s.from.Cursor, func(turn *agent.Turn) (err error) {
		if last != nil {
			err = p.send(ctx, s, log, last, turn)
		}
		last = turn
		return err
	})
	if err == nil && last != nil {
		s.to.Last = closureOf(last)
		err = p.send(ctx, s, log, last, nil)
	}
	s.to.Cursor, s.to.BadLines, s.err = progress.Cursor, s.from.BadLines+progress.BadLines, err
}

func (p *pass) send(ctx context.Context, s *source, log *markLog, turn, next *agent.Turn) error {
	marks, err := log.current()
	if err != nil {
		return err
	}
	seen := sighting{source: s, status: diary.Skipped, claims: s.job.claimsOf(turn)}
	from, to, isLive := marks.window(turn, next)
	if err := p.anchor(turn); err != nil {
		return err
	}
	var extent int64
	switch {
	case isSkipped(p.book, turn):
	case wasErased(p.book, turn):
		seen.status = diary.Deleted
	case marks.skipped(turn):
		seen.skip = skipOrder(turn)
	case turn.Start.Before(p.since), next == nil && s.job != nil && s.job.holds(turn, marks):
		s.partial = true
		return nil
	default:
		if extent, err = p.extentOf(ctx, turn, next); err != nil {
			return err
		}
		seen.status, err = p.status(ctx, turn.Start, turn.ID(), extent)
		if seen.status == diary.Unchanged && p.again && p.lacksUsage(ctx, turn, extent) {
			seen.status = diary.Amended
		}
		if err == nil && seen.status == diary.Unchanged && p.steps && len(turn.Steps) > 0 {
			seen.forSteps = true
			seen.status, err = p.status(ctx, turn.Start, turn.ID(), extent+diary.StepsExtent)
		}
		if err != nil {
			return err
		}
	}
	if seen.status == diary.Added || seen.status == diary.Amended {
		var live *coderepo.Live
		if isLive {
			live = &coderepo.Live{From: from, To: to, Baseline: readBaseline(p.paths, s.key(), from)}
		}
		seen.draft, seen.size = p.draft(ctx, p.finder, turn, live), sizeOf(turn)
		seen.draft.Extent, seen.draft.Itemises = extent, p.again && len(turn.Usage) > 0
		if !p.steps {
			seen.draft = seen.draft.WithoutSteps()
		}
		if p.live || len(turn.Claims) > 0 { // its words may be why a rule skips it
			seen.skip = skipOrder(turn)
		}
	}
	select {
	case s.turns <- seen:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func sizeOf(turn *agent.Turn) (size int) {
	texts := [][]string{turn.Prompts, turn.Replies, turn.Errors}
	for _, edit := range turn.Edits {
		texts = append(texts, edit.Added)
	}
	for _, list := range texts {
		for _, text := range list {
			size += len(text)
		}
	}
	for _, command := range turn.Commands {
		size += len(command.Text)
	}
	for step := range entry.Walk(turn.Steps) {
		size += len(step.Diff) + len(step.Input) + len(step.Output)
	}
	return size
}

// draft joins what the transcript says of a turn with what the code repository does.
func (r *Scribe) draft(ctx context.Context, finder *coderepo.Finder, turn *agent.Turn, live *coderepo.Live) diary.Draft {
	work := finder.Work(ctx, turn, live)
	e := &entry.Entry{
		ID: turn.ID(), Kind: entry.KindTurn, Time: turn.Start.Local(), End: turn.End.Local(),
		Agent: turn.Agent, Session: turn.Session, Continues: turn.Continues,
		Project: work.Project.Name, Origin: work.Project.Origin, Cwd: finder.Shorten(turn.Cwd), Branch: work.Branch,
		Prompts: turn.Prompts, Replies: turn.Replies, Errors: turn.Errors,
		Files: work.Files, Commits: work.Commits, Pulls: turn.Pulls, Tokens: turn.Tokens, Usage: turn.Usage, Steps: work.Steps,
	}
	var cache string // a backfill asks only once, and a trial writes nothing
	if live != nil {
		cache = r.paths.Cache
	}
	id := finder.Identify(ctx, work.Project, cache)
	e.RootCommit, e.CloneID, e.Pushed, e.CwdOrigin = id.RootCommit, id.CloneID, work.Pushed, work.CwdOrigin
	if turn.SessionCwd != turn.Cwd {
		e.Began = finder.Shorten(turn.SessionCwd)
	}
	for step := range entry.Walk(e.Steps) {
		if !step.Time.IsZero() {
			step.Time = step.Time.Local().Truncate(time.Second)
		}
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
	return diary.Draft{Entry: e, Work: work, Extent: turn.Extent(), Faded: turn.Faded, Fresh: len(turn.Claims) > 0}
}

// isSkipped reports whether a turn must never be recorded, in any copy of its transcript.
func isSkipped(book *orders.Book, turn *agent.Turn) bool {
	order := book.On(turn.ID())
	if order == nil && turn.SplitOff {
		order = book.During(turn.Session, turn.Start)
	}
	return order != nil && order.Kind == orders.Skip
}

// skipOrder also keeps out another tool's copy of the turn.
func skipOrder(turn *agent.Turn) *orders.Order {
	order := orders.About(orders.Skip, &entry.Entry{ID: turn.ID(), Kind: entry.KindTurn, Time: turn.Start, End: turn.End, Session: turn.Session})
	return &order
}
