package blame

import (
	"context"
	"errors"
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

// creation is [texts.changeOf] for a file that git takes to be new. Between two commits it may have had other names.
func (x *texts) creation(ctx context.Context, commit coderepo.Logged, path string, lines []*source.Line) (*change, error) {
	names, created, err := x.movesTo(ctx, commit, path)
	if err == nil && !created && len(lines) > 0 {
		var more []string
		more, err = x.resembling(ctx, commit, lines)
		names = append(names, more...)
	}
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		c, err := x.changeOf(ctx, commit, path, name, names...)
		if err != nil || len(c.base.lines) > 0 {
			return c, err
		}
	}
	return x.changeOf(ctx, commit, path, "", names...)
}

// changeAt is [texts.changeOf] for a file that may have had another name before the commit.
func (x *texts) changeAt(ctx context.Context, commit coderepo.Logged, path string) (*change, error) {
	c, err := x.changeOf(ctx, commit, path, path)
	if err != nil || len(c.base.lines) > 0 {
		return c, err
	}
	return x.creation(ctx, commit, path, nil)
}

// movesTo returns the names from which turns moved a file, the last first, and whether a turn wrote it under one of them.
func (x *texts) movesTo(ctx context.Context, commit coderepo.Logged, path string) (former []string, created bool, err error) {
	for name := path; ; {
		record, err := x.recordOf(ctx, name)
		if err != nil {
			return nil, false, err
		}
		i := slices.IndexFunc(record.edits, func(e *edit) bool {
			return e.file.Change == entry.Created && !e.file.Seen && (commit.Hash == "" || !e.turn.Time.After(commit.Time))
		})
		if i < 0 {
			return former, false, nil
		}
		creator := record.edits[i]
		name = x.movedFrom(creator.turn, creator.file)
		if name == "" || name == path || slices.Contains(former, name) {
			return former, len(creator.hashes) > 0, nil
		}
		former = append(former, name)
	}
}

// resembling returns the files that are gone, and to which a turn added what is mostly in some lines.
func (x *texts) resembling(ctx context.Context, commit coderepo.Logged, lines []*source.Line) (names []string, err error) {
	recent, err := x.recentBefore(ctx, commit)
	telling := map[string]bool{} // by the hash of each line
	for _, line := range lines {
		telling[line.Hashes()[1]] = !line.Everyday()
	}
	for _, item := range recent {
		for _, file := range item.Files {
			name, here := x.Repository.Path(item.Entry, file)
			if !here || file.Seen || slices.Contains(names, name) || !mostlyIn(file.LineHashes, telling) {
				continue
			}
			if _, err := x.Checkout.Content(ctx, commit.Hash, name); errors.Is(err, coderepo.ErrNoFile) {
				names = lists.Union(names, name)
			}
		}
	}
	return names, err
}

func mostlyIn(hashes []string, telling map[string]bool) bool {
	shared, proofs := 0, 0
	for _, hash := range hashes {
		if tells, isThere := telling[hash]; isThere {
			shared++
			if tells {
				proofs++
			}
		}
	}
	return 2*shared > len(hashes) && proofs >= min(2, len(hashes))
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
