package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
)

// ErrClosed is a submission to a closed [Writer].
var ErrClosed = errors.New("the memory writer is closed")

// WriterOptions set up a [Writer]. All may be left empty.
type WriterOptions struct {
	Workers  int // updates that run at once; if zero, twice the CPUs and at least 8
	Capacity int // exchanges that it holds; 1000 if zero

	// Dir is a folder in which each exchange is kept, masked, until it has been
	// learnt. The next writer takes up what a failure or a crash left there.
	Dir string
}

// Stats count a writer's exchanges.
type Stats struct {
	Submitted int  `json:"submitted"`
	Completed int  `json:"completed"`
	Queued    int  `json:"queued"`
	Active    int  `json:"active"`
	Failed    int  `json:"failed"` // held until Retry
	Capacity  int  `json:"capacity"`
	Workers   int  `json:"workers"`
	Closed    bool `json:"closed"`
}

// UnfinishedError hands back the exchanges that a [Writer] has not learnt.
type UnfinishedError struct {
	Exchanges []Exchange // masked, in the order of their submission
	Cause     error      // of the first
}

func (e *UnfinishedError) Error() string {
	return fmt.Sprintf("the memory was not updated with %d of its exchanges: %v", len(e.Exchanges), e.Cause)
}

func (e *UnfinishedError) Unwrap() error { return e.Cause }

// Writer runs updates in the background: in order for each user, and side by
// side for different users. An exchange that fails is set aside, not dropped,
// and holds up no other. It is safe for concurrent use.
type Writer struct {
	service *Service
	spool   *spool
	ctx     context.Context
	cancel  context.CancelCauseFunc

	mu      sync.Mutex
	stats   Stats
	last    uint64 // the number of the latest job
	queue   []job
	busy    map[string]bool // users whose update is running
	failed  []job
	changed chan struct{} // closed and replaced whenever a job ends
}

type job struct {
	Exchange
	number uint64
	err    error
}

// NewWriter starts a writer, which must be closed.
func NewWriter(s *Service, o WriterOptions) (*Writer, error) {
	if s.options.Model == nil || o.Workers < 0 || o.Capacity < 0 {
		return nil, errors.New("a memory writer needs a service with a model, and limits that are not negative")
	}
	w := &Writer{service: s, busy: map[string]bool{}, changed: make(chan struct{})}
	w.stats.Workers, w.stats.Capacity = cmp.Or(o.Workers, max(8, 2*runtime.NumCPU())), cmp.Or(o.Capacity, 1000)
	if o.Dir != "" {
		var err error
		if w.spool, w.queue, err = openSpool(o.Dir); err != nil {
			return nil, fmt.Errorf("open the memory queue: %w", err)
		}
	}
	for _, j := range w.queue {
		w.last = j.number
		w.stats.Submitted++
	}
	w.ctx, w.cancel = context.WithCancelCause(context.Background())
	w.mu.Lock()
	defer w.mu.Unlock()
	w.dispatch()
	return w, nil
}

// Submit queues an exchange. It waits only if the writer is full.
func (w *Writer) Submit(ctx context.Context, e Exchange) error {
	e, err := w.service.prepare(e)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	room := func() bool { return len(w.queue)+len(w.busy)+len(w.failed) < w.stats.Capacity }
	if err := w.await(ctx, func() bool { return w.stats.Closed || room() || w.idle() }); err != nil {
		return err
	}
	switch {
	case w.stats.Closed:
		return ErrClosed
	case !room():
		return fmt.Errorf("the memory writer is full of exchanges that failed, so mend the cause and retry: %w", w.failed[0].err)
	}
	w.last++
	j := job{Exchange: e, number: w.last}
	if err := w.spool.keep(j); err != nil {
		return fmt.Errorf("queue the exchange: %w", err)
	}
	w.stats.Submitted++
	w.queue = append(w.queue, j)
	w.dispatch()
	return nil
}

// Drain waits until nothing is queued or running. If any exchange has failed
// and not been retried, it returns an [*UnfinishedError].
func (w *Writer) Drain(ctx context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.await(ctx, w.idle); err != nil {
		return err
	}
	return w.unfinished()
}

// Retry queues the exchanges that failed, ahead of later ones.
func (w *Writer) Retry() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.stats.Closed {
		w.queue, w.failed = inOrder(append(w.queue, w.failed...)), nil
		w.dispatch()
	}
}

// Close refuses further exchanges and finishes those it has, or stops them
// when ctx ends. Whatever is not learnt is in an [*UnfinishedError].
func (w *Writer) Close(ctx context.Context) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stats.Closed = true
	w.wake()
	err := w.await(ctx, w.idle)
	w.cancel(err)
	for _, j := range w.queue {
		j.err = err
		w.failed = append(w.failed, j)
	}
	w.queue = nil
	_ = w.await(context.Background(), w.idle) // cannot fail
	return errors.Join(w.unfinished(), w.spool.close())
}

// Stats returns the counts as of now.
func (w *Writer) Stats() Stats {
	w.mu.Lock()
	defer w.mu.Unlock()
	stats := w.stats
	stats.Queued, stats.Active, stats.Failed = len(w.queue), len(w.busy), len(w.failed)
	return stats
}

func (w *Writer) run(j job) {
	j.err = w.service.learn(w.ctx, []Exchange{j.Exchange})
	if j.err == nil {
		w.spool.drop(j)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if j.err != nil {
		w.failed = append(w.failed, j)
	} else {
		w.stats.Completed++
	}
	delete(w.busy, j.User)
	w.dispatch()
	w.wake()
}

// The methods below need w.mu held.

// dispatch starts the oldest job of each user who has none running.
func (w *Writer) dispatch() {
	w.queue = slices.DeleteFunc(w.queue, func(j job) bool {
		if w.busy[j.User] || len(w.busy) == w.stats.Workers {
			return false
		}
		w.busy[j.User] = true
		go w.run(j)
		return true
	})
}

func (w *Writer) idle() bool { return len(w.queue) == 0 && len(w.busy) == 0 }

func (w *Writer) wake() {
	close(w.changed)
	w.changed = make(chan struct{})
}

// await lets go of the mutex until ready is true.
func (w *Writer) await(ctx context.Context, ready func() bool) error {
	for !ready() {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		changed := w.changed
		w.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		w.mu.Lock()
	}
	return nil
}

func (w *Writer) unfinished() error {
	if len(w.failed) == 0 {
		return nil
	}
	failure := &UnfinishedError{Cause: inOrder(w.failed)[0].err}
	for _, j := range w.failed {
		failure.Exchanges = append(failure.Exchanges, j.Exchange)
	}
	return failure
}

func inOrder(jobs []job) []job {
	slices.SortFunc(jobs, func(a, b job) int { return cmp.Compare(a.number, b.number) })
	return jobs
}
