package landed

import (
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/forge"
)

// node is a commit on some branch, or on one that was deleted.
type node struct {
	coderepo.Told
	clone   *clone // one that has it
	at      int
	parents []*node // nil for one that is older than the graph
	inTrunk bool
	gone    bool        // no branch has it any more
	merge   forge.Merge // what a commit in the trunk says of a pull request

	paths    []string // see [digest]; known once it is sifted
	sifted   bool
	newName  bool      // it adds or renames a file
	evidence *evidence // nil until it is examined, or if that fails
}

func (n *node) isMerge() bool { return len(n.Parents) > 1 }

// graph is the recent history of some clones.
type graph struct {
	nodes     []*node            // each after its parents
	byStart   map[string][]*node // by the start of their hashes
	bySubject map[string][]*node
	trunks    map[string]bool
	branches  map[string]bool // the names of all
}

const shortestHash = 4

// newGraph takes, beside the commits of the clones' branches, those of some that were deleted.
func newGraph(clones []*clone, deleted map[*clone][]coderepo.Told) *graph {
	g := &graph{byStart: map[string][]*node{}, bySubject: map[string][]*node{}, trunks: map[string]bool{}, branches: map[string]bool{}}
	byHash := map[string]*node{}
	var all []*node
	add := func(c *clone, commits []coderepo.Told, gone bool) {
		for _, commit := range slices.Backward(commits) {
			if known := byHash[commit.Hash]; known == nil {
				byHash[commit.Hash] = &node{Told: commit, clone: c, at: -1, gone: gone}
				all = append(all, byHash[commit.Hash])
			} else if known.clone != c && c.gaps == "" && known.clone.gaps != "" {
				known.clone = c
			}
		}
	}
	for _, c := range clones {
		add(c, c.commits, false)
	}
	for _, c := range clones {
		add(c, deleted[c], true)
	}
	for _, n := range all {
		g.place(n, byHash)
	}
	for _, c := range clones {
		for _, branch := range c.branches {
			g.branches[branch.Name] = true
			if branch.Trunk {
				g.trunks[branch.Name] = true
			}
			if tip := byHash[branch.Tip]; tip != nil && branch.Trunk {
				tip.inTrunk = true
			}
		}
	}
	for _, n := range slices.Backward(g.nodes) {
		for _, parent := range n.parents {
			if parent != nil && n.inTrunk {
				parent.inTrunk = true
			}
		}
		if n.inTrunk {
			n.merge, _ = forge.ParseMerge(n.Message)
		}
	}
	return g
}

func (g *graph) place(n *node, byHash map[string]*node) {
	if n == nil || n.at >= 0 {
		return
	}
	for _, hash := range n.Parents {
		g.place(byHash[hash], byHash)
		n.parents = append(n.parents, byHash[hash])
	}
	n.at, g.nodes = len(g.nodes), append(g.nodes, n)
	start := n.Hash[:shortestHash]
	g.byStart[start], g.bySubject[n.Subject] = append(g.byStart[start], n), append(g.bySubject[n.Subject], n)
}

// set is some of a graph's nodes.
type set []bool

func (s set) has(n *node) bool { return n != nil && s[n.at] }

// after returns a commit and those that descend from it.
func (g *graph) after(n *node) set {
	s := make(set, len(g.nodes))
	s[n.at] = true
	for _, later := range g.nodes[n.at+1:] {
		s[later.at] = slices.ContainsFunc(later.parents, s.has)
	}
	return s
}

// line returns the commits that lead to one, and those that it leads to. Any other may be a copy of it.
func (g *graph) line(n *node) set {
	s := g.after(n)
	for _, earlier := range slices.Backward(g.nodes[:n.at+1]) {
		for _, parent := range earlier.parents {
			if parent != nil && s[earlier.at] {
				s[parent.at] = true
			}
		}
	}
	return s
}

// mergeOf returns the first merge that brought a commit into the trunk and names a pull request, or else the first of any kind, or nil.
func (g *graph) mergeOf(n *node) (first *node) {
	after := g.after(n)
	for _, m := range g.nodes[n.at+1:] {
		brings := m.inTrunk && after.has(m) && m.isMerge() && !after.has(m.parents[0])
		if brings && m.merge.Pull != 0 {
			return m
		}
		if brings && first == nil {
			first = m
		}
	}
	return first
}

// named returns the commits that a hash, which may be abbreviated, stands for.
func (g *graph) named(hash string) (found []*node) {
	if len(hash) < shortestHash {
		return nil
	}
	for _, n := range g.byStart[hash[:shortestHash]] {
		if strings.HasPrefix(n.Hash, hash) {
			found = append(found, n)
		}
	}
	return found
}

// versions returns a recorded commit, and the copies that a rebase, an amend or a pick has made with its subject.
func (g *graph) versions(commit entry.Commit, row *index.Row) []*node {
	found := g.named(commit.Hash)
	var line set
	if len(found) == 1 && len(g.bySubject[commit.Subject]) > 1 {
		line = g.line(found[0])
	}
	for _, n := range g.bySubject[commit.Subject] {
		isCopy := row != nil && during(row, n.Authored) || len(found) > 0 && n.sameAuthoring(found[0])
		if isCopy && !slices.Contains(found, n) && (line == nil || !line.has(n)) {
			found = append(found, n)
		}
	}
	return found
}

// sameAuthoring is true of a commit's copies, which keep its author and date.
func (n *node) sameAuthoring(other *node) bool {
	return n.Author == other.Author && n.Authored.Equal(other.Authored)
}

func during(row *index.Row, t time.Time) bool {
	const slack = 2 * time.Second
	return !t.Before(row.Time) && !t.After(ended(row).Add(slack))
}

func ended(row *index.Row) time.Time {
	if row.End.IsZero() {
		return row.Time
	}
	return row.End
}

// reverted returns the commit that one undoes, as git and the forges say it.
func (g *graph) reverted(n *node) []*node {
	var found []*node
	for _, rest := range strings.Split(n.Message, "This reverts commit ")[1:] {
		found = append(found, g.named(rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789abcdef"))])...)
	}
	if quoted, isRevert := strings.CutPrefix(n.Subject, `Revert "`); isRevert && len(found) == 0 {
		subject := quoted[:max(strings.LastIndex(quoted, `"`), 0)]
		for _, earlier := range slices.Backward(g.nodes[:n.at]) {
			if earlier.inTrunk && (earlier.Subject == subject || earlier.merge.Title == subject) {
				return []*node{earlier}
			}
		}
	}
	return found
}

func (n *node) isRevert() bool {
	return strings.HasPrefix(n.Subject, `Revert "`) && !n.isMerge() || strings.Contains(n.Message, "This reverts commit ")
}

// undone returns the trunk's commits that stand reverted.
func (g *graph) undone() set {
	s := make(set, len(g.nodes))
	for _, n := range slices.Backward(g.nodes) {
		if n.inTrunk && !s.has(n) && n.isRevert() {
			for _, target := range g.reverted(n) {
				s[target.at] = true
			}
		}
	}
	return s
}
