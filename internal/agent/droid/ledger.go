package droid

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// Droid counts tokens only by session. What its total has gained goes to the turns that have
// gained responses: exactly, if that is one turn, and else in proportion. A turn keeps what it
// has been given, by the cursor or else by the diary, so a session's entries add up to the total.

// exactExtent lets a turn that one machine has measured amend the estimate of another, and never the reverse.
const exactExtent = 1 << 36

// counts are input, cache reads, cache writes and output.
type counts [4]int64

func countsOf(t entry.Tokens) counts {
	return counts{t.Input, t.CacheRead, t.CacheWrite, t.Output}.minus(counts{})
}

func (c counts) tokens(model string) entry.Tokens {
	return entry.Tokens{Model: model, Input: c[0], CacheRead: c[1], CacheWrite: c[2], Output: c[3]}
}

func (c counts) total() int64 { return c[0] + c[1] + c[2] + c[3] }

func (c counts) plus(other counts) counts {
	for i := range c {
		c[i] += other[i]
	}
	return c
}

// minus stops at zero.
func (c counts) minus(other counts) counts {
	for i := range c {
		c[i] = max(0, c[i]-other[i])
	}
	return c
}

func (c counts) part(numerator, denominator int) counts {
	for i := range c {
		c[i] = int64(float64(c[i]) * (float64(numerator) / float64(denominator)))
	}
	return c
}

// effort is what a transcript says of a turn's own requests.
type effort struct {
	responses int
	model     string // of the last
}

// claim is a turn that is yet to get its share.
type claim struct {
	*agent.Turn
	effort
	sealed bool // the diary has a share of it that cannot be read
	mute   bool // so an estimate must not replace that
}

type share struct {
	Counts    counts `json:"counts"`
	Responses int    `json:"responses"` // that it is for
	Exact     bool   `json:"exact,omitempty"`
}

// ledger is the cursor. It outlasts the one within, which ends whenever Droid rewrites a session's title.
type ledger struct {
	Cursor    agent.Cursor     `json:"read,omitempty"`
	Inherited *counts          `json:"inherited,omitempty"`
	Shares    map[uint64]share `json:"shares,omitempty"` // by the hash of a turn's key
}

func loadLedger(cursor agent.Cursor) *ledger {
	var l ledger
	if json.Unmarshal(cursor, &l) != nil {
		l = ledger{}
	}
	if l.Shares == nil {
		l.Shares = map[uint64]share{}
	}
	return &l
}

func (l *ledger) save(within agent.Cursor) (agent.Cursor, error) {
	l.Cursor = within
	return json.Marshal(l)
}

// open notes what the session began with, once it has a total.
func (l *ledger) open(inherited func() counts, total counts) {
	if l.Inherited == nil && total.total() > 0 {
		l.Inherited = new(inherited())
	}
}

// heed takes over the shares that were recorded without this cursor's knowledge.
func (l *ledger) heed(turns []*claim, held agent.Held) {
	if held == nil {
		return
	}
	for _, turn := range turns {
		key, holding := transcript.Hash(turn.Key), held(turn.ID(), turn.Start)
		own := countsOf(holding.Tokens)
		for _, subagent := range turn.Tokens {
			own = own.minus(countsOf(subagent))
		}
		known := l.Shares[key].Counts.total()
		turn.sealed = holding.Sealed && known == 0
		if own.total() > known {
			l.Shares[key] = share{Counts: own, Responses: turn.responses, Exact: holding.Extent >= exactExtent}
		}
	}
}

func (l *ledger) rest(total counts) counts {
	if l.Inherited != nil {
		total = total.minus(*l.Inherited)
	}
	for _, given := range l.Shares {
		total = total.minus(given.Counts)
	}
	return total
}

func (l *ledger) unpaid(turn *claim) int {
	return turn.responses - l.Shares[transcript.Hash(turn.Key)].Responses
}

// shareOut reports whether nothing is left.
func (l *ledger) shareOut(total counts, turns []*claim) bool {
	rest := l.rest(total)
	if rest.total() == 0 {
		return true
	}
	claimants := slices.DeleteFunc(slices.Clone(turns), func(turn *claim) bool { return l.unpaid(turn) <= 0 })
	responses := 0
	for _, turn := range claimants {
		responses += l.unpaid(turn)
	}
	isExact := len(claimants) == 1
	for _, turn := range claimants {
		part := rest.part(l.unpaid(turn), responses)
		rest, responses = rest.minus(part), responses-l.unpaid(turn)
		l.give(turn, part, isExact)
		turn.mute = turn.sealed && !isExact
	}
	return len(claimants) > 0
}

func (l *ledger) give(turn *claim, part counts, isExact bool) {
	key := transcript.Hash(turn.Key)
	had := l.Shares[key]
	l.Shares[key] = share{Counts: had.Counts.plus(part), Responses: turn.responses, Exact: had.Exact || isExact && had.Counts.total() == 0}
}

// giveToLast gives the rest to the last of all turns that has a response, and returns the turns to emit.
func (l *ledger) giveToLast(total counts, turns, all []*claim) []*claim {
	for _, last := range slices.Backward(all) {
		if last.responses == 0 {
			continue
		}
		l.give(last, l.rest(total), true)
		if slices.ContainsFunc(turns, func(turn *claim) bool { return turn.Key == last.Key }) {
			return turns
		}
		return append([]*claim{last}, turns...)
	}
	return turns
}

// settled returns a turn with its share.
func (l *ledger) settled(turn *claim) *agent.Turn {
	for i := range turn.Usage {
		turn.Usage[i].ContextOver = 0 // each is a sum of requests
	}
	given := l.Shares[transcript.Hash(turn.Key)]
	if given.Counts.total() == 0 || turn.mute {
		return turn.Turn
	}
	tokens := given.Counts.tokens(turn.model)
	turn.Usage = append([]entry.Usage{{Time: turn.Start.UTC().Truncate(15 * time.Minute), Tokens: tokens}}, turn.Usage...)
	if i := slices.IndexFunc(turn.Tokens, func(t entry.Tokens) bool { return t.Model == turn.model }); i >= 0 {
		turn.Tokens[i].Add(tokens)
	} else {
		turn.Tokens = append([]entry.Tokens{tokens}, turn.Tokens...)
	}
	if given.Exact {
		turn.Surplus += exactExtent
	}
	return turn.Turn
}
