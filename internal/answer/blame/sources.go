package blame

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/source"
)

// recentTurns is how far back a name that git never saw is sought.
const recentTurns = 200

// sourcesOf returns the files that have lost, to some lines, what turns wrote in them: a person has renamed, joined or split those.
// One that is gone, and gave most of the lines, was renamed.
func (c *change) sourcesOf(ctx context.Context, lines []*source.Line) (names []string, renamed string, err error) {
	unclaimed := c.unclaimed(lines)
	if len(unclaimed) == 0 {
		return nil, "", nil
	}
	found, err := c.writtenIn(ctx, unclaimed)
	for _, name := range slices.Sorted(maps.Keys(found)) {
		left, unreadable := c.leftOf(ctx, name)
		kept, least := source.KeysOf(left), 3
		if len(left) == 0 {
			before, _ := c.linesAt(ctx, c.parent(), name) // without it the turns' lines must do
			least = min(2, len(unclaimed))
			if slices.ContainsFunc(before, func(l *source.Line) bool { return unclaimed[l.Hashes()[1]] != nil }) {
				least = 1
			}
		}
		err = cmp.Or(err, unreadable)
		lost := slices.DeleteFunc(found[name], func(l *source.Line) bool { return kept.Has(l.Key) })
		if len(lost) < least {
			continue
		}
		names = append(names, name)
		if len(left) == 0 && 2*len(lost) > len(unclaimed) {
			renamed = name
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return len(found[b]) - len(found[a]) })
	return names, renamed, err
}

// writtenIn returns those of some lines, given by their hashes, that recent turns wrote in each file.
func (c *change) writtenIn(ctx context.Context, lines map[string]*source.Line) (map[string][]*source.Line, error) {
	recent, err := c.recentBefore(ctx, c.commit)
	found := map[string][]*source.Line{}
	for _, item := range recent {
		for _, file := range item.Files {
			name, here := c.Repository.Path(item.Entry, file)
			isWritten := !file.Seen && file.Change != entry.Deleted
			for _, hash := range file.LineHashes {
				if line := lines[hash]; line != nil && here && isWritten && !slices.Contains(found[name], line) {
					found[name] = append(found[name], line)
				}
			}
		}
	}
	return found, err
}

// leftOf returns the lines that the commit leaves in a file, also if turns have moved that to a third path.
func (c *change) leftOf(ctx context.Context, name string) ([]*source.Line, error) {
	for tried := []string{c.path}; !slices.Contains(tried, name); {
		lines, err := c.linesAt(ctx, c.commit.Hash, name)
		if err != nil || len(lines) > 0 || c.has(ctx, c.commit.Hash, name) {
			return lines, err
		}
		record, err := c.recordOf(ctx, name)
		if err != nil {
			return nil, err
		}
		tried = append(tried, name)
		if i := slices.IndexFunc(record.edits, func(e *edit) bool { return e.file.Change == entry.Deleted }); i >= 0 {
			name = cmp.Or(c.movedTo(record.edits[i].turn, name), name)
		}
	}
	return nil, nil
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
