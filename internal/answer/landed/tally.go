package landed

import (
	"cmp"
	"context"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// tally tells the commits made by hand from those of turns, and from copies of either.
type tally struct {
	*project
	made    map[*node]bool      // by a turn, in this version or another
	rows    map[turn]*index.Row // those behind the commits that were weighed
	weighed []*node
	touched []string
}

// counted is a commit in the version that stands for it.
type counted struct {
	*node
	copies  []*node // with itself
	turns   []turn
	entry   string // see [evidence]
	repeats bool   // see [Commit]
}

func newTally(p *project) *tally {
	t := &tally{project: p, made: map[*node]bool{}, rows: map[turn]*index.Row{}}
	for i, row := range p.committers {
		for _, commit := range row.Commits {
			for _, n := range p.versions(commit, &p.committers[i]) {
				t.made[n] = t.made[n] || row.Kind != entry.KindCommit
			}
		}
	}
	return t
}

func (t *tally) mayCount(n *node) bool { return !n.isMerge() && !t.made[n] && !n.isRevert() }

// weigh finds the turns behind some commits.
func (t *tally) weigh(ctx context.Context, nodes []*node) (err error) {
	if len(nodes) == 0 {
		return nil
	}
	if t.touched == nil {
		t.touched, err = t.touchedPaths(ctx)
	}
	if err := cmp.Or(err, t.sift(ctx, nodes)); err != nil {
		return err
	}
	if err := t.examine(ctx, lists.Keep(nodes, func(n *node) bool { return overlap(n.paths, t.touched) })); err != nil {
		return err
	}
	if err := t.examine(ctx, t.mayHaveRenamed(nodes)); err != nil {
		return err
	}
	var turns []turn
	for _, n := range nodes {
		if len(n.turns()) > 0 && !n.evidence.Made {
			t.weighed, turns = append(t.weighed, n), append(turns, n.turns()...)
		}
	}
	rows, err := t.rowsOf(ctx, index.Filter{Diary: t.filter.Diary}, turns)
	for turn, row := range rows {
		t.rows[turn] = row
	}
	return err
}

// mayHaveRenamed returns the commits that may hold a turn's file under a name that no turn knows.
// In a busy repository, only those by authors who have committed turns' work.
func (t *tally) mayHaveRenamed(nodes []*node) []*node {
	const few = 200
	nodes = lists.Keep(nodes, func(n *node) bool { return n.newName && n.evidence == nil })
	authors := map[string]bool{}
	for _, n := range t.nodes {
		authors[n.Author] = authors[n.Author] || t.made[n] || len(n.turns()) > 0
	}
	return lists.Keep(nodes, func(n *node) bool { return len(nodes) <= few || authors[n.Author] })
}

// rivals returns the other commits of which one that was weighed may be a copy or a squash.
func (t *tally) rivals(asked []*node) (rivals []*node) {
	others := lists.Keep(t.nodes, t.mayCount)
	taken := make(set, len(t.nodes))
	for _, n := range asked {
		taken[n.at] = true
	}
	for _, n := range t.weighed {
		began, line := n.Authored, t.line(n)
		for _, turn := range n.turns() {
			if row := t.rows[turn]; row != nil && row.Time.Before(began) {
				began = row.Time
			}
		}
		for _, other := range others {
			if !taken.has(other) && !line.has(other) && !other.Authored.Before(began) && !other.Authored.After(n.Time) {
				taken[other.at], rivals = true, append(rivals, other)
			}
		}
	}
	return rivals
}

// count takes the commits in the order in which they were made, since a squash comes after what it holds.
func (t *tally) count() []*counted {
	slices.SortFunc(t.weighed, func(a, b *node) int {
		return cmp.Or(a.Time.Compare(b.Time), len(a.turns())-len(b.turns()), len(a.paths)-len(b.paths), a.at-b.at)
	})
	var all []*counted
	for _, n := range t.weighed {
		line := t.line(n)
		beside := lists.Keep(all, func(c *counted) bool { return !slices.ContainsFunc(c.copies, line.has) })
		if i := slices.IndexFunc(beside, func(c *counted) bool { return n.isCopyOf(c.node) }); i >= 0 {
			beside[i].take(n)
			continue
		}
		if t.amendsTurn(n, line) {
			continue
		}
		turns := lists.Keep(n.turns(), func(turn turn) bool {
			holdsIt := func(c *counted) bool { return slices.Contains(c.turns, turn) && overlap(c.paths, n.paths) }
			return !slices.ContainsFunc(beside, holdsIt) && !t.committedBeside(turn, n, line)
		})
		squashesOthers := n.merge.Squash && len(turns) < len(n.turns())
		if len(turns) > 0 && !squashesOthers {
			all = append(all, &counted{node: n, copies: []*node{n}, turns: turns, entry: cmp.Or(n.evidence.Entry, t.entryOf(n, line))})
		}
	}
	return append(all, t.repeats(all)...)
}

// repeats returns the commits that were weighed and do not count, but have an entry by which they would.
func (t *tally) repeats(all []*counted) (repeats []*counted) {
	taken := map[string]bool{"": true}
	for _, c := range all {
		taken[c.entry] = true
	}
	for _, n := range t.weighed {
		if !taken[n.evidence.Entry] {
			taken[n.evidence.Entry] = true
			repeats = append(repeats, &counted{node: n, turns: n.turns(), entry: n.evidence.Entry, repeats: true})
		}
	}
	return repeats
}

// isCopyOf is asked of two commits of which neither leads to the other.
func (n *node) isCopyOf(other *node) bool {
	shareTurn := slices.ContainsFunc(n.turns(), func(t turn) bool { return slices.Contains(other.turns(), t) })
	return n.samePatch(other) || n.sameAuthoring(other) && shareTurn && overlap(n.paths, other.paths)
}

// take lets a later version stand for the commit, unless an earlier one is in the trunk,
// or the later one is a forge's squash or was deleted while the earlier lives.
func (c *counted) take(n *node) {
	c.copies, c.entry = append(c.copies, n), cmp.Or(c.entry, n.evidence.Entry)
	outlives := !c.gone && n.gone
	if !c.inTrunk && !outlives && n.merge.Pull == 0 && n.sameAuthoring(c.node) {
		c.node, c.entry = n, cmp.Or(n.evidence.Entry, c.entry)
	}
	for _, turn := range n.turns() {
		if !slices.Contains(c.turns, turn) {
			c.turns = append(c.turns, turn)
		}
	}
}

// missing returns those of an entry's commits that a line of history has in no version.
func (t *tally) missing(row *index.Row, line set) []entry.Commit {
	return lists.Keep(row.Commits, func(commit entry.Commit) bool {
		samePatch := func(n *node) bool {
			return line.has(n) && n.evidence != nil && n.evidence.Made && n.evidence.PatchID == commit.PatchID
		}
		return !slices.ContainsFunc(t.versions(commit, row), line.has) && !slices.ContainsFunc(t.nodes, samePatch)
	})
}

// amendsTurn reports whether a commit began as a turn's, and has got another subject and patch since.
func (t *tally) amendsTurn(n *node, line set) bool {
	return slices.ContainsFunc(t.committers, func(row index.Row) bool {
		if row.Kind == entry.KindCommit || !during(&row, n.Authored) {
			return false
		}
		sameWork := slices.ContainsFunc(n.turns(), func(turn turn) bool { return t.rows[turn] != nil && t.rows[turn].Session == row.Session })
		return sameWork && len(t.missing(&row, line)) > 0
	})
}

// entryOf returns the hash under which an earlier version of a commit has an entry of its own, or "".
func (t *tally) entryOf(n *node, line set) string {
	for i, row := range t.committers {
		if row.Kind == entry.KindCommit && row.Time.Equal(n.Authored) && len(t.missing(&t.committers[i], line)) > 0 {
			return row.Commits[0].Hash
		}
	}
	return ""
}

// committedBeside reports whether a turn's work was in a recorded commit before one that does not build on that.
// The recorded commit need not be at hand: its branch may be gone, or on another machine.
func (t *tally) committedBeside(turn turn, n *node, line set) bool {
	writer := t.rows[turn]
	if writer == nil {
		return false
	}
	for i := range t.committers {
		row := &t.committers[i]
		if row.Time.Before(n.Authored) && mayCommitFor(row, writer) {
			mayHoldIt := func(commit entry.Commit) bool {
				isApart := func(version *node) bool { return version.sifted && !overlap(version.paths, n.paths) }
				return !slices.ContainsFunc(t.versions(commit, row), isApart)
			}
			return len(t.missing(row, line)) == len(row.Commits) && slices.ContainsFunc(row.Commits, mayHoldIt)
		}
	}
	return false
}

// mayCommitFor reports whether an entry's commits may be the next of a turn's line of work.
func mayCommitFor(row, writer *index.Row) bool {
	switch {
	case row.Member != writer.Member || row.Time.Before(writer.Time):
		return false
	case row.Kind == entry.KindCommit:
		return row.SharesFile(writer)
	}
	return row.Session == writer.Session || row.Branch == writer.Branch && !coderepo.IsSharedBranch(row.Branch)
}
