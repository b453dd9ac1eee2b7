package work

import (
	"cmp"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// byTicket makes a piece for each ticket of a branch, or of a session's turns on the trunk.
func (g *gathering) byTicket(entries []*Entry) []*Piece {
	if len(entries) == 0 {
		return nil
	}
	if named := g.Tickets.InBranch(entries[0].home); named != "" {
		p := g.newPiece(entries)
		p.Ticket = named
		return []*Piece{p}
	}
	if !slices.ContainsFunc(entries, func(e *Entry) bool { return g.ticketIn(commitsOf(e)) != "" }) {
		return []*Piece{g.newPiece(entries)}
	}
	g.labelByCommits(entries)
	tickets, entriesOf := lists.Group(entries, func(e *Entry) string { return e.ticket })
	pieces := lists.Map(tickets, func(ticket string) *Piece { return g.newPiece(entriesOf[ticket]) })
	if entries[0].home != "" {
		whole := 0
		for _, p := range pieces {
			whole = cmp.Or(whole, p.Pull)
		}
		for _, p := range pieces {
			p.Pull, p.isPart = whole, len(pieces) > 1
		}
	}
	return pieces
}

// commitsOf returns the commits of its own repository that an entry made, or that hold its work.
func commitsOf(e *Entry) []entry.Commit {
	commits := lists.Keep(e.Commits, func(c entry.Commit) bool { return c.Origin == "" })
	for _, c := range e.byHand {
		commits = append(commits, c.Commit)
	}
	return commits
}

func (g *gathering) ticketIn(commits []entry.Commit) string {
	for _, c := range commits {
		if ticket := g.Tickets.InText(c.Subject); ticket != "" && !describe.IsMerge(c.Subject) {
			return ticket
		}
	}
	return ""
}

// labelByCommits gives the turns that led up to a commit its ticket. Those after it keep that on a branch,
// and on the trunk for as long as they only correct the work.
func (g *gathering) labelByCommits(entries []*Entry) {
	onBranch := entries[0].home != ""
	var last []*Entry // the stretch before
	for rest := entries; len(rest) > 0; {
		end := slices.IndexFunc(rest, func(e *Entry) bool { return len(commitsOf(e)) > 0 }) + 1
		if end == 0 {
			end = len(rest)
		}
		for range afterthoughts(rest[:end], last) {
			rest[0].ticket, rest, end = last[0].ticket, rest[1:], end-1
		}
		stretch, commits := rest[:end], commitsOf(rest[end-1])
		ticket := g.ticketIn(commits)
		if ticket == "" && last != nil && (onBranch || corrects(stretch, commits, last)) {
			ticket = last[0].ticket
		} else {
			last = stretch
		}
		for _, e := range stretch {
			e.ticket = ticket
		}
		rest = rest[end:]
	}
	for i := len(entries) - 2; i >= 0 && onBranch; i-- {
		entries[i].ticket = cmp.Or(entries[i].ticket, entries[i+1].ticket)
	}
}

// afterthoughts counts the turns with which a stretch goes back to the files of the one before, until it turns to others.
func afterthoughts(stretch, earlier []*Entry) (count int) {
	for i, e := range stretch {
		if !changes(e) {
			continue
		}
		if !sharesFile([]*Entry{e}, earlier) {
			if count > 0 && opensAny(stretch[count:i+1]) && !sharesFile(stretch[:count], stretch[count:]) {
				return count
			}
			break
		}
		count = i + 1
	}
	return 0
}

// corrects reports whether some turns, with the commits that they end in, only go on with earlier ones.
func corrects(stretch []*Entry, commits []entry.Commit, earlier []*Entry) bool {
	brings := slices.ContainsFunc(commits, func(c entry.Commit) bool { return describe.ImportOf(c.Subject) == describe.Brings })
	if !opensAny(stretch) {
		return !brings || sharesFile(stretch, earlier)
	}
	return !bringsAny(commits) && sharesFile(stretch, earlier)
}

func opensAny(entries []*Entry) bool {
	return slices.ContainsFunc(entries, (*Entry).opens)
}

// opens reports whether a turn raises a subject. Where its words were not shared, any change may.
func (e *Entry) opens() bool { return e.Account.Opens || e.Brief && changes(e) }
