package landed

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
)

// landing is how far some work has got in the history.
type landing struct {
	at       time.Time // when the last of it came into the trunk; zero if none has
	named    *node     // the merge or squash that names its pull request
	reverted bool      // all of it is
	waiting  bool      // some of it is only on other branches
}

func (p *project) landingOf(w *work, undone set) (l landing) {
	var in, out []*node
	for _, versions := range w.versions {
		if i := slices.IndexFunc(versions, isInTrunk); i >= 0 {
			in = append(in, versions[i])
		} else {
			out = append(out, versions...)
		}
	}
	own := slices.Concat(w.versions...)
	for _, n := range w.holders {
		switch {
		case slices.Contains(own, n):
		case n.inTrunk:
			in = append(in, n)
		default:
			out = append(out, n)
		}
	}
	if i := slices.IndexFunc(p.nodes, w.isNamedBy); i >= 0 {
		l.named, in = p.nodes[i], append(in, p.nodes[i])
	}
	l.waiting = slices.ContainsFunc(out, func(n *node) bool { return !n.isMerge() && !p.supersede(in, n, slices.Concat(own, out)) })
	if len(in) == 0 {
		return l
	}
	last := slices.MaxFunc(in, func(a, b *node) int { return cmp.Or(a.Time.Compare(b.Time), a.at-b.at) })
	arrival := last
	if merge := p.mergeOf(last); merge != nil && (last.merge.Pull == 0 || merge.merge.IsOf(w.Branch)) {
		arrival = merge
	}
	if l.named == nil && w.told.pull == 0 && w.takes(arrival, last) && !p.isTrunk(lastPart(arrival.merge.Branch)) {
		l.named = arrival
	}
	stands := func(n *node) bool { return !n.isMerge() && !undone.has(n) }
	eachIsReverted := slices.ContainsFunc(in, undone.has) && !slices.ContainsFunc(in, stands)
	l.at, l.reverted = arrival.Time, eachIsReverted || arrival.isMerge() && undone.has(arrival)
	return l
}

func lastPart(branch string) string { return branch[strings.LastIndexAny(branch, "/:")+1:] }

func (w *work) isNamedBy(n *node) bool {
	return w.told.pull != 0 && n.merge.Pull == w.told.pull && !n.Time.Before(w.Rows[0].Time) && !w.isIssue(n)
}

// isIssue reports whether the number at the end of a subject is an issue's: a turn wrote it, or GitLab has "#" for those.
func (w *work) isIssue(n *node) bool {
	return n.merge.Squash && slices.ContainsFunc(w.Rows, func(row *index.Row) bool {
		isGitLab := strings.Contains(strings.Join(row.Pulls, " "), "/merge_requests/") || strings.HasPrefix(row.Origin, "gitlab.")
		wroteIt := row.Kind != entry.KindCommit && slices.ContainsFunc(row.Commits, func(c entry.Commit) bool { return c.Subject == n.Subject })
		return isGitLab && n.merge.Sign == "#" || wroteIt && n.merge.Pull != w.told.pull
	})
}

// takes reports whether the pull request that a commit names is the work's, and not one that carried it along.
func (w *work) takes(arrival, last *node) bool {
	switch merge := arrival.merge; {
	case merge.Pull == 0 || w.isIssue(arrival):
		return false
	case arrival.isMerge() && arrival.parents[1] == last:
		return true
	default:
		return w.Branch != "" && (merge.Branch == "" || merge.IsOf(w.Branch))
	}
}

// supersede reports whether any of some commits in the trunk stands for one on a branch: as its copy, or as a later squash.
// A copy of another of the branch's commits was only picked from it.
func (p *project) supersede(in []*node, n *node, branch []*node) bool {
	line := p.line(n)
	return slices.ContainsFunc(in, func(landed *node) bool {
		if line.has(landed) {
			return false
		}
		isPicked := slices.ContainsFunc(branch, func(other *node) bool { return !other.inTrunk && landed.samePatch(other) })
		isRebased := slices.Contains(branch, landed) && landed.merge.Pull == 0 && !landed.holdsAllOf(n)
		return landed.samePatch(n) || !isPicked && !isRebased && !landed.isMerge() && !landed.Time.Before(n.Authored)
	})
}

func (n *node) holdsAllOf(other *node) bool {
	return len(other.turns()) > 0 && !slices.ContainsFunc(other.turns(), func(t turn) bool { return !slices.Contains(n.turns(), t) })
}
