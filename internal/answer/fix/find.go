package fix

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/failure"
	"github.com/git-diary/git-diary/internal/text/lists"
)

const (
	// maxCandidates is how many of the newest entries that hold a message are looked at, and as many whose steps do.
	maxCandidates = 120
	// maxMisses is how many turns' steps are read in vain, before only those whose errors or prompts have the message are.
	maxMisses = 30
	// maxFollowed is how many turns that met the error are followed far, which costs most.
	maxFollowed = 4
	// maxCompared is how many are followed at all. After that only a fix within one turn is looked for, if none is known.
	maxCompared = 20
	// maxTrails is how many times in one turn the error is followed.
	maxTrails = 12
)

// finder looks for one message.
type finder struct {
	*Problem
	*shelf
	sought sought

	followed     int // how many turns have met it
	misses       int // how many were read and have not
	best, newest *trail
}

// Find returns the turn that met the error and what came of it, or nil. The hits are those of
// the ordinary search: unless the text itself is plainly an error, one of them must show that it is.
func (p *Problem) Find(ctx context.Context, x *index.Index, filter index.Filter, hits []index.Hit) (*Fix, error) {
	return p.find(newShelf(x, filter), hits, func(f *finder) error { return f.search(ctx, filter) })
}

// FindAmong is [Problem.Find] for a list that must stay as it is: the turn is one of the hits.
func (p *Problem) FindAmong(ctx context.Context, x *index.Index, filter index.Filter, hits []index.Hit) (*Fix, error) {
	return p.find(newShelf(x, filter), hits, func(f *finder) error {
		holders := lists.Map(hits, func(hit index.Hit) index.Holder {
			row := index.Row{ID: hit.Item.ID, Member: hit.Item.Member, Session: hit.Item.Session, Time: hit.Item.Time, Files: len(hit.Item.Files)}
			return index.Holder{Row: row, InSteps: true}
		})
		slices.SortStableFunc(holders, func(a, b index.Holder) int { return b.Time.Compare(a.Time) })
		return f.weigh(ctx, holders)
	})
}

func (p *Problem) find(s *shelf, hits []index.Hit, look func(*finder) error) (*Fix, error) {
	messages := p.messages
	if !p.sure {
		messages = p.shownBy(hits)
	}
	for _, message := range messages {
		f := &finder{Problem: p, shelf: s, sought: message}
		if err := look(f); err != nil {
			return nil, err
		}
		if f.best != nil {
			return f.answer(), nil
		}
	}
	return nil, nil
}

func (f *finder) answer() *Fix {
	fix := f.best.fix()
	if f.best.end == nil || f.newest == nil || f.newest.end != nil {
		return fix
	}
	isLater := f.newest.Project == f.best.Project && !f.newest.Time.Before(f.best.endTurn.Time)
	if isLater && newMessage(f.best.spot.line()).isIn(f.newest.spot.line()) { // a fragment also matches other errors
		fix.Again = f.newest.ID
	}
	return fix
}

// shownBy returns the readings of a doubtful text that a hit has in an error, or in an output's complaint.
func (p *Problem) shownBy(hits []index.Hit) []sought {
	const fewestWords = 3
	if p.asked && len(hits) == 0 { // the words of the question itself may be why
		return p.messages
	}
	var shown []string
	for _, hit := range hits {
		shown = append(shown, hit.Item.Errors...)
		if hit.Excerpt.Field == "output" && complains(hit.Excerpt.Text) {
			shown = append(shown, hit.Excerpt.Text)
		}
	}
	doubtful := slices.Clone(p.messages)
	plain := message{words: wordsOf(strings.ToLower(p.text))}
	isEnough := len(plain.words) >= fewestWords || len(plain.words) > 1 && complains(p.text)
	if !p.asked && isEnough && slices.ContainsFunc(shown, plain.mayBeIn) {
		doubtful = []sought{{message: newMessage(p.text)}}
	}
	return slices.DeleteFunc(doubtful, func(s sought) bool { return !slices.ContainsFunc(shown, s.isIn) })
}

func complains(text string) bool {
	return slices.ContainsFunc(failure.Sift(text), func(line failure.Line) bool { return line.Kind >= failure.Hint })
}

// search asks the index for the message: a common one with its test, where that finds it.
func (f *finder) search(ctx context.Context, filter index.Filter) error {
	query := f.sought.query()
	for _, value := range f.sought.also {
		query += " " + value.query()
	}
	if f.sought.isCommon() && f.sought.test != "" && !f.sought.onlyTest {
		err := f.searchFor(ctx, filter, query+" "+quoted(f.sought.test))
		if f.best != nil || err != nil {
			return err
		}
	}
	return f.searchFor(ctx, filter, query)
}

func (f *finder) searchFor(ctx context.Context, filter index.Filter, query string) error {
	filter.Steps, filter.Offset, filter.Limit = true, 0, maxCandidates
	holders, err := f.index.Holders(ctx, query, filter)
	if err != nil && !errors.Is(err, index.ErrLongQuery) {
		return err
	}
	return f.weigh(ctx, holders)
}

func isSame(a, b index.Item) bool { return a.ID == b.ID && a.Member == b.Member }

// weigh takes entries newest first, and reads those that may give a better answer.
func (f *finder) weigh(ctx context.Context, holders []index.Holder) error {
	for _, h := range holders {
		t, err := f.candidate(ctx, h)
		if err != nil {
			return err
		}
		if t == nil {
			continue
		}
		trails, err := f.trailsFrom(ctx, t)
		if err != nil {
			return err
		}
		if len(trails) == 0 {
			f.misses++
		} else {
			f.followed++
		}
		for _, next := range slices.Backward(trails) {
			if next.run != nil && (f.newest == nil || next.Time.After(f.newest.Time)) {
				f.newest = next
			}
			if f.isBetter(next) {
				f.best = next
			}
		}
	}
	return nil
}

// candidate returns nil for a turn that is not worth reading with its steps.
func (f *finder) candidate(ctx context.Context, h index.Holder) (*turn, error) {
	isSpent := f.followed >= maxCompared
	isSettled := f.best != nil && (f.isIdeal(f.best) || isSpent && f.best.worth() >= fullWorth-1) && !f.best.isOf(h.Session, h.Member)
	if isSettled || isSpent && h.Files == 0 {
		return nil, nil
	}
	if !h.InSteps || f.misses >= maxMisses {
		item, err := f.item(ctx, h.ID, h.Member, false)
		if err != nil || !slices.ContainsFunc(slices.Concat(item.Errors, item.Prompts), f.sought.mayBeIn) {
			return nil, err
		}
	}
	return f.turn(ctx, h.ID, h.Member)
}

func (f *finder) isBetter(t *trail) bool {
	if f.best == nil || f.best.continues(t) {
		return true
	}
	order := slices.Compare(f.merits(t), f.merits(f.best))
	return order > 0 || order == 0 && t.Time.After(f.best.Time) && !t.continues(f.best)
}

// trailsFrom follows each time that a turn met the error anew.
func (f *finder) trailsFrom(ctx context.Context, t *turn) (trails []*trail, err error) {
	meetings := f.meetingsIn(t)
	for len(meetings) > 0 && len(trails) < maxTrails {
		next, err := f.follow(ctx, meetings[0])
		if err != nil {
			return nil, err
		}
		trails = append(trails, next)
		meetings = slices.DeleteFunc(meetings[1:], func(m meeting) bool { return slices.Contains(next.retries, m.run.Step) })
	}
	return trails, nil
}

// merits says how good an answer a trail is, the weightiest first.
func (f *finder) merits(t *trail) []int {
	samePorts := isSubset(portsIn(f.sought.text), portsIn(t.spot.line()))
	samePlace := len(f.files) == 0 || len(t.spot.files) == 0 || overlap(f.files, t.spot.files)
	return []int{score(samePorts), t.worth(), score(samePlace)}
}

func (f *finder) isIdeal(t *trail) bool { return slices.Equal(f.merits(t), []int{1, fullWorth, 1}) }

func score(good bool) int {
	if good {
		return 1
	}
	return 0
}

// portsIn returns the ports of services, which say what could not be reached. Higher ones are picked by chance.
func portsIn(line string) (ports []string) {
	const firstEphemeral = 32768
	for _, word := range strings.Fields(line) {
		word = strings.TrimRight(word, ":,.)\"'")
		at := strings.LastIndexByte(word, ':')
		port, err := strconv.Atoi(word[at+1:])
		if at > 0 && err == nil && port < firstEphemeral && len(filesIn(word)) == 0 && !isClock(word) {
			ports = append(ports, word[at+1:])
		}
	}
	return ports
}

func isClock(word string) bool { return strings.Count(word, ":") > 1 && !containsAny(word, "::", "//") }
