package blame

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/source"
)

// Added returns, by file, the lines whose text a commit brings: not those that it only moves or reformats. A merge has none.
func (t *Tracer) Added(ctx context.Context, commit coderepo.Logged) ([]File, error) {
	a := &answer{Tracer: t}
	var files []*File
	set, err := t.changeset(ctx, commit)
	if err != nil {
		return nil, err
	}
	err = t.eachChange(ctx, set, func(c *change, trails []*trail, lines []*source.Line) error {
		file := &File{Path: c.path}
		for i, trail := range trails {
			if writing(trail.story()) != nil {
				file.Lines = append(file.Lines, a.line(i+1, lines[i], trail))
			}
		}
		if len(file.Lines) > 0 {
			file.count(c.record)
			files = append(files, file)
		}
		return nil
	})
	if err == nil {
		err = a.finish(ctx, files...)
	}
	return lists.Map(files, func(file *File) File { return *file }), err
}

// Contribution is a turn whose work a commit holds.
type Contribution struct {
	index.Item
	Link  Link
	Lines int // how many it wrote or moved
}

// Behind returns the turns that wrote, moved or removed what a commit changes, whatever the filter.
func (t *Tracer) Behind(ctx context.Context, commit coderepo.Logged) ([]Contribution, error) {
	set, err := t.changeset(ctx, commit)
	if err != nil {
		return nil, err
	}
	return t.BehindFiles(ctx, set)
}

// BehindFiles is [Tracer.Behind] for some of a commit's files. A set without a hash is of the work tree.
func (t *Tracer) BehindFiles(ctx context.Context, set coderepo.Changeset) (found []Contribution, err error) {
	add := func(e *edit, byCommand bool) {
		i := slices.IndexFunc(found, func(c Contribution) bool { return c.ID == e.turn.ID && c.Member == e.turn.Member })
		if i < 0 {
			i, found = len(found), append(found, Contribution{Item: e.turn.Item, Link: ByCommand})
		}
		found[i].Lines++
		if !byCommand {
			found[i].Link = ByContent
		}
	}
	err = t.eachChange(ctx, set, func(c *change, trails []*trail, lines []*source.Line) error {
		for _, trail := range trails {
			for _, e := range trail.story() {
				if e.by != nil {
					add(e.by, e.byCommand)
				}
			}
		}
		removers, err := c.removers(ctx, lines)
		for _, e := range removers {
			add(e, false)
		}
		return err
	})
	return found, err
}

// changeset gives a merge no files.
func (t *Tracer) changeset(ctx context.Context, commit coderepo.Logged) (set coderepo.Changeset, err error) {
	if set.Logged = commit; len(commit.Parents) < 2 {
		set.Files, err = t.Checkout.Changes(ctx, commit.Hash)
	}
	return set, err
}

// eachChange explains each text file of a commit, with a trail for each of its lines.
func (t *Tracer) eachChange(ctx context.Context, set coderepo.Changeset, use func(*change, []*trail, []*source.Line) error) (err error) {
	t.history = true // so that no turn is passed over that only moved lines
	for _, changed := range set.Files {
		if err == nil {
			err = t.explainFile(ctx, set.Logged, changed, use)
		}
	}
	return err
}

func (t *Tracer) explainFile(ctx context.Context, commit coderepo.Logged, file coderepo.Changed, use func(*change, []*trail, []*source.Line) error) error {
	content, err := t.Checkout.Content(ctx, commit.Hash, file.Path)
	if err != nil && !errors.Is(err, coderepo.ErrNoFile) {
		return ignoreNoText(err)
	}
	x := t.textsFor(file.Path, content)
	lines := x.table.Split(content)
	var c *change
	if file.OldPath != file.Path {
		c, err = x.arrival(ctx, commit, file.Path, file.OldPath, lines)
	} else {
		c, err = x.changeOf(ctx, commit, file.Path, file.OldPath)
	}
	if err != nil {
		return err
	}
	nodes, err := c.explain(ctx, lines)
	f, trails := follower{onward: func(*trail, *change) {}}, make([]*trail, len(nodes))
	for i := range nodes {
		trails[i] = &trail{}
		f.follow(trails[i], &nodes[i], Place{file.Path, i + 1})
	}
	return cmp.Or(err, use(c, trails, lines))
}

func ignoreNoText(err error) error {
	if coderepo.IsNoText(err) {
		return nil
	}
	return err
}

// removers finds the edits that only took something away, and so left no line to be known by:
// the last deleted the file, or all that one removed is what the commit removes.
func (c *change) removers(ctx context.Context, after []*source.Line) (found []*edit, err error) {
	has, claimed := source.KeysOf(after), source.Set{}
	for i, e := range c.candidates() {
		if len(c.lost) == 0 || len(e.hashes) > 0 || e.file.Seen {
			continue
		}
		if e.file.Change == entry.Deleted {
			if i == 0 && len(after) == 0 {
				found = append(found, e)
			}
			continue
		}
		removed, err := c.removedBy(ctx, e)
		if err != nil {
			return nil, err
		}
		isLeft := func(l *source.Line) bool { return !c.gone.Has(l.Key) }
		tells := func(l *source.Line) bool { return !has.Has(l.Key) && !claimed.Has(l.Key) }
		if slices.ContainsFunc(removed, tells) && !slices.ContainsFunc(removed, isLeft) {
			found = append(found, e)
			for _, line := range removed {
				claimed.Add(line.Key)
			}
		}
	}
	return found, nil
}

// removedBy returns the telling lines that an edit removed: by its diffs, or else by the turn's commits, if git still has them.
func (c *change) removedBy(ctx context.Context, e *edit) ([]*source.Line, error) {
	removed := slices.Clone(e.removed)
	for _, made := range e.turn.Commits {
		if e.hasDiff || made.PatchID == "" {
			continue
		}
		own := &change{texts: c.texts, commit: coderepo.Logged{Hash: made.Hash}}
		_, lost, err := own.difference(ctx, c.base.path)
		if err != nil {
			return nil, err
		}
		removed = append(removed, lost...)
	}
	return slices.DeleteFunc(removed, (*source.Line).Everyday), nil
}
