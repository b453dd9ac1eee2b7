package capture

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/system/background"
)

// A pass writes its drafts once it holds this many, or this much text.
const (
	batchDrafts = 1000
	batchBytes  = 16 << 20
)

// source is a transcript to be read in a pass, and what came of that.
type source struct {
	transcript
	from    bookmark
	job     *job   // decides whether the last turn is recorded now; without one it is
	earlier []*job // for the same transcript

	turns   chan sighting
	to      bookmark
	partial bool // a turn was left out that a later pass should see again
	err     error

	written  bool
	ruledOut bool // a rule skipped an old turn, which a backfill may record once the rule is gone
}

// sighting is a turn that was read. Its draft is filled in only if it is to be written.
type sighting struct {
	source *source
	skip   *orders.Order // to give if it is skipped; nil if that has been done
	status diary.Status
	draft  diary.Draft
	size   int
	claims []string // see [agent.Turn.Claims]

	forSteps bool // it has nothing else to add
}

// pass reads transcripts side by side, and records their turns in order.
type pass struct {
	*Scribe
	since    time.Time // earlier turns are left out
	limit    int       // on sessions with something new; 0 is none
	again    bool      // entries that lack their rows of usage get them
	dryRun   bool
	quiet    bool // the exporters are not told
	live     bool // these turns have just happened, so a rule that skips one does so for good
	progress func(done int64)
	see      func(*entry.Entry) // may be nil

	finder   *coderepo.Finder
	book     *orders.Book
	steps    bool // they are switched on
	holdings func() (*diary.Holdings, error)
	mu       sync.Mutex // for the holdings
	tally    Tally
}

// run returns an error if nothing more can be written. A source keeps its own failure to be read.
func (p *pass) run(ctx context.Context, sources []*source) (err error) {
	if len(sources) == 0 {
		return nil
	}
	if p.holdings == nil {
		p.openHoldings(ctx)
	}
	// The next run must see what this one wrote.
	defer func() { p.holdings = nil }()
	p.book, p.steps = p.shelf.Rules.Orders(ctx), p.shelf.Rules.KeepsSteps(ctx)
	p.finder = coderepo.NewFinder(p.paths.Home)
	ctx, cancel := context.WithCancel(ctx)
	var readers sync.WaitGroup
	defer readers.Wait()
	defer cancel()
	ordered := make(chan *source, runtime.GOMAXPROCS(0))
	readers.Go(func() {
		defer close(ordered)
		for _, s := range sources {
			s.turns = make(chan sighting, 64)
			select {
			case ordered <- s:
				readers.Go(func() { p.read(ctx, s) })
			case <-ctx.Done():
				return
			}
		}
	})
	return errors.Join(p.gather(ctx, ordered), ctx.Err())
}

// prepare starts, beside the reading, what writing a turn will need. A failure
// comes again where the thing is used. The caller waits for the result.
func (p *pass) prepare(ctx context.Context) *sync.WaitGroup {
	p.openHoldings(ctx)
	holdings := p.holdings
	var group sync.WaitGroup
	group.Go(func() {
		defer background.Recover(new(error))
		_, _ = holdings()
	})
	group.Go(func() {
		defer background.Recover(new(error))
		if redactor, err := p.shelf.Rules.Redactor(); err == nil {
			redactor.Text("Masking any text builds the index of the rules.")
		}
	})
	return &group
}

// batch is sightings to write, and the sources that end with them.
type batch struct {
	sightings []sighting
	size      int
	finished  []*source
}

// gather fills one batch while the last is being written.
func (p *pass) gather(ctx context.Context, sources <-chan *source) error {
	var next batch
	writing := make(chan error, 1)
	writing <- nil
	flush := func() error {
		if err := <-writing; err != nil {
			return err
		}
		full := next
		next = batch{}
		go func() { writing <- p.write(ctx, full) }()
		return nil
	}
	var sessions int
	var done int64
	for s := range sources {
		var news bool
		for seen := range s.turns {
			news = news || seen.draft.Entry != nil
			next.sightings = append(next.sightings, seen)
			next.size += seen.size
			if len(next.sightings) >= batchDrafts || next.size >= batchBytes {
				if err := flush(); err != nil {
					return err
				}
			}
		}
		next.finished = append(next.finished, s)
		done += s.stamp.Size
		if p.progress != nil {
			p.progress(done)
		}
		if news {
			sessions++
		}
		if p.limit > 0 && sessions == p.limit {
			break
		}
	}
	if err := flush(); err != nil {
		return err
	}
	return <-writing
}

// write records a batch, and only then moves the bookmarks.
func (p *pass) write(ctx context.Context, b batch) (err error) {
	defer background.Recover(&err)
	var fresh []sighting
	var skipped []orders.Order
	for _, seen := range b.sightings {
		if seen.draft.Entry != nil {
			fresh = append(fresh, seen)
			continue
		}
		p.tally.count(diary.Outcome{Status: seen.status})
		if seen.skip != nil {
			skipped = append(skipped, *seen.skip)
		}
	}
	slices.SortStableFunc(fresh, func(a, b sighting) int { return a.draft.Entry.Time.Compare(b.draft.Entry.Time) })
	outcomes, err := p.record(ctx, fresh)
	if err != nil {
		return err
	}
	for i, outcome := range outcomes {
		p.tally.count(outcome)
		switch s := fresh[i].source; {
		case outcome.Status == diary.Skipped && fresh[i].skip != nil:
			skipped = append(skipped, *fresh[i].skip)
		case outcome.Status == diary.Skipped:
			s.ruledOut = true
		case outcome.Written() && !s.written:
			s.written = true
			p.noteFound(s)
			p.tally.Sessions++
		}
	}

	if len(skipped) > 0 && !p.dryRun {
		if err := p.shelf.Rules.Give(ctx, skipped...); err != nil {
			return fmt.Errorf("note the skipped turns: %w", err)
		}
	}
	if !p.dryRun {
		for _, seen := range b.sightings {
			dropWords(p.paths, seen.claims...)
		}
	}
	for _, s := range b.finished {
		p.tally.BadLines += s.to.BadLines - s.from.BadLines
		if s.to.Cursor != nil && s.err == nil && !s.partial && !s.ruledOut && !p.dryRun {
			s.to.save(p.paths, s.key())
		}
	}
	return nil
}

func (p *pass) record(ctx context.Context, fresh []sighting) ([]diary.Outcome, error) {
	if len(fresh) == 0 {
		return nil, nil
	}
	drafts := make([]diary.Draft, len(fresh))
	for i, seen := range fresh {
		drafts[i] = seen.draft
		drafts[i].Quiet = p.quiet
		if p.see != nil {
			p.see(seen.draft.Entry)
		}
	}
	if !p.dryRun {
		return p.recorder.Record(ctx, drafts...)
	}
	entries, err := p.shelf.Rules.Preview(drafts...)
	outcomes := make([]diary.Outcome, len(entries))
	for i, e := range entries {
		outcomes[i] = diary.Outcome{Status: fresh[i].status, Entry: e}
		if e == nil {
			outcomes[i].Status = diary.Skipped
		} else if fresh[i].forSteps && !e.HasSteps() {
			outcomes[i] = diary.Outcome{Status: diary.Unchanged}
		}
	}
	return outcomes, err
}
