package capture

import (
	"context"
	"sync"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/store/diary"
)

// diaryError is a failure that is not the transcript's, and that every other would meet too.
type diaryError struct{ error }

func (e diaryError) Unwrap() error { return e.error }

// openHoldings opens no diary yet, since most hooks bring no turn.
func (p *pass) openHoldings(ctx context.Context) {
	p.holdings = sync.OnceValues(func() (*diary.Holdings, error) { return p.shelf.Reader.Holdings(ctx) })
}

// ask lets one reader at a time at the holdings.
func (p *pass) ask(question func(*diary.Holdings) error) error {
	holdings, err := p.holdings()
	if err != nil {
		return diaryError{err}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return question(holdings)
}

func (p *pass) status(ctx context.Context, began time.Time, id string, extent int64) (status diary.Status, err error) {
	err = p.ask(func(h *diary.Holdings) (err error) {
		status, err = h.Status(ctx, began, id, extent)
		return err
	})
	return status, err
}

func (p *pass) lacksUsage(ctx context.Context, turn *agent.Turn, extent int64) (lacks bool) {
	_ = p.ask(func(h *diary.Holdings) error { // its status has met any fault
		lacks = len(turn.Usage) > 0 && h.LacksUsage(ctx, turn.Start, turn.ID(), extent)
		return nil
	})
	return lacks
}

// anchor gives a floating turn the start that it first had, since an entry is found by that.
func (p *pass) anchor(turn *agent.Turn) error {
	if !turn.Floating {
		return nil
	}
	return p.ask(func(h *diary.Holdings) error {
		start, err := h.Anchor(turn.ID(), turn.Start)
		turn.BeganAt(start)
		return err
	})
}

// informed returns a reader that knows as much of the diaries as it needs. If they cannot be read, recording meets that fault.
func (p *pass) informed(ctx context.Context, reader agent.Reader) agent.Reader {
	if regrouper, ok := reader.(agent.Regrouper); ok {
		reader = regrouper.KeepingApart(func(id string, began time.Time) bool {
			status, err := p.status(ctx, began, id, 0)
			return err != nil || status != diary.Added
		})
	}
	if apportioner, ok := reader.(agent.Apportioner); ok {
		reader = apportioner.Heeding(func(id string, began time.Time) agent.Holding { return p.held(ctx, id, began) })
	}
	return reader
}

func (p *pass) held(ctx context.Context, id string, began time.Time) (holding agent.Holding) {
	_ = p.ask(func(h *diary.Holdings) error { // see [pass.informed]
		stored, extent, found := h.Peek(ctx, began, id)
		holding = agent.Holding{Found: found, Extent: extent, Sealed: found && stored == nil}
		if stored != nil {
			for _, tokens := range stored.Tokens {
				holding.Tokens.Add(tokens)
			}
		}
		return nil
	})
	return holding
}
