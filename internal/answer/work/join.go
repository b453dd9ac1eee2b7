package work

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// bond is what two of a member's pieces in a project may have in common. One of its other fields is set.
type bond struct {
	project, member string

	ticket, branchTicket string
	pull                 int
	commit               *Commit // made by hand
	uncommitted          bool    // the last changes on the trunk, if no commit has followed
}

// bonds leads to a piece through one of its entries, since it may join another.
type bonds map[bond]*Entry

// joinLoose joins the sessions on the trunk that are one piece of work, with each other or with a branch.
func joinLoose(trunk, branches []*Piece) {
	known := bonds{}
	for _, p := range branches {
		known.note(p.all[0], bond{pull: p.Pull}, bond{branchTicket: p.Ticket})
	}
	slices.SortStableFunc(trunk, func(a, b *Piece) int { return a.all[0].Time.Compare(b.all[0].Time) })
	for _, p := range trunk {
		known.add(p)
	}
}

func (b bond) of(e *Entry) bond {
	b.project, b.member = e.Project, e.Member
	return b
}

func (known bonds) note(e *Entry, all ...bond) {
	for _, b := range all {
		if b != (bond{}) {
			known[b.of(e)] = e
		}
	}
}

func (known bonds) add(p *Piece) {
	entries, first := p.all, p.all[0]
	own := []bond{{ticket: p.Ticket}, {pull: p.Pull}}
	for _, e := range entries {
		if len(e.byHand) > 0 {
			own = append(own, bond{commit: e.byHand[0]})
		}
	}
	sought := own
	if !slices.ContainsFunc(entries, commitsWork) { // so it may have been committed on that branch
		sought = append([]bond{{branchTicket: p.Ticket}}, own...)
	}
	loose := bond{uncommitted: true}
	if left := known[loose.of(first)]; left != nil && takesUp(entries, left) {
		sought = append(slices.Clip(sought), loose)
	}
	for _, b := range sought {
		if other := known[b.of(first)]; other != nil && first.Piece.OnTrunk && other.Piece.mayTake(first.Piece) {
			other.Piece.absorb(first.Piece)
		}
	}
	known.note(first, own...)
	for _, e := range entries {
		if len(e.Commits)+len(e.byHand) > 0 {
			delete(known, loose.of(e))
		} else if changes(e) {
			known.note(e, loose)
		}
	}
}

// takesUp reports whether a session begins by committing what an earlier one left.
func takesUp(entries []*Entry, left *Entry) bool {
	const within = 3 * 24 * time.Hour
	first := slices.IndexFunc(entries, func(e *Entry) bool { return changes(e) || commitsWork(e) })
	if first < 0 || entries[first].Kind != entry.KindTurn || changes(entries[first]) {
		return false
	}
	return entries[first].Time.After(left.Time) && entries[first].Time.Sub(left.Time) < within
}

// joinPulls makes one piece of those that turn out to be in the same pull request, unless their tickets differ.
func joinPulls(pieces []*Piece) []*Piece {
	bearers := map[strand]*Piece{}
	for _, onTrunk := range []bool{false, true} {
		for _, p := range pieces {
			if p.Pull == 0 || p.OnTrunk != onTrunk {
				continue
			}
			key := strand{p.Project, p.Member, strconv.Itoa(p.Pull)}
			if bearer := bearers[key]; bearer == nil {
				bearers[key] = p
			} else if bearer.mayTake(p) {
				bearer.absorb(p)
			}
		}
	}
	return lists.Keep(pieces, func(p *Piece) bool { return p.all != nil })
}

func (p *Piece) mayTake(other *Piece) bool {
	return p != other && (p.Ticket == "" || other.Ticket == "" || p.Ticket == other.Ticket)
}

// absorb moves another piece's entries and commits to p.
func (p *Piece) absorb(other *Piece) {
	for _, e := range other.all {
		e.Piece = p
	}
	p.all, p.commits = inOrder(p.all, other.all), append(p.commits, other.commits...)
	slices.SortStableFunc(p.commits, byTime)
	if p.State == LookedInto || p.State == "" && other.State != LookedInto {
		p.State = other.State
	}
	p.title = cmp.Or(p.title, other.title)
	p.Ticket, p.Pull, other.all = cmp.Or(p.Ticket, other.Ticket), cmp.Or(p.Pull, other.Pull), nil
}
