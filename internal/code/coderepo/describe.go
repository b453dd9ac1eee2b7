package coderepo

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/entry"
)

// batchSize is how many commits a backfill has git compare at once.
const batchSize = 100

// describe turns the credited commits into those of an entry, and enters their files.
func (s *survey) describe(ctx context.Context, credited []*candidate) []entry.Commit {
	credited = credited[max(len(credited)-maxCommits, 0):]
	diffs := map[string]diff{}
	for _, tree := range s.trees {
		var commits []revision
		for _, commit := range credited {
			if commit.tree == tree && !commit.missing {
				commits = append(commits, commit.revision)
			}
		}
		maps.Copy(diffs, diffsOf(ctx, tree, commits))
		for _, commit := range commits {
			for _, file := range diffs[commit.hash].files {
				s.files.commit(filepath.Join(tree.Root, file.Path), file, commit)
			}
		}
	}
	var commits []entry.Commit
	for _, commit := range withoutAmended(credited) {
		described := entry.Commit{Hash: commit.hash, Subject: commit.subject, PatchID: diffs[commit.hash].patchID}
		if commit.tree.Origin != s.own.Origin {
			described.Origin = commit.tree.Origin
		}
		commits = append(commits, described)
	}
	return commits
}

// diff is what an entry needs of a commit's content.
type diff struct {
	patchID string
	files   []entry.File // of an amend, only what it changed
}

// batch is a run of commits that are compared together, as the turns of a
// backfill will ask about one after the other.
type batch struct {
	commits []revision
	once    sync.Once
	diffs   map[string]diff // nil if git could not compare them all
}

func batched(commits []revision) []revision {
	for run := range slices.Chunk(commits, batchSize) {
		b := &batch{commits: run}
		for i := range run {
			run[i].batch = b
		}
	}
	return commits
}

// diffsOf returns the diffs of commits by their hashes.
func diffsOf(ctx context.Context, tree *worktree, commits []revision) map[string]diff {
	diffs := map[string]diff{}
	var rest []revision
	for _, commit := range commits {
		if b := commit.batch; b != nil {
			b.once.Do(func() {
				if all, whole := compare(context.WithoutCancel(ctx), tree.dir(), b.commits); whole {
					b.diffs = all
				}
			})
			if b.diffs != nil {
				diffs[commit.hash] = b.diffs[commit.hash]
				continue
			}
		}
		rest = append(rest, commit)
	}
	if len(rest) > 0 {
		compared, _ := compare(ctx, tree.dir(), rest)
		maps.Copy(diffs, compared)
	}
	return diffs
}

func compare(ctx context.Context, dir string, commits []revision) (diffs map[string]diff, whole bool) {
	var hashes, comparisons []string
	for _, commit := range commits {
		hashes, comparisons = append(hashes, commit.hash), append(comparisons, commit.comparison())
	}
	ids := start(func() map[string]string { return PatchIDs(ctx, dir, hashes) })
	changes, whole := askLong(ctx, dir, comparisons, diffTree("-z", "--raw", "--numstat")...)
	files := parseChanges(changes)
	diffs = map[string]diff{}
	for _, hash := range hashes {
		diffs[hash] = diff{patchID: ids()[hash], files: files[hash][:min(len(files[hash]), maxCommitFiles)]}
	}
	return diffs, whole && ids() != nil
}

// comparison names the diff that shows what is new in a commit.
func (r revision) comparison() string {
	return strings.TrimSpace(r.hash + " " + r.amends)
}

// withoutAmended lets each amend take the place of the commit that it replaced.
func withoutAmended(credited []*candidate) []*candidate {
	var kept []*candidate
	for _, commit := range credited {
		if at := slices.IndexFunc(kept, func(old *candidate) bool { return old.hash == commit.amends }); at >= 0 {
			kept[at] = commit
		} else {
			kept = append(kept, commit)
		}
	}
	return kept
}
