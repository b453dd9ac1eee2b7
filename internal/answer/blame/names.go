package blame

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/source"
)

// changeOf prepares to explain what a commit did to a file, which had the given path before it, or none.
func (x *texts) changeOf(ctx context.Context, commit coderepo.Logged, path, oldPath string, names ...string) (*change, error) {
	c := &change{texts: x, commit: commit, path: path, base: base{path: oldPath}}
	var err error
	if oldPath != "" {
		if c.base.lines, err = x.linesAt(ctx, c.parent(), oldPath); err != nil {
			return nil, err
		}
	}
	c.base.time = sync.OnceValue(func() (last time.Time) {
		if oldPath == "" {
			return last
		}
		if commits, _ := x.Checkout.Log(ctx, c.parent(), 1, oldPath); len(commits) > 0 {
			last = commits[0].Time
		}
		return last
	})
	c.record, err = x.recordOf(ctx, lists.Union([]string{path, oldPath}, names...)...)
	return c, err
}

// arrival is [texts.changeOf] for a file that a commit brings to a path: renamed, as git sees
// it, from an old path, or else new. Between two commits it may have had names that git never saw.
func (x *texts) arrival(ctx context.Context, commit coderepo.Logged, path, oldPath string, lines []*source.Line, names ...string) (*change, error) {
	names, err := x.withMoves(ctx, commit, lists.Union([]string{path, oldPath}, names...))
	if err != nil {
		return nil, err
	}
	c, err := x.firstWithBase(ctx, commit, path, oldPath, names)
	if err != nil {
		return nil, err
	}
	sources, renamed, err := c.sourcesOf(ctx, lines)
	if err != nil || len(sources) == 0 {
		return c, err
	}
	own := names
	if renamed != "" {
		if own, err = x.withMoves(ctx, commit, lists.Union(own, renamed)); err != nil {
			return nil, err
		}
	}
	if names, err = x.withMoves(ctx, commit, lists.Union(names, sources...)); err != nil {
		return nil, err
	}
	// A file that a turn wrote anew has no base, though it may hold parts of others.
	isWhole := func(e *edit) bool { return slices.ContainsFunc(e.hunks, func(h *hunk) bool { return h.whole }) }
	if slices.ContainsFunc(c.candidates(), func(e *edit) bool { return e.file.Change == entry.Created && isWhole(e) }) {
		c, err = x.changeOf(ctx, commit, path, c.base.path, names...)
	} else {
		c, err = x.firstWithBase(ctx, commit, path, c.base.path, names)
	}
	if err == nil {
		c.sources = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(own, name) })
	}
	return c, err
}

// firstWithBase takes for a file's old path, unless that is known, the first of its names that the commit does away with.
func (x *texts) firstWithBase(ctx context.Context, commit coderepo.Logged, path, oldPath string, names []string) (*change, error) {
	for _, name := range names[1:] {
		if oldPath == "" && !x.has(ctx, commit.Hash, name) && x.has(ctx, parentOf(commit), name) {
			oldPath = name
		}
	}
	return x.changeOf(ctx, commit, path, oldPath, names...)
}

func (x *texts) has(ctx context.Context, revision, path string) bool {
	_, err := x.Checkout.Content(ctx, revision, path)
	return !errors.Is(err, coderepo.ErrNoFile)
}

// changeAt is [texts.changeOf] for a file that turns may have brought to its path since the commit before.
func (x *texts) changeAt(ctx context.Context, commit coderepo.Logged, path string) (*change, error) {
	if x.has(ctx, parentOf(commit), path) {
		return x.changeOf(ctx, commit, path, path)
	}
	return x.arrival(ctx, commit, path, "", nil)
}

// withMoves adds to a file's names those from which turns moved it.
func (x *texts) withMoves(ctx context.Context, commit coderepo.Logged, names []string) ([]string, error) {
	for i := 0; i < len(names); i++ {
		record, err := x.recordOf(ctx, names[i])
		if err != nil {
			return nil, err
		}
		for _, e := range record.edits {
			if e.file.Change == entry.Created && (commit.Hash == "" || !e.turn.Time.After(commit.Time)) {
				names = lists.Union(names, x.movedFrom(e.turn, e.file))
			}
		}
	}
	return names, nil
}
