package work

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/text/describe"
	"github.com/git-diary/git-diary/internal/text/forge"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// strand names one member's branch or session in a project.
type strand struct{ project, member, name string }

// fold gives every entry its piece, and returns the pieces by their first entry.
func (g *gathering) fold() []*Piece {
	joining := make([]*Entry, 0, len(g.entries))
	for _, e := range g.entries {
		if !g.isShared(e) {
			e.home = e.Branch
		}
		if standsApart(e) {
			p := g.newPiece([]*Entry{e})
			p.apart, p.Ticket = true, cmp.Or(g.Tickets.InText(e.Account.Text), g.Tickets.InBranch(e.home))
		} else {
			joining = append(joining, e)
		}
	}
	var trunk []*Piece
	for _, session := range sessionsOf(g.withoutRepeats(joining)) {
		followBranches(session)
		trunk = append(trunk, g.byTicket(slices.DeleteFunc(session, func(e *Entry) bool { return e.home != "" }))...)
	}
	names, branches := lists.Group(slices.DeleteFunc(joining, func(e *Entry) bool { return e.home == "" || e.Repeats }), func(e *Entry) strand {
		return strand{e.Project, e.Member, e.home}
	})
	var named []*Piece
	for _, name := range names {
		for _, use := range usesOf(branches[name]) {
			named = append(named, g.byTicket(use)...)
		}
	}
	joinLoose(trunk, named)
	return g.finish()
}

// standsApart is true of what someone wrote down for itself, unlike the summary of a session.
func standsApart(e *Entry) bool {
	switch e.Kind {
	case entry.KindTurn, entry.KindCommit, entry.KindTask:
		return false
	}
	return e.Kind != entry.KindNote || e.Session == "" || !changes(e) && len(e.Commits) == 0
}

// withoutRepeats marks the entries of commits that hold turns' work, and leaves them out. They go where those turns do.
func (g *gathering) withoutRepeats(entries []*Entry) []*Entry {
	if len(g.byHand) == 0 {
		return entries
	}
	_, byHash := lists.Group(g.byHand, func(c *Commit) string { return c.Hash })
	return lists.Keep(entries, func(e *Entry) bool {
		if e.Kind == entry.KindCommit && len(e.Commits) == 1 && byHash[e.Commits[0].Hash] != nil {
			c := byHash[e.Commits[0].Hash][0]
			if c.Entry.Member == e.Member && c.Entry.Project == e.Project {
				e.Repeats, e.byHand = true, []*Commit{c}
			}
		}
		return !e.Repeats
	})
}

// sessionsOf groups entries by their chat. One that was rebuilt from another, or carries out its plan, goes on with it.
// Without a chat, a day's commits on the same files are one.
func sessionsOf(entries []*Entry) (sessions [][]*Entry) {
	place := make(map[strand]int, len(entries)/4)
	planned, loose := map[strand]int{}, map[strand]int{}
	for _, e := range entries {
		key, plan := strand{e.Project, e.Member, e.Session}, strand{e.Project, e.Member, e.Account.Text}
		at, known := place[key]
		switch {
		case known:
		case e.Session == "":
			at, known = loose[key]
			known = known && e.Kind == entry.KindCommit && goesOnWith(e, sessions[at])
		case e.Continues != "":
			at, known = place[strand{e.Project, e.Member, e.Continues}]
		case e.Account.Source == describe.Planned:
			at, known = planned[plan]
		}
		if !known {
			at, sessions = len(sessions), append(sessions, make([]*Entry, 0, 8))
		}
		if e.Session == "" {
			loose[key] = at
		} else if len(sessions[at]) == 0 || sessions[at][0].Session != e.Session {
			place[key] = at
		}
		if e.Account.Source == describe.Planned && !changes(e) {
			planned[plan] = at
		}
		sessions[at] = append(sessions[at], e)
	}
	return sessions
}

func goesOnWith(commit *Entry, earlier []*Entry) bool {
	last := earlier[len(earlier)-1]
	sameDay := commit.Time.Format(time.DateOnly) == last.Time.Format(time.DateOnly)
	return sameDay && last.Kind == entry.KindCommit && last.home == commit.home && (!bringsAny(commit.Commits) || sharesFile([]*Entry{commit}, earlier))
}

func bringsAny(commits []entry.Commit) bool {
	return slices.ContainsFunc(commits, func(c entry.Commit) bool { return describe.ImportOf(c.Subject) > describe.Empty })
}

func sharesFile(some, others []*Entry) bool {
	for _, e := range some {
		if e.Files > 0 && slices.ContainsFunc(others, func(other *Entry) bool { return e.SharesFile(&other.Row) }) {
			return true
		}
	}
	return false
}

// followBranches gives a branch the turns on the trunk that led up to it, and those that only merged it and tidied up.
func followBranches(session []*Entry) {
	next := ""
	for _, e := range slices.Backward(session) {
		switch {
		case e.home != "":
			next = e.home
		case next != "" && commitsWork(e):
			next = ""
		default:
			e.home = next
		}
	}
	previous := ""
	for _, e := range session {
		switch {
		case e.home != "":
			previous = e.home
		case previous != "" && (changes(e) || e.opens()):
			previous = ""
		default:
			e.home = previous
		}
	}
}

func commitsWork(e *Entry) bool {
	return slices.ContainsFunc(e.Commits, func(c entry.Commit) bool { return c.Origin == "" && !describe.IsMerge(c.Subject) })
}

// usesOf parts a branch's entries where its name was used again: after a long rest, or for another pull request.
func usesOf(entries []*Entry) (uses [][]*Entry) {
	start, pull, linked := 0, 0, 0 // linked is the last entry that names the pull request
	for i, e := range entries {
		number := pullOf(e)
		switch {
		case i > 0 && e.Time.Sub(entries[i-1].Time) > longestPause:
			uses, start, pull = append(uses, entries[start:i:i]), i, 0
		case number != 0 && pull != 0 && number != pull:
			first := linked + 1
			for first < i && entries[first].Session != e.Session {
				first++
			}
			uses, start = append(uses, entries[start:first:first]), first
		}
		if number != 0 {
			pull, linked = number, i
		}
	}
	return append(uses, entries[start:])
}

// pullOf returns the number of the last pull request of its own repository that an entry names, or 0.
func pullOf(e *Entry) int {
	for _, address := range slices.Backward(e.Pulls) {
		// The address may be that of what the origin is a fork of, or have another name for its host.
		pull, ok := forge.ParsePull(address)
		if ok && (coderepo.IsFolder(e.Origin) || strings.EqualFold(path.Base(e.Origin), path.Base(pull.Repository))) {
			return pull.Number
		}
	}
	if len(e.Dealings) > 0 && e.home == "" && !changes(e) { // it only merges or closes one
		return e.Dealings[0].Pull
	}
	return 0
}

func (g *gathering) newPiece(entries []*Entry) *Piece {
	p := &Piece{Project: entries[0].Project, Member: entries[0].Member, Branch: entries[0].home, OnTrunk: entries[0].home == "", Ticket: entries[0].ticket, all: entries}
	for _, e := range entries {
		e.Piece, p.Pull = p, cmp.Or(pullOf(e), p.Pull)
	}
	return p
}

// finish gives the pieces their commits and titles.
func (g *gathering) finish() (pieces []*Piece) {
	for _, e := range g.entries {
		if e.Repeats {
			counted := e
			for counted.Repeats {
				counted = counted.byHand[0].Entry
			}
			counted.Piece.absorb(&Piece{all: []*Entry{e}})
		}
	}
	for _, c := range g.byHand {
		if !c.repeats {
			c.Entry.Piece.commits = append(c.Entry.Piece.commits, c)
		}
	}
	for _, e := range g.entries {
		if e.Piece.all[0] == e {
			pieces = append(pieces, e.Piece)
			e.Piece.addOwnCommits()
		}
	}
	return pieces
}

// addOwnCommits adds those that the entries made. Each holds the changes since the one before.
func (p *Piece) addOwnCommits() {
	var pending []*Entry
	for _, e := range p.all {
		if changes(e) && e.byHand == nil {
			pending = append(pending, e)
		}
		for _, dealing := range e.Dealings {
			p.title = cmp.Or(dealing.Title, p.title)
		}
		if len(e.Commits) == 0 || e.Repeats {
			continue
		}
		for _, commit := range e.Commits {
			p.commits = append(p.commits, &Commit{Commit: commit, Time: e.Time, Entry: e, behind: pending})
		}
		pending = nil
	}
	slices.SortStableFunc(p.commits, byTime)
}
