package coderepo

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/text/lists"
)

// PastBatch is how many commits one process compares.
const PastBatch = 250

// inBatches gives work parts of a list, and the halves of one that it finds too large or cannot read.
func inBatches[T any](ctx context.Context, all []T, work func([]T) (whole bool)) {
	var try func([]T)
	try = func(some []T) {
		if ctx.Err() == nil && !work(some) && len(some) > 1 {
			try(some[:len(some)/2])
			try(some[len(some)/2:])
		}
	}
	for some := range slices.Chunk(all, PastBatch) {
		try(some)
	}
}

// patchIDs takes lines of a commit, and perhaps of what it is compared with.
func (p *Past) patchIDs(ctx context.Context, comparisons []string) map[string]string {
	ids := map[string]string{}
	inBatches(ctx, comparisons, func(some []string) bool {
		found := PatchIDs(ctx, p.dir, some)
		maps.Copy(ids, found)
		return found != nil
	})
	return ids
}

// PatchIDs returns those of any number of commits, by hash.
func (p *Past) PatchIDs(ctx context.Context, commits []*PastCommit) map[string]string {
	return p.patchIDs(ctx, hashesOf(slices.DeleteFunc(slices.Clone(commits), p.isCutOff)))
}

// Works returns what [Finder.Commit] does, for many commits, by hash. One whose change the clone lacks has no files.
func (p *Past) Works(ctx context.Context, commits []*PastCommit, patchIDs map[string]string) map[string]Work {
	diffs, code := map[string]diff{}, map[string]map[string][]string{}
	inBatches(ctx, hashesOf(slices.DeleteFunc(slices.Clone(commits), p.isCutOff)), func(some []string) bool {
		added := start(func() bool {
			patches, whole := askLong(ctx, p.dir, some, diffTree("--unified=0", "--format=%x00%H")...)
			for part := range strings.SplitSeq("\n"+patches, "\n\x00") {
				hash, patch, _ := strings.Cut(part, "\n")
				code[hash] = linesAddedBy(patch)
			}
			return whole
		})
		changes, whole := askLong(ctx, p.dir, some, diffTree("-z", "--raw", "--numstat")...)
		for hash, files := range parseChanges(changes) {
			diffs[hash] = diff{files: files[:min(len(files), maxCommitFiles)]}
		}
		return added() && whole
	})
	works := map[string]Work{}
	for _, c := range commits {
		works[c.Hash] = commitWork(p.Project, c.CommitInfo, c.Branch, diff{patchID: patchIDs[c.Hash], files: diffs[c.Hash].files}, code[c.Hash])
	}
	return works
}

// Run is a line of commits that a squash may have made into one.
type Run struct {
	Commits []*PastCommit // those of the user's
	PatchID string        // of all together
}

// Runs returns the branches that were never merged as they are, and the lines of commits that are gone.
func (p *Past) Runs(ctx context.Context) []Run {
	return slices.Concat(p.runs(ctx, func(c *PastCommit) bool { return !c.OnTrunk }), p.runs(ctx, func(c *PastCommit) bool { return c.Gone }))
}

func (p *Past) runs(ctx context.Context, within func(*PastCommit) bool) (runs []Run) {
	hasChild := map[*PastCommit]bool{}
	for _, c := range p.byHash {
		if parent := p.parent(c, 0); parent != nil && within(c) && c.Gone == parent.Gone {
			hasChild[parent] = true
		}
	}
	var comparisons []string
	for _, hash := range slices.Sorted(maps.Keys(p.byHash)) {
		if tip := p.byHash[hash]; within(tip) && !hasChild[tip] {
			line, base := p.lineFrom(tip, within)
			own := lists.Keep(line, func(c *PastCommit) bool { return c.own })
			if base != nil && len(line) > 1 && len(own) > 0 {
				runs, comparisons = append(runs, Run{Commits: own}), append(comparisons, hash+" "+base.Hash)
			}
		}
	}
	ids := p.patchIDs(ctx, comparisons)
	for i, comparison := range comparisons {
		tip, _, _ := strings.Cut(comparison, " ")
		runs[i].PatchID = ids[tip]
	}
	return slices.DeleteFunc(runs, func(run Run) bool { return run.PatchID == "" })
}

// lineFrom follows first parents. The base is where the line began, or what it last merged from outside.
func (p *Past) lineFrom(c *PastCommit, within func(*PastCommit) bool) (line []*PastCommit, base *PastCommit) {
	for ; c != nil && within(c); c = p.parent(c, 0) {
		line = append(line, c)
		if merged := p.parent(c, 1); base == nil && merged != nil && !within(merged) {
			base = merged
		}
	}
	if base == nil {
		base = c
	}
	return line, base
}
