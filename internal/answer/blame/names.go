package blame

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/source"
)

// recentTurns is how far back a name that git never saw is sought.
const recentTurns = 200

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
	sources, err := c.sourcesOf(ctx, lines)
	if err != nil || len(sources) == 0 {
		return c, err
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
		c.sources = slices.DeleteFunc(sources, func(name string) bool { return !x.has(ctx, commit.Hash, name) })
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

// sourcesOf returns the files that have lost, to some lines, what turns wrote in them: a person has renamed or split those.
func (c *change) sourcesOf(ctx context.Context, lines []*source.Line) (names []string, err error) {
	unclaimed := c.unclaimed(lines)
	if len(unclaimed) == 0 {
		return nil, nil
	}
	recent, err := c.recentBefore(ctx, c.commit)
	found := map[string][]*source.Line{}
	for _, item := range recent {
		for _, file := range item.Files {
			name, here := c.Repository.Path(item.Entry, file)
			isWritten := !file.Seen && file.Change != entry.Deleted
			for _, hash := range file.LineHashes {
				if line := unclaimed[hash]; line != nil && here && isWritten && !slices.Contains(found[name], line) {
					found[name] = append(found[name], line)
				}
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		left, unreadable := c.linesAt(ctx, c.commit.Hash, name)
		kept, least := source.KeysOf(left), 3
		if len(left) == 0 {
			before, _ := c.linesAt(ctx, c.parent(), name) // without it the turns' lines must do
			least = min(2, len(unclaimed))
			if slices.ContainsFunc(before, func(l *source.Line) bool { return unclaimed[l.Hashes()[1]] != nil }) {
				least = 1
			}
		}
		if lost := slices.DeleteFunc(found[name], func(l *source.Line) bool { return kept.Has(l.Key) }); len(lost) >= least {
			names = append(names, name)
		}
		err = cmp.Or(err, unreadable)
	}
	slices.SortStableFunc(names, func(a, b string) int { return len(found[b]) - len(found[a]) })
	return names, err
}

// unclaimed returns, by their hashes, the telling lines that neither the base has nor an edit of the file added.
func (c *change) unclaimed(lines []*source.Line) map[string]*source.Line {
	known, edits, unclaimed := source.KeysOf(c.base.lines), c.candidates(), map[string]*source.Line{}
	for _, line := range lines {
		if !known.Has(line.Key) && !line.Everyday() && !slices.ContainsFunc(edits, func(e *edit) bool { return e.has(line) }) {
			unclaimed[line.Hashes()[1]] = line
		}
	}
	return unclaimed
}

// recentBefore returns the repository's last turns before a commit. It remembers them for the commit's next file.
func (t *Tracer) recentBefore(ctx context.Context, commit coderepo.Logged) ([]index.Item, error) {
	if t.recent != nil && t.recentFor == commit.Hash {
		return t.recent, nil
	}
	f := index.Filter{Limit: recentTurns, Kinds: []entry.Kind{entry.KindTurn}}
	if commit.Hash != "" {
		f.To = commit.Time.Add(time.Second)
	}
	var err error
	if f.Files, err = t.Repository.Files(ctx); err != nil {
		return nil, err
	}
	items, err := t.Diary.Evidence(ctx, f)
	t.recent, t.recentFor = append([]index.Item{}, items...), commit.Hash
	return items, err
}
