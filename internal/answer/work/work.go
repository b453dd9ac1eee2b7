// Package work folds entries into pieces of work: a pull request, a ticket, a branch or a session.
// It says what each achieved and what became of it, and shares a member's time among them.
package work

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/landed"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/clip"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/ticket"
)

// Sources is what pieces of work are made from.
type Sources struct {
	Index   *index.Index
	Landed  *landed.Finder
	Tickets *ticket.Pattern
	Idle    time.Duration // the longest pause that counts as work
}

// Close ends the processes that were started for the code repositories.
func (s Sources) Close() { s.Landed.Close() }

// Period is the work that a filter chooses.
type Period struct {
	// Entries are those that began in it, oldest first.
	Entries []*Entry
	// Earlier are those that began before it, and may have run into it.
	Earlier []*Entry
	Commits []*Commit // each once, oldest first
	Shares  []Share   // by date
	Pieces  []*Piece  // that have any of these, by their first entry

	all            []*Entry
	pullsByProject bool // several projects have pull requests
}

// Entry is a row in its piece of work.
type Entry struct {
	index.Row
	Piece *Piece
	Date  string // on which it began, like 2026-07-01; only in [Period.Entries]
	// Repeats says that it records a commit whose lines some turns have counted.
	Repeats bool

	chosen bool      // by the filter, in whatever period
	home   string    // the branch that it belongs to, which may be one that its session went on to
	ticket string    // of its part of the work
	byHand []*Commit // those that hold it
}

// Commit is a commit of a piece of work.
type Commit struct {
	entry.Commit
	Time   time.Time // when it was authored, or when the turn began that made it
	Entry  *Entry    // that made it, or has the most in it
	ByHand bool

	behind  []*Entry
	repeats bool // see [landed.Commit]
}

// Piece is one member's work on one thing.
type Piece struct {
	Project, Member string
	Branch          string // "" on the trunk
	OnTrunk         bool
	Ticket          string
	Pull            int
	State           State

	// These are its part of the period.
	Entries []*Entry
	Commits []*Commit
	Shares  []Share

	all     []*Entry // from outside the period too, as far as they bear on it
	commits []*Commit
	title   string // of its pull request
	apart   bool   // it is one note, or the like
	isPart  bool   // its pull request is for other tickets too
}

// State is what became of a piece of work, or "" if nothing shows that.
type State = landed.State

// LookedInto is the state of work that changed nothing.
const LookedInto State = "looked_into"

// Gather returns the work that a filter chooses. Its order and paging are ignored.
func (s Sources) Gather(ctx context.Context, f index.Filter) (*Period, error) {
	g, err := s.begin(ctx, f)
	if err != nil {
		return nil, err
	}
	var shares []Share
	var badShares error
	var dividing sync.WaitGroup
	dividing.Go(func() { shares, badShares = g.shares(ctx) })
	err = g.readAround(ctx)
	dividing.Wait()
	if err = cmp.Or(err, badShares); err != nil {
		return nil, err
	}
	return g.period(ctx, chosenAmong(shares))
}

// Labelled is [Sources.Gather] for the entries' tickets and pull requests alone: it has no hours.
func (s Sources) Labelled(ctx context.Context, f index.Filter) (*Period, error) {
	g, err := s.begin(ctx, f)
	if err != nil {
		return nil, err
	}
	g.onlyLabels = true
	if err := g.readAround(ctx); err != nil {
		return nil, err
	}
	return g.period(ctx, nil)
}

func (g *gathering) period(ctx context.Context, shares []Share) (*Period, error) {
	p := &Period{Shares: shares, Entries: make([]*Entry, 0, len(g.entries)), all: g.entries}
	pieces := g.fold()
	var day calendar
	for _, e := range g.entries {
		if e.chosen && g.filter.InPeriod(e.Time) {
			e.Date, p.Entries = day.at(e.Time.Unix()), append(p.Entries, e)
		} else if e.chosen && e.Time.Before(g.filter.From) {
			p.Earlier = append(p.Earlier, e)
		}
	}
	p.Commits = g.commitsIn(pieces)
	present := make(map[*Piece]bool, len(pieces))
	p.eachEntry(g.onlyLabels, func(e *Entry) { present[e.Piece] = true })
	pieces = lists.Keep(pieces, func(piece *Piece) bool { return present[piece] })
	if err := g.findFates(ctx, pieces); err != nil {
		return nil, err
	}
	p.Pieces = joinPulls(pieces)
	p.handOut()
	withPulls, _ := lists.Group(lists.Keep(p.Pieces, func(piece *Piece) bool { return piece.Pull != 0 }), func(piece *Piece) string { return piece.Project })
	p.pullsByProject = len(withPulls) > 1
	return p, nil
}

// eachEntry visits those that have any part in the period, some of them more than once.
func (p *Period) eachEntry(withEarlier bool, visit func(*Entry)) {
	for _, e := range p.Entries {
		visit(e)
	}
	for _, c := range p.Commits {
		visit(c.Entry)
	}
	for _, share := range p.Shares {
		visit(share.Entry)
	}
	for _, e := range p.Earlier {
		if withEarlier {
			visit(e)
		}
	}
}

// handOut gives each piece its part of the period.
func (p *Period) handOut() {
	for _, piece := range p.Pieces {
		piece.Entries = slices.DeleteFunc(slices.Clone(piece.all), func(e *Entry) bool { return e.Date == "" })
		piece.Shares = make([]Share, 0, len(piece.Entries))
	}
	for _, c := range p.Commits {
		c.Entry.Piece.Commits = append(c.Entry.Piece.Commits, c)
	}
	for _, share := range p.Shares {
		share.Piece.Shares = append(share.Piece.Shares, share)
	}
}

// Restate forgets the names of branches, sessions and agents, and all words but the subjects of commits.
// Each entry gets the account that is given instead.
func (p *Period) Restate(account func(*Entry) describe.Account) {
	for _, e := range p.all {
		opens := e.Account.Opens
		e.Account = account(e)
		e.Account.Opens, e.Title, e.Branch, e.Session, e.Agent = opens, "", "", "", ""
		e.Piece.Branch, e.Piece.title = "", ""
	}
}

// usualHash is as much of a commit's hash as every source knows.
const usualHash = 7

// Short is the start of the commit's hash.
func (c *Commit) Short() string { return clip.Bytes(c.Hash, usualHash) }

// commitsIn returns the commits that were made in the period, each once.
func (g *gathering) commitsIn(pieces []*Piece) (commits []*Commit) {
	for _, piece := range pieces {
		commits = append(commits, lists.Keep(piece.commits, func(c *Commit) bool { return c.Entry.chosen && g.filter.InPeriod(c.Time) })...)
	}
	slices.SortStableFunc(commits, byTime)
	counted := make(map[[2]string]bool, len(commits))
	return slices.DeleteFunc(commits, func(c *Commit) bool {
		key := [2]string{cmp.Or(c.Origin, c.Entry.Origin), cmp.Or(c.Short(), c.Subject)}
		isRepeat := counted[key]
		counted[key] = true
		return isRepeat
	})
}

func changes(e *Entry) bool { return e.Files+e.Added+e.Removed > 0 }
