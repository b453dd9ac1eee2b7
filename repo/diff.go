package repo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// Limits on one comparison. Trees can repeat each other, so a few small
// objects could otherwise stand for billions of paths.
const (
	maxTreeDepth = 8
	maxDiffPaths = 2_000_000
)

// Difference is a file that differs between two trees. A zero Hash means absent.
type Difference struct {
	Path     string
	Old, New Hash
}

// Diff returns the files that differ between two trees, in order of path.
// From the zero Hash it lists all files.
func (r *Repo) Diff(from, to Hash) ([]Difference, error) {
	job := &diffJob{from: from, to: to, budget: maxDiffPaths}
	if err := r.diff([]*diffJob{job}); err != nil {
		return nil, err
	}
	return job.changes, job.err
}

type diffJob struct {
	from, to Hash
	budget   int // paths that may still be looked at
	changes  []Difference
	err      error
}

type folderPair struct {
	job      *diffJob
	prefix   string
	from, to Hash
}

// diff compares many pairs of trees one level at a time, so that git gets its
// requests in bulk. Folders with equal hashes are never read.
func (r *Repo) diff(jobs []*diffJob) error {
	var level []folderPair
	for _, job := range jobs {
		if job.from != job.to {
			level = append(level, folderPair{job: job, from: job.from, to: job.to})
		}
	}
	for len(level) > 0 {
		var err error
		if level, err = r.compareAll(level); err != nil {
			return err
		}
	}
	for _, job := range jobs {
		slices.SortFunc(job.changes, func(a, b Difference) int { return strings.Compare(a.Path, b.Path) })
	}
	return nil
}

type parsedTree struct {
	nodes []Node
	err   error
}

// compareAll returns the folders that differ one level down. It holds two trees
// at a time, however large and many they are. In a log, a pair mostly starts
// from the tree that the one before it ended with, which is then read once.
func (r *Repo) compareAll(pairs []folderPair) (next []folderPair, err error) {
	var wanted []Hash
	ready := make([]int, len(pairs)) // how many trees are read when a pair can be compared
	for i, pair := range pairs {
		for _, hash := range []Hash{pair.from, pair.to} {
			if !hash.IsZero() && (len(wanted) == 0 || wanted[len(wanted)-1] != hash) {
				wanted = append(wanted, hash)
			}
		}
		ready[i] = len(wanted)
	}
	var last, beforeLast parsedTree
	done := 0
	err = r.objects.each(plumbing.TreeObject, wanted, func(i int, data []byte, err error) {
		beforeLast, last = last, parsedTree{nodes: beforeLast.nodes[:0], err: err}
		if err == nil {
			last.nodes, last.err = parseTree(last.nodes, wanted[i], data)
		}
		for ; done < len(pairs) && ready[done] == i+1; done++ {
			from, to := beforeLast, last
			if pair := pairs[done]; pair.from.IsZero() {
				from = parsedTree{}
			} else if pair.to.IsZero() {
				from, to = last, parsedTree{}
			}
			next = append(next, pairs[done].compare(from, to)...)
		}
	})
	return next, err
}

// compare notes the files that differ, and returns the folders that do.
func (p folderPair) compare(from, to parsedTree) (folders []folderPair) {
	if err := cmp.Or(from.err, to.err); err != nil {
		p.job.err = err
		return nil
	}
	for before, after := from.nodes, to.nodes; len(before)+len(after) > 0; {
		if len(before) > 0 && len(after) > 0 && before[0] == after[0] {
			before, after = before[1:], after[1:]
			continue
		}
		var node Node
		var change Difference
		inBefore := len(after) == 0 || len(before) > 0 && compareNodes(before[0], after[0]) <= 0
		inAfter := len(before) == 0 || len(after) > 0 && compareNodes(before[0], after[0]) >= 0
		if inBefore {
			node, change.Old, before = before[0], before[0].Hash, before[1:]
		}
		if inAfter {
			node, change.New, after = after[0], after[0].Hash, after[1:]
		}
		change.Path = p.prefix + strings.Clone(node.Name) // or it would keep the whole tree alive
		p.job.budget--
		if p.job.budget < 0 || strings.Count(change.Path, "/") > maxTreeDepth {
			p.job.err = fmt.Errorf("tree %s changes too many files, or is nested too deeply", p.job.to)
			return nil
		}
		if node.Dir {
			folders = append(folders, folderPair{p.job, change.Path + "/", change.Old, change.New})
		} else {
			p.job.changes = append(p.job.changes, change)
		}
	}
	return folders
}

// ChangedFiles gives one file for each entry that differs between two trees of a log; without a Blob if it is gone.
func (r *Repo) ChangedFiles(from, to Hash) (files []File, err error) {
	diffs, err := r.Diff(from, to)
	place := map[string]int{}
	for _, diff := range diffs {
		name, ok := ParseName(diff.Path)
		i, seen := place[name.ID]
		switch {
		case ok && !seen:
			place[name.ID], files = len(files), append(files, File{Name: name, Blob: diff.New})
		case ok && !diff.New.IsZero():
			files[i] = File{Name: name, Blob: diff.New}
		}
	}
	return files, err
}
