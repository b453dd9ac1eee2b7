package blame

import (
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/text/source"
)

// trail follows one line back.
type trail struct {
	at     int // the line's index in the version that is explained next
	events []event
	// parts go on from here, where a formatter has joined several lines into this one.
	parts []*trail
	ended bool    // its text's writer is among the events
	told  []event // its story, once that was asked for
}

type event struct {
	fate
	line   *source.Line
	path   string
	commit *coderepo.Logged
	place  Place
	age    int  // how many commits were explained before
	rewrap bool // more than spacing has changed
}

func (e event) makesText() bool { return e.deed == Wrote || e.deed == Changed }

// follower takes trails through one commit.
type follower struct {
	history bool // go on past the line's writer
	age     int
	// onward is given each trail that leads to the base of a change.
	onward func(*trail, *change)
	// Lines share their parts. Else the trails of a paragraph would double each time that it is wrapped anew.
	parts map[lead]*trail
}

// lead is where a trail goes next: to a node, or else to a line of a change's base.
type lead struct {
	node   *node
	change *change
	at     int
	ended  bool
}

// follow leads a trail from the node for a line of a commit to its end, or out of the commit.
func (f *follower) follow(t *trail, n *node, place Place) {
	if n.isUntouched() {
		t.at = n.origin.From
		f.onward(t, n.change)
		return
	}
	if n.unless != nil && n.unless.isClaimed(n.by) {
		f.follow(t, n.unless, place)
		return
	}
	e := event{fate: n.fate, line: n.Line, path: n.change.path, commit: &n.change.commit, place: place, age: f.age}
	earlier := n.change.base.lines[n.origin.From:n.origin.To]
	if n.deed != "" {
		earlier = linesOf(n.from)
	} else if e.deed = deedOf(n.origin); e.deed == Reshaped && n.change.base.path != n.change.path {
		e.deed = Moved
	}
	if isSame := e.deed == Reshaped && len(earlier) == 1 && earlier[0] == n.Line; !isSame {
		e.rewrap = len(earlier) != 1 || !source.Respaced(earlier[0], n.Line)
		t.events, t.ended = append(t.events, e), t.ended || e.makesText()
	}
	if t.ended && !f.history {
		return
	}
	for i := range earlier {
		next := lead{change: n.change, at: n.origin.From + i, ended: t.ended}
		if n.deed != "" {
			next = lead{node: n.from[i], ended: t.ended}
		}
		if len(earlier) == 1 {
			f.take(t, next, place)
		} else {
			t.parts = append(t.parts, f.part(next, place))
		}
	}
}

func (f *follower) take(t *trail, next lead, place Place) {
	if next.node != nil {
		f.follow(t, next.node, place)
		return
	}
	t.at = next.at
	f.onward(t, next.change)
}

func (f *follower) part(next lead, place Place) *trail {
	if f.parts == nil {
		f.parts = map[lead]*trail{}
	}
	if f.parts[next] == nil {
		f.parts[next] = &trail{ended: next.ended}
		f.take(f.parts[next], next, place)
	}
	return f.parts[next]
}

func (n *node) isUntouched() bool {
	o, base := n.origin, &n.change.base
	return n.deed == "" && o.To == o.From+1 && !o.Moved && base.lines[o.From] == n.Line && base.path == n.change.path
}

// isClaimed reports whether an earlier turn wrote a line that a later one wrote again with the whole file.
// A file that another session creates anew is that session's.
func (n *node) isClaimed(rewrite *edit) bool {
	for n.by == nil && len(n.from) > 0 {
		n = n.from[0]
	}
	return n.by != nil && (rewrite.file.Change != entry.Created || n.by.turn.Session == rewrite.turn.Session)
}

// story returns a trail's events, newest first. Of joined lines it follows the one that was written last.
func (t *trail) story() []event {
	if len(t.parts) == 0 {
		return t.events
	}
	if t.told != nil {
		return t.told
	}
	var best []event
	for i, part := range t.parts {
		if events := part.story(); i == 0 || isLater(writing(events), writing(best)) {
			best = events
		}
	}
	t.told = slices.Concat(t.events, best)
	return t.told
}

// writing returns the event that made a line's text, or nil if that lies further back than was looked.
func writing(events []event) *event {
	if i := slices.IndexFunc(events, event.makesText); i >= 0 {
		return &events[i]
	}
	return nil
}

func isLater(a, b *event) bool {
	switch {
	case a == nil || b == nil:
		return a != nil
	case a.age != b.age:
		return a.age < b.age
	case a.by == nil || b.by == nil: // the turn found the other there
		return a.by != nil
	}
	return a.by.turn.Time.After(b.by.turn.Time)
}
