package work

import (
	"context"
	"maps"
	"slices"

	"github.com/git-diary/git-diary/internal/answer/landed"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// readContext adds what the period's branches and sessions did outside it: that may name their ticket or pull request.
func (g *gathering) readContext(ctx context.Context) error {
	f := g.filter
	if !f.HasPeriod() {
		return nil
	}
	sessions, branches, hasClone := map[string]bool{}, map[string]bool{}, false
	before := new(Entry)
	for _, e := range g.entries {
		if e.Session == before.Session && e.Branch == before.Branch && e.Project == before.Project {
			continue
		}
		if !g.isShared(e) {
			branches[e.Branch] = true
		} else if e.Session != "" {
			sessions[e.Session] = true
		}
		before, hasClone = e, hasClone || g.Landed.Trunks(e.Project) != nil
	}
	wide := g.widened(g.reader(true), longestPause, longestPause)
	rows, err := g.Index.SessionsAround(ctx, wide, f.From, f.To, slices.Collect(maps.Keys(sessions)))
	if err != nil {
		return err
	}
	for _, row := range rows {
		if e := g.entryOf(row); !g.isShared(e) {
			branches[e.Branch] = true
		}
	}
	if rows, err = g.Index.MilestonesAround(ctx, wide, f.From, f.To, slices.Collect(maps.Keys(branches))); err != nil {
		return err
	}
	for _, row := range rows {
		g.entryOf(row)
	}
	if !hasClone {
		return nil
	}
	return g.readByHand(ctx, landed.Question{Filter: wide, Wanted: func(subject string) bool { return g.Tickets.InText(subject) != "" }})
}

// readByHand adds the commits that it does not have yet, with the turns behind them.
func (g *gathering) readByHand(ctx context.Context, q landed.Question) error {
	q.Rows = lists.Map(g.entries, func(e *Entry) *index.Row { return &e.Row })
	found, err := g.Landed.Commits(ctx, q)
	_, known := lists.Group(g.byHand, func(c *Commit) string { return c.Hash })
	for _, commit := range found {
		if known[commit.Hash] != nil {
			continue
		}
		c := &Commit{Commit: commit.Commit, Time: commit.Time.Local(), ByHand: true, repeats: commit.Repeats, behind: lists.Map(commit.Turns, g.entryOf)}
		c.Entry, g.byHand = c.behind[0], append(g.byHand, c)
		if c.repeats {
			continue
		}
		for _, e := range c.behind {
			e.byHand = append(e.byHand, c)
			slices.SortStableFunc(e.byHand, byTime)
		}
	}
	return err
}

func byTime(a, b *Commit) int { return a.Time.Compare(b.Time) }
