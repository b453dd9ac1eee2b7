package coderepo

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// nameBranches goes by the shape of the history, and then by the reflogs, which know better.
func (p *Past) nameBranches(refs []Branch, logs map[string][]move, current string) {
	refs = slices.DeleteFunc(slices.Clone(refs), func(r Branch) bool { return r.Name == "" || p.byHash[r.Tip] == nil })
	// The trunks come first, main before develop. A branch comes before those that are stacked on it.
	precedence := func(r Branch) int {
		log := logs[r.ref]
		switch {
		case r.Trunk:
			return slices.Index(trunkNames, r.Name)
		case len(log) == 1 && strings.HasPrefix(log[0].message, "branch: Created from"): // nothing was made on it here
			return len(trunkNames) + 1
		}
		return len(trunkNames)
	}
	slices.SortStableFunc(refs, func(a, b Branch) int {
		return cmp.Or(precedence(a)-precedence(b), p.byHash[b.Tip].rank-p.byHash[a.Tip].rank)
	})
	walk := &branchWalk{Past: p, trunks: map[string]bool{}, merge: regexp.MustCompile(mergeSubjects)}
	for _, r := range refs {
		walk.trunks[r.Name] = r.Trunk
	}
	for _, onTrunk := range []bool{true, false} {
		for _, r := range refs {
			if r.Trunk == onTrunk {
				walk.follow(p.byHash[r.Tip], r.Name, onTrunk)
			}
		}
		walk.followMerged(onTrunk)
	}
	p.nameByReflogs(logs, current)
}

// mergeSubjects has a group for the merged branch in each form, and a last one for the branch that took it.
const mergeSubjects = `^(?:Merge pull request '.*' \(#\d+\) from (?:\S+:)?(\S+)` + // Gitea and Forgejo
	`|Merge pull request #\d+ in \S+ from (\S+)` + // Bitbucket's server
	`|Merge pull request #\d+ from [^/\s]+/(\S+)` + // GitHub
	`|Merged in (\S+)` + // Bitbucket
	`|Merge remote-tracking branch '(?:refs/remotes/)?[^/']+/([^']+)'` +
	`|Merge branch '([^']+)'(?: of \S+)?)` + // git and GitLab
	`(?: into '?([^'\s]+))?`

// branchWalk gives each commit the name of the first line of first parents that passes it.
type branchWalk struct {
	*Past
	trunks map[string]bool
	merge  *regexp.Regexp
	merged []mergedLine // yet to be followed
}

type mergedLine struct {
	tip    *PastCommit
	branch string
}

func (w *branchWalk) follow(c *PastCommit, branch string, onTrunk bool) {
	for c != nil && !c.placed {
		c.Branch, c.OnTrunk, c.placed = branch, onTrunk, true
		next := w.parent(c, 0)
		for i := 1; i < len(c.parents); i++ {
			side := mergedLine{tip: w.parent(c, i)}
			if names := w.merge.FindStringSubmatch(c.Subject); names != nil {
				into := names[len(names)-1]
				side.branch = cmp.Or(names[1 : len(names)-1]...)
				// The trunk was merged into a branch, and then moved forward to it.
				if side.branch == branch && w.trunks[branch] && into != "" && into != branch {
					next, side = side.tip, mergedLine{next, into}
				}
			}
			w.merged = append(w.merged, side)
		}
		c = next
	}
}

// followMerged takes the earliest merge first, since a later branch may have begun on its commits.
func (w *branchWalk) followMerged(onTrunk bool) {
	for len(w.merged) > 0 {
		lines := w.merged
		w.merged = nil
		for _, line := range slices.Backward(lines) {
			w.follow(line.tip, line.branch, onTrunk)
		}
	}
}

// nameByReflogs also names a rebased commit, by its original.
func (p *Past) nameByReflogs(logs map[string][]move, current string) {
	made := map[string]string{}
	// A branch's own log comes last: it follows a renaming.
	refs := slices.SortedFunc(maps.Keys(logs), func(a, b string) int { return strings.Compare(branchOfRef(a), branchOfRef(b)) })
	for _, ref := range refs {
		name, log := branchOfRef(ref), logs[ref]
		if ref == "HEAD" {
			name = current
		}
		for i, branch := range branchesAfter(log, name) {
			verb, _, _ := strings.Cut(log[i].message, ":")
			creates := strings.HasPrefix(verb, "commit") || slices.Contains([]string{"cherry-pick", "revert", "am"}, verb)
			if creates && branch != "" && branch != detached {
				made[log[i].hash] = branch
			}
		}
	}
	type authorship struct {
		time    int64
		subject string
	}
	originals := map[authorship]string{}
	for _, c := range p.Commits {
		if made[c.Hash] != "" && c.Gone {
			originals[authorship{c.AuthorTime.Unix(), c.Subject}] = made[c.Hash]
		}
	}
	for _, c := range p.Commits {
		c.Branch = cmp.Or(made[c.Hash], originals[authorship{c.AuthorTime.Unix(), c.Subject}], c.Branch)
	}
}
