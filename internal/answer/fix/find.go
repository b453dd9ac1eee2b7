package fix

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/failure"
)

const (
	// maxCandidates is how many entries one search for a message gives.
	maxCandidates = 30
	// maxFollowed is how many times that the error was met are followed to their end.
	maxFollowed = 12
)

// meeting is a step at which the error showed.
type meeting struct {
	*turn
	at   int // among its steps
	spot *spot
	run  *command // nil if the user pasted the error
}

// finder answers one query.
type finder struct {
	*Problem
	*shelf
	sought sought
}

// Find returns the turn that met the error and what came of it, or nil. The hits are those of
// the ordinary search: unless the text itself is plainly an error, one of them must show that it is.
func (p *Problem) Find(ctx context.Context, x *index.Index, f index.Filter, hits []index.Hit) (*Fix, error) {
	return p.find(ctx, x, f, hits, func(s sought) ([]index.Hit, error) { return candidates(ctx, x, f, s) })
}

// FindAmong is [Problem.Find] for a list that must stay as it is: the turn is one of the hits.
func (p *Problem) FindAmong(ctx context.Context, x *index.Index, f index.Filter, hits []index.Hit) (*Fix, error) {
	return p.find(ctx, x, f, hits, func(sought) ([]index.Hit, error) { return slices.Clone(hits), nil })
}

func (p *Problem) find(ctx context.Context, x *index.Index, f index.Filter, hits []index.Hit, search func(sought) ([]index.Hit, error)) (*Fix, error) {
	messages := p.messages
	if !p.sure {
		messages = p.shownBy(hits)
	}
	s := newShelf(x, f)
	for _, message := range messages {
		found, err := search(message)
		if err != nil {
			return nil, err
		}
		slices.SortStableFunc(found, newestFirst)
		fix, err := (&finder{p, s, message}).best(ctx, found)
		if fix != nil || err != nil {
			return fix, err
		}
	}
	return nil, nil
}

func newestFirst(a, b index.Hit) int { return b.Item.Time.Compare(a.Item.Time) }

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

// candidates returns entries that hold a message: a common one with its test or its values, where that finds any.
func candidates(ctx context.Context, x *index.Index, f index.Filter, s sought) ([]index.Hit, error) {
	query := s.query()
	for _, value := range s.also {
		query += " " + value.query()
	}
	if s.isCommon() && s.test != "" {
		hits, err := newestHits(ctx, x, f, query+" "+quoted(s.test))
		if len(hits) > 0 || err != nil {
			return hits, err
		}
	}
	return newestHits(ctx, x, f, query)
}

// newestHits narrows a search towards the newest while it has too many hits, since it gives only its best.
func newestHits(ctx context.Context, x *index.Index, f index.Filter, query string) (all []index.Hit, err error) {
	const rounds = 5
	f.Steps, f.Offset, f.Limit = true, 0, maxCandidates
	for range rounds {
		hits, err := x.Search(ctx, query, f)
		if err != nil && !errors.Is(err, index.ErrLongQuery) {
			return nil, err
		}
		for _, hit := range hits {
			if !slices.ContainsFunc(all, func(known index.Hit) bool { return isSame(known.Item, hit.Item) }) {
				all = append(all, hit)
			}
		}
		if len(hits) < maxCandidates {
			break
		}
		slices.SortFunc(hits, newestFirst)
		f.From = hits[maxCandidates/4].Item.Time
	}
	return all, nil
}

func isSame(a, b index.Item) bool { return a.ID == b.ID && a.Member == b.Member }

// best goes through the candidates, the newest first, until one leaves nothing to wish for.
func (f *finder) best(ctx context.Context, found []index.Hit) (*Fix, error) {
	var best, newest *trail
	followed := 0
	for _, hit := range found {
		if followed >= maxFollowed {
			break
		}
		if best != nil && f.isIdeal(best) && !best.mayBeginIn(hit.Item) {
			continue
		}
		t, err := f.turn(ctx, hit.Item.ID, hit.Item.Member)
		if err != nil {
			return nil, err
		}
		trails, err := f.trailsFrom(ctx, t)
		if err != nil {
			return nil, err
		}
		followed += min(len(trails), 1)
		for _, next := range slices.Backward(trails) {
			if newest == nil && next.run != nil {
				newest = next
			}
			if best == nil || best.continues(next) || slices.Compare(f.merits(next), f.merits(best)) > 0 {
				best = next
			}
		}
	}
	if best == nil {
		return nil, nil
	}
	fix := best.fix()
	if best.end != nil && newest != nil && newest.end == nil && !newest.Time.Before(best.endTurn.Time) {
		fix.Again = newest.ID
	}
	return fix, nil
}

// trailsFrom follows each time that a turn met the error anew.
func (f *finder) trailsFrom(ctx context.Context, t *turn) (trails []*trail, err error) {
	meetings := f.meetingsIn(t)
	for len(meetings) > 0 && len(trails) < maxFollowed {
		next, err := f.follow(ctx, meetings[0])
		if err != nil {
			return nil, err
		}
		trails = append(trails, next)
		meetings = slices.DeleteFunc(meetings[1:], func(m meeting) bool { return slices.Contains(next.retries, m.run.Step) })
	}
	return trails, nil
}

// meetingsIn returns the commands that failed with the error or, if none did, the prompt that holds it.
func (f *finder) meetingsIn(t *turn) (meetings []meeting) {
	for i, step := range t.steps {
		if step.Type != entry.StepCommand || !f.sought.mayBeIn(step.Output) {
			continue
		}
		run := newCommand(step, t)
		if at := f.errorOf(run); at != nil {
			meetings = append(meetings, meeting{turn: t, at: i, spot: at, run: run})
		}
	}
	for i, step := range t.steps {
		if len(meetings) > 0 || step.Type != entry.StepPrompt || !f.sought.mayBeIn(step.Text) {
			continue
		}
		text, asked := withoutQuestion(unframed(step.Text))
		at := f.spotIn(text, f.sought, failure.Hint)
		isPasted := func(i int) bool { return at.lines[i].Kind >= failure.Test || strings.Contains(at.lines[i].Text, ": ") }
		if at != nil && slices.ContainsFunc(at.matched, isPasted) && (!asked || len(t.Files) > 0) {
			meetings = append(meetings, meeting{turn: t, at: i, spot: at})
		}
	}
	return meetings
}

// errorOf returns where a command failed with the error, or nil.
func (f *finder) errorOf(run *command) *spot {
	if !f.sought.mayBeIn(run.Output) || !run.mayHaveFailed() {
		return nil
	}
	if run.blind { // it has only the lines that say what went wrong
		return f.spotIn(run.Output, f.sought, failure.Plain)
	}
	at := f.spotIn(run.Output, f.sought, failure.Hint)
	if at == nil && run.failedOpenly() && !failure.Read(run.Output).Shown() { // a program with words of its own
		return f.spotIn(run.Output, f.sought, failure.Plain)
	}
	return at
}

// merits says how good an answer a trail is, the weightiest first.
func (f *finder) merits(t *trail) []int {
	samePorts := isSubset(portsIn(f.sought.text), portsIn(t.spot.lines[t.spot.matched[0]].Text))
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
