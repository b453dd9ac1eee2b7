package coderepo

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// pastRef is a branch, here or in a remote, or a tag.
type pastRef struct {
	ref, hash string
	branch    string // "" for a tag
	trunk     bool
}

func (p *Past) refs(ctx context.Context) (refs []pastRef, err error) {
	output, err := client(p.dir).Output(ctx, "for-each-ref", "--format=%(objectname) %(refname) %(symref)", "refs/heads", "refs/remotes", "refs/tags")
	if err != nil {
		return nil, fmt.Errorf("cannot read the branches of %s: %w", p.dir, err)
	}
	trunks := trunkNames
	for line := range strings.Lines(validText(output)) {
		switch fields := strings.Fields(line); {
		case len(fields) == 3: // a remote's HEAD
			trunks = append(trunks, branchOfRef(fields[2]))
		case len(fields) == 2 && !isToolBranch(branchOfRef(fields[1])):
			refs = append(refs, pastRef{hash: fields[0], ref: fields[1], branch: branchOfRef(fields[1])})
		}
	}
	for i := range refs {
		refs[i].trunk = slices.Contains(trunks, refs[i].branch)
	}
	return refs, nil
}

func branchOfRef(ref string) string {
	if name, isLocal := strings.CutPrefix(ref, "refs/heads/"); isLocal {
		return name
	}
	if remote, isRemote := strings.CutPrefix(ref, "refs/remotes/"); isRemote {
		_, name, _ := strings.Cut(remote, "/")
		return name
	}
	return ""
}

// isToolBranch finds the branches on which a program commits its own data in the user's name.
func isToolBranch(branch string) bool {
	folder, _, nested := strings.Cut(branch, "/")
	return nested && (folder == "entire" || folder == "gitbutler") || branch == "git-annex"
}

// nameBranches goes by the shape of the history, and then by the reflogs, which know better.
func (p *Past) nameBranches(refs []pastRef, logs map[string][]move, current string) {
	refs = slices.DeleteFunc(slices.Clone(refs), func(r pastRef) bool { return r.branch == "" || p.byHash[r.hash] == nil })
	// The trunks come first, main before develop. A branch comes before those that are stacked on it.
	precedence := func(r pastRef) int {
		log := logs[r.ref]
		switch {
		case r.trunk:
			return slices.Index(trunkNames, r.branch)
		case len(log) == 1 && strings.HasPrefix(log[0].message, "branch: Created from"): // nothing was made on it here
			return len(trunkNames) + 1
		}
		return len(trunkNames)
	}
	slices.SortStableFunc(refs, func(a, b pastRef) int {
		return cmp.Or(precedence(a)-precedence(b), p.byHash[b.hash].rank-p.byHash[a.hash].rank)
	})
	walk := &branchWalk{Past: p, trunks: map[string]bool{}, merge: regexp.MustCompile(mergeSubjects)}
	for _, r := range refs {
		walk.trunks[r.branch] = r.trunk
	}
	for _, onTrunk := range []bool{true, false} {
		for _, r := range refs {
			if r.trunk == onTrunk {
				walk.follow(p.byHash[r.hash], r.branch, onTrunk)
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
