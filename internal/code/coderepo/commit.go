package coderepo

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
)

const (
	maxCommits     = 100
	maxCommitFiles = 2000
)

// CommitInfo is what a commit says about itself.
type CommitInfo struct {
	Hash, Subject, Body string
	CommitTime          time.Time // in the zone that the commit gives
}

// Commit returns the work in one commit. A merge has no files.
func (f *Finder) Commit(ctx context.Context, dir, rev string) (Work, CommitInfo, error) {
	tree := f.open(ctx, f.folder(absolute(dir)).top)
	if tree == nil {
		return Work{}, CommitInfo{}, fmt.Errorf("%s is %w", dir, ErrNoRepository)
	}
	output, err := ask(ctx, tree.Root, "log", "-1", "--format=%H%x00%s%x00%cI%x00%b", "--end-of-options", rev+"^{commit}", "--")
	if err != nil {
		return Work{}, CommitInfo{}, fmt.Errorf("cannot read commit %q in %s: %w", rev, tree.Root, err)
	}
	fields := strings.SplitN(validText(output), "\x00", 4)
	if len(fields) < 4 {
		return Work{}, CommitInfo{}, fmt.Errorf("%q names no commit in %s", rev, tree.Root)
	}
	info := CommitInfo{Hash: fields[0], Subject: fields[1], Body: strings.TrimSpace(fields[3])}
	info.CommitTime, _ = time.Parse(time.RFC3339, fields[2])

	branch := start(func() string { return f.Branch(ctx, tree.Root) })
	added := start(func() map[string][]string { return addedLines(ctx, tree.Root, info.Hash) })
	diff := diffsOf(ctx, tree, []revision{{hash: info.Hash}})[info.Hash]
	return commitWork(tree.Project, info, branch(), diff, added()), info, nil
}

func commitWork(project Project, info CommitInfo, branch string, diff diff, code map[string][]string) Work {
	work := Work{
		Project: project, Branch: branch, Dirs: []string{project.Root}, Code: code, Files: diff.files,
		Commits: []entry.Commit{{Hash: info.Hash, Subject: info.Subject, PatchID: diff.patchID}},
	}
	for i, file := range work.Files {
		work.Files[i].Path = validText(file.Path)
		work.Dirs = append(work.Dirs, filepath.Dir(filepath.Join(project.Root, file.Path)))
	}
	work.Dirs = distinct(work.Dirs)
	return work
}

// CommitsSince returns the latest commits that were made in a folder's
// worktree since the given time, oldest first. Pulled commits are not among them.
func (f *Finder) CommitsSince(ctx context.Context, dir string, since time.Time) []entry.Commit {
	tree := f.repository(ctx, f.folder(absolute(dir)))
	if tree == nil || since.IsZero() {
		return nil
	}
	since = since.Truncate(time.Second)
	made := f.reflog(ctx, tree, since.Add(-slack), true)
	if _, logged := tree.reflogFile(); !logged {
		made = f.authored(ctx, tree, since, true)
	}
	var kept []revision
	for _, commit := range made {
		kept = slices.DeleteFunc(kept, func(old revision) bool { return old.hash == commit.amends })
		if !commit.time.Before(since) {
			kept = append(kept, commit)
		}
	}
	var commits []entry.Commit
	var hashes []string
	for _, commit := range kept[max(len(kept)-maxCommits, 0):] {
		commits = append(commits, entry.Commit{Hash: commit.hash, Subject: commit.subject})
		hashes = append(hashes, commit.hash)
	}
	ids := PatchIDs(ctx, tree.dir(), hashes)
	for i := range commits {
		commits[i].PatchID = ids[commits[i].Hash]
	}
	return commits
}
