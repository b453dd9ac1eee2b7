package blame

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/system/git"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/source"
)

// lineage is the history of a file under one of its names.
type lineage struct {
	path     string
	versions map[string]*version // by commit
	newest   *version            // nil if it has none
	oldest   *version
	content  func(hash string) (string, error)
	names    []string // all that the file is known to have had
}

// version is a file as a commit left it, with the trails that have come as far.
type version struct {
	coderepo.Logged
	of      *lineage
	lines   []*source.Line
	read    bool
	oldPath *string // once it is known; "" if the commit created the file
	trails  []*trail
}

// lineageAt returns a path's history up to a revision.
func (w *walk) lineageAt(ctx context.Context, revision, path string) (*lineage, error) {
	key := [2]string{revision, path}
	if known := w.lineages[key]; known != nil {
		return known, nil
	}
	commits, err := w.Checkout.Versions(ctx, revision, w.Since, path)
	l := &lineage{path: path, versions: map[string]*version{}, names: []string{path}, content: w.Checkout.ReadAhead(ctx, path, commits)}
	for _, commit := range commits {
		l.oldest = &version{Logged: commit, of: l}
		l.versions[commit.Hash], l.newest = l.oldest, cmp.Or(l.newest, l.oldest)
	}
	w.lineages[key] = l
	return l, err
}

// gatherNames finds a file's earlier names. A turn may have used one long after
// the file lost it, on a branch that was rebased or merged later.
func (w *walk) gatherNames(ctx context.Context, first *lineage) error {
	const most = 20
	chain := []*lineage{first}
	for l := first; l.oldest != nil && len(l.oldest.Parents) == 0 && len(chain) < most; chain = append(chain, l) {
		oldPath, err := w.oldPathOf(ctx, l.oldest)
		if err == nil && oldPath != "" {
			l, err = w.lineageAt(ctx, l.oldest.Hash+"^", oldPath)
		}
		if err != nil {
			return err
		}
		if oldPath == "" {
			break
		}
	}
	names := lists.Union(lists.Map(chain, func(l *lineage) string { return l.path }))
	for _, l := range chain {
		l.names = names
	}
	return nil
}

// oldPathOf returns the name that git finds a version to have had before its commit.
func (w *walk) oldPathOf(ctx context.Context, v *version) (string, error) {
	if v.oldPath == nil {
		v.oldPath = new("")
		changes, err := w.Checkout.Changes(ctx, v.Hash)
		// Git refuses before a first commit, and where a partial clone lacks a file.
		if err != nil && !git.Exited(err, 128) {
			return "", err
		}
		if i := slices.IndexFunc(changes, func(c coderepo.Changed) bool { return c.Path == v.of.path }); i >= 0 {
			v.oldPath = &changes[i].OldPath
		}
	}
	return *v.oldPath, nil
}

func (w *walk) linesOf(v *version) ([]*source.Line, error) {
	if !v.read {
		content, err := v.of.content(v.Hash)
		if err != nil && !coderepo.IsNoText(err) {
			return nil, err
		}
		v.lines, v.read = w.table.Split(content), true
	}
	return v.lines, nil
}

// changeIn prepares to explain a version. The one before it is nil if the lineage has none.
func (w *walk) changeIn(ctx context.Context, v, before *version) (c *change, err error) {
	l := v.of
	if before != nil {
		c = &change{texts: w.texts, commit: v.Logged, path: l.path, base: base{path: l.path, time: func() time.Time { return before.Time }}}
		if c.base.lines, err = w.linesOf(before); err != nil {
			return nil, err
		}
		if len(c.base.lines) > 0 {
			c.record, err = w.recordOf(ctx, l.names...)
			return c, err
		}
	}
	oldPath := l.path
	if before != nil || len(v.Parents) == 0 {
		if oldPath, err = w.oldPathOf(ctx, v); err != nil {
			return nil, err
		}
	}
	if oldPath != l.path {
		c, err = w.arrival(ctx, v.Logged, l.path, oldPath, v.lines, l.names...)
	} else {
		c, err = w.changeOf(ctx, v.Logged, l.path, oldPath, l.names...)
	}
	w.shallow = w.shallow || err == nil && len(c.base.lines) == 0 && w.Checkout.Lacks(ctx, v.Hash, l.path)
	return c, err
}
