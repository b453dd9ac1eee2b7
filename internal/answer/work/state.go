package work

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/landed"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

func (g *gathering) findFates(ctx context.Context, pieces []*Piece) error {
	var asked []*Piece
	var works []landed.Work
	for _, p := range pieces {
		switch {
		case p.apart:
		case len(p.commits) == 0 && !slices.ContainsFunc(p.all, changes):
			p.State = LookedInto
		default:
			asked, works = append(asked, p), append(works, landed.Work{
				Branch: p.Branch, Pull: p.Pull,
				Rows:    lists.Map(p.all, func(e *Entry) *index.Row { return &e.Row }),
				Commits: lists.Map(p.commits, func(c *Commit) entry.Commit { return c.Commit }),
			})
		}
	}
	fates, err := g.Landed.Fates(ctx, g.reader(true), works)
	for i, fate := range fates {
		p := asked[i]
		p.State, p.Pull, p.title = p.stateOf(fate), cmp.Or(p.Pull, fate.Pull), cmp.Or(fate.Title, p.title)
		p.Ticket = cmp.Or(p.Ticket, g.Tickets.InText(p.title))
	}
	return err
}

// stateOf corrects what the trunk says of a piece by what its own commits do.
func (p *Piece) stateOf(fate landed.Fate) State {
	if len(p.commits) == 0 {
		return fate.State
	}
	last := p.commits[len(p.commits)-1]
	leftOver := slices.IndexFunc(p.all, func(e *Entry) bool { return e.Time.After(last.Time) && changes(e) && !e.Repeats })
	switch {
	case leftOver >= 0:
		isAnotherMatter := func(e *Entry) bool { return changes(e) && e.opens() && !sharesFile([]*Entry{e}, p.all[:leftOver]) }
		if fate.State == landed.Merged && fate.Pull == 0 && p.OnTrunk && slices.ContainsFunc(p.all[leftOver:], isAnotherMatter) {
			return ""
		}
	case len(unreverted(p.commits)) == 0:
		return landed.Dropped
	case fate.State == landed.Open && fate.Pull == 0 && p.OnTrunk && isLongLived(last.Entry.Branch): // it need never reach the trunk
		return ""
	}
	return fate.State
}

// unreverted leaves out each commit that a later one reverts, and that one too.
func unreverted(commits []*Commit) []*Commit {
	for i := len(commits) - 1; i > 0; i-- {
		quoted, reverts := strings.CutPrefix(commits[i].Subject, `Revert "`)
		if !reverts {
			continue
		}
		if at := slices.IndexFunc(commits[:i], func(c *Commit) bool { return c.Subject+`"` == quoted }); at >= 0 {
			return unreverted(slices.Concat(commits[:at], commits[at+1:i], commits[i+1:]))
		}
	}
	return commits
}
