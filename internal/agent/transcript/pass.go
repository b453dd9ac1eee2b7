package transcript

import (
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

// openTurns is how many of the latest turns can still take a line that comes late.
const openTurns = 4

// Pass is one run of a parser through a transcript, from some place to its end.
type Pass[S any] struct {
	Path     string
	Subagent bool
	State    S
	Line     *jsonl.Line

	format  Format[S]
	old     cursor[S]
	from    place[S]
	here    place[S] // before the current line
	clock   int64
	open    []openTurn[S]
	deliver func(d *Draft, next time.Time) error
	news    time.Time // when the earliest new work of a subagent began

	seen, seenBefore IDSet
	tail             []byte
	badLines         int
	rewind           *place[S]
	err              error
}

type openTurn[S any] struct {
	opening[S]
	draft *Draft // nil if the turn began before this pass
}

func (f Format[S]) newPass(path string, old cursor[S], from place[S], deliver func(*Draft, time.Time) error) *Pass[S] {
	p := &Pass[S]{
		Path: path, State: from.State,
		format: f, old: old, from: from, here: from, clock: from.Clock, deliver: deliver, seen: IDSet{},
	}
	for _, key := range from.Open {
		turn := openTurn[S]{opening: opening[S]{Key: key}}
		if i := slices.IndexFunc(old.Openings, func(o opening[S]) bool { return o.Key == key }); i >= 0 {
			turn.opening = old.Openings[i]
		}
		p.open = append(p.open, turn)
	}
	return p
}

func (p *Pass[S]) run() error {
	parse := p.format.Parser(p)
	opened := p.from.Open
	err := jsonl.Scan(p.Path, p.from.At, func(line *jsonl.Line) bool {
		p.Line = line
		if line.Bad && p.isNew() {
			p.badLines++
		}
		if line.Exists() {
			parse(line.Value)
		}
		if last := p.last(); last != nil && (len(opened) == 0 || opened[len(opened)-1] != last.Key) {
			opened = nil
			for _, turn := range p.open {
				opened = append(opened, turn.Key)
			}
		}
		p.here = place[S]{At: line.End, Clock: p.clock, Open: opened, State: p.State}
		p.tail = append(p.tail[:0], line.Bytes[max(0, len(line.Bytes)-sampleSize):]...)
		return p.rewind == nil && p.err == nil
	})
	if err != nil {
		return err
	}
	if p.rewind == nil && p.newsIsForOldTurn() {
		p.rewind = &p.last().Place
	}
	for i := range p.open {
		p.close(i)
	}
	return p.err
}

// newsIsForOldTurn reports whether a subagent has worked on, while no turn has begun since the cursor.
func (p *Pass[S]) newsIsForOldTurn() bool {
	last := p.last()
	return !p.news.IsZero() && p.from.At == p.old.End.At && last != nil && last.draft == nil
}

func (p *Pass[S]) close(i int) {
	turn := &p.open[i]
	if turn.draft == nil || p.rewind != nil || p.err != nil {
		return
	}
	var next time.Time
	turn.draft.after, turn.draft.upTo = turn.Place.Clock, p.clock
	if i+1 < len(p.open) {
		next, turn.draft.upTo = p.open[i+1].draft.Start, p.open[i+1].Place.Clock
	}
	turn.draft.forgetFiles()
	p.err = p.deliver(turn.draft, next)
	turn.Start, turn.Done = turn.draft.Start.UnixMilli(), turn.draft.Done
}

func (p *Pass[S]) cursor() cursor[S] {
	c := cursor[S]{End: p.here, Tail: p.old.Tail, TailSize: p.old.TailSize}
	if p.tail != nil {
		c.Tail, c.TailSize = Hash(p.tail), len(p.tail)
	}
	for _, turn := range p.open {
		c.Openings = append(c.Openings, turn.opening)
	}
	return c
}

func (p *Pass[S]) isNew() bool { return p.Line.End > p.old.End.At }

func (p *Pass[S]) last() *openTurn[S] {
	if len(p.open) == 0 {
		return nil
	}
	return &p.open[len(p.open)-1]
}

// load returns a turn's draft. For a turn from before this pass it returns one
// that is thrown away: an old line is already counted, and a new one starts the read again.
func (p *Pass[S]) load(turn *openTurn[S]) *Draft {
	if turn != nil && turn.draft != nil {
		turn.draft.reach = p.Line.End
		return turn.draft
	}
	if turn != nil && p.isNew() && p.rewind == nil {
		from := turn.Place
		if from.At >= p.from.At { // each new start is earlier, so reading ends
			from = place[S]{}
		}
		p.rewind = &from
	}
	return &Draft{}
}

// Begun reports whether any turn has begun.
func (p *Pass[S]) Begun() bool { return len(p.open) > 0 }

// In reports whether the current turn has the given key.
func (p *Pass[S]) In(key string) bool { return p.Begun() && p.last().Key == Hash(key) }

// KeyHash returns the [Hash] of the current turn's key. A turn must have begun.
func (p *Pass[S]) KeyHash() uint64 { return p.last().Key }

// Done reports whether the current turn looks finished, without loading it.
func (p *Pass[S]) Done() bool {
	last := p.last()
	if last != nil && last.draft != nil {
		return last.draft.Done
	}
	return last == nil || last.Done
}

// Begin ends the current turn and starts one at the current line.
func (p *Pass[S]) Begin(key string, at time.Time) *Draft {
	if at.IsZero() && p.clock != 0 {
		at = time.UnixMilli(p.clock).UTC()
	}
	if last := p.last(); last != nil && last.draft != nil {
		last.draft.Done = true
		last.draft.forgetFiles()
	} else if !p.Done() || !p.news.IsZero() && p.news.Before(at) {
		p.load(last)
	}
	d := &Draft{reach: p.Line.End}
	d.Agent, d.Key, d.Offset = p.format.Agent, key, p.Line.End
	d.Touch(at)
	p.open = append(p.open, openTurn[S]{opening[S]{Place: p.here, Key: Hash(key)}, d})
	if len(p.open) > openTurns {
		p.close(0)
		p.open = slices.Delete(p.open, 0, 1)
	}
	return d
}

// Turn returns the current turn, for adding to it.
func (p *Pass[S]) Turn() *Draft { return p.load(p.last()) }

// TurnOf returns the open turn with a key, or else the current turn.
func (p *Pass[S]) TurnOf(key string) *Draft { return p.TurnOfHash(Hash(key)) }

// TurnOfHash is [Pass.TurnOf] for the [Hash] of a key.
func (p *Pass[S]) TurnOfHash(hash uint64) *Draft {
	for i := len(p.open) - 1; i >= 0; i-- {
		if p.open[i].Key == hash {
			return p.load(&p.open[i])
		}
	}
	return p.Turn()
}

// Repeats reports whether an identifier has come before in the transcript. The
// part before this pass is searched only if the time is one that has passed.
func (p *Pass[S]) Repeats(id string, at time.Time) bool {
	p.clock = max(p.clock, at.UnixMilli())
	if id == "" || p.rewind != nil {
		return false
	}
	if p.seen.Has(id) {
		return true
	}
	p.seen[Hash(id)] = true
	if at.UnixMilli() <= p.from.Clock {
		p.ExpectRepeats()
	}
	return p.seenBefore.Has(id)
}

// ExpectRepeats makes [Pass.Repeats] search the whole transcript from now on.
func (p *Pass[S]) ExpectRepeats() {
	if p.seenBefore == nil && p.from.At > 0 {
		p.seenBefore = p.format.IDsBefore(p.Path, p.from.At)
	}
}
