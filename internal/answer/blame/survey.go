package blame

import (
	"context"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/source"
)

// survey tells, without following any line, where in a history a writer can be known.
type survey struct {
	commits []coderepo.Changeset // since the first turn, or all if there are notes
	noted   map[string][]string  // paths, by commit
	touched map[string]bool      // paths that a turn or a note names, and their later names
	since   time.Time            // no turn is as old
}

func (t *Tracer) survey(ctx context.Context, revisions string) (s survey, err error) {
	const clockSlack = 24 * time.Hour
	s.touched, s.since = map[string]bool{}, time.Now()
	if s.noted, err = t.notes.Files(ctx); err != nil {
		return s, err
	}
	files, err := t.Repository.Files(ctx)
	if err != nil {
		return s, err
	}
	first, err := t.Diary.Evidence(ctx, index.Filter{Files: append([]index.File{}, files...), Oldest: true, Limit: 1})
	if err != nil {
		return s, err
	}
	if len(first) > 0 {
		s.since = first[0].Time.Add(-clockSlack)
	}
	for _, file := range files {
		s.touched[t.pathOf(file)] = true
	}
	reach := s.since
	for _, paths := range s.noted {
		reach = time.Time{}
		for _, path := range paths {
			s.touched[path] = true
		}
	}
	s.commits, err = t.Checkout.Changesets(ctx, revisions, reach)
	for _, commit := range s.commits {
		s.follow(commit.Files)
	}
	return s, err
}

func (t *Tracer) pathOf(file index.File) string {
	path, _ := t.Repository.Path(&entry.Entry{Origin: file.Origin}, entry.File{Path: file.Path})
	return path
}

// follow takes in the files that were renamed.
func (s survey) follow(files []coderepo.Changed) {
	for _, file := range files {
		if s.touched[file.OldPath] {
			s.touched[file.Path] = true
		}
	}
}

// strays is the lines that turns added to files which are gone. Git may know such a file only by a later name.
type strays struct {
	byHash map[string][]int // indexes into sizes
	sizes  []int
}

func (t *Tracer) strays(ctx context.Context, gone []string) (strays, error) {
	s := strays{byHash: map[string][]int{}}
	slices.Sort(gone)
	items, err := t.Diary.Evidence(ctx, index.Filter{Files: t.Repository.Names(gone...)})
	for _, item := range items {
		for _, file := range item.Files {
			path, _ := t.Repository.Path(item.Entry, file)
			if _, isGone := slices.BinarySearch(gone, path); isGone {
				for _, hash := range file.LineHashes {
					s.byHash[hash] = append(s.byHash[hash], len(s.sizes))
				}
				s.sizes = append(s.sizes, len(file.LineHashes))
			}
		}
	}
	return s, err
}

// mayBeIn reports whether a text has most of what some turn added to one of them.
func (s strays) mayBeIn(text string) bool {
	if len(s.byHash) == 0 {
		return false
	}
	shared, seen := map[int]int{}, map[string]bool{}
	for _, line := range source.NewTable(source.Style{}).Split(text) {
		hash := line.Hashes()[1]
		for _, i := range s.byHash[hash] {
			if !seen[hash] {
				shared[i]++
			}
			if 2*shared[i] > s.sizes[i] && !line.Everyday() {
				return true
			}
		}
		seen[hash] = true
	}
	return false
}

// SideBySide does some pieces of work on all processors, each with a tracer of its own.
func (t *Tracer) SideBySide(ctx context.Context, count int, work func(ctx context.Context, t *Tracer, i int) error) error {
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(count, runtime.GOMAXPROCS(0)) {
		group.Go(func() error {
			own, err := Open(ctx, t.Diary, t.Checkout.Root)
			if err != nil {
				return err
			}
			defer own.Close()
			own.notes = t.notes
			for i := int(taken.Add(1)); i <= count && err == nil; i = int(taken.Add(1)) {
				err = work(ctx, own, i-1)
			}
			return err
		})
	}
	return group.Wait()
}

// EachAdded returns what convert makes of [Tracer.Added] for the commits of a range, oldest first, and what
// a reader should know. It leaves out commits whose lines can have no writer. convert is called concurrently.
func EachAdded[T any](ctx context.Context, t *Tracer, revisions string, convert func(coderepo.Logged, []File) T) (all []T, caveats []string, err error) {
	s, err := t.survey(ctx, revisions)
	if err != nil {
		return nil, nil, err
	}
	mayHaveWriter := func(file coderepo.Changed) bool { return s.touched[file.Path] || file.OldPath != file.Path }
	commits := slices.DeleteFunc(s.commits, func(c coderepo.Changeset) bool {
		return s.noted[c.Hash] == nil && (c.Time.Before(s.since) || !slices.ContainsFunc(c.Files, mayHaveWriter))
	})
	all = make([]T, len(commits))
	err = t.SideBySide(ctx, len(commits), func(ctx context.Context, t *Tracer, i int) error {
		files, err := t.Added(ctx, commits[i].Logged)
		all[i] = convert(commits[i].Logged, files)
		return err
	})
	isCut := func(c coderepo.Changeset) bool { return len(c.Parents) == 0 && t.Checkout.Lacks(ctx, c.Hash, ".") }
	if slices.ContainsFunc(commits, isCut) {
		caveats = append(caveats, shallowClone)
	}
	return all, append(caveats, t.notes.Problems()...), err
}

const shallowClone = "This clone lacks some earlier history, so some lines may lack their writer. `git fetch --unshallow` gets the rest."
