package landed

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// trees are the work trees in which the user's turns ran. Each is read when it is first needed.
type trees struct {
	*project
	paths map[string]bool // those that the works changed
	read  map[string]*tree
}

type tree struct {
	top   string
	dirty []coderepo.Changed
	turns map[turn]bool // whose work is in those files
}

func newTrees(p *project, works []*work) *trees {
	t := &trees{project: p, paths: map[string]bool{}, read: map[string]*tree{}}
	for _, w := range works {
		for _, path := range slices.Concat(w.changed...) {
			t.paths[path] = true
		}
	}
	return t
}

// of returns the work tree of a turn and its clone, or nil. For a worktree that was removed it may be the one above.
func (t *trees) of(ctx context.Context, row *index.Row) (*tree, *clone) {
	if !row.Own {
		return nil, nil
	}
	top, commonDir := t.topOf(row.Folder())
	c := t.Finder.clones[commonDir]
	if c == nil || !slices.Contains(t.clones, c) {
		return nil, nil
	}
	if _, known := t.read[top]; !known {
		t.read[top] = t.look(ctx, top)
	}
	return t.read[top], c
}

func (t *trees) look(ctx context.Context, top string) *tree {
	dirty, known := t.code.Uncommitted(ctx, top)
	if !known {
		return nil
	}
	found := &tree{top: top, dirty: lists.Keep(dirty, func(file coderepo.Changed) bool { return t.paths[file.Path] }), turns: map[turn]bool{}}
	if len(found.dirty) == 0 {
		return found
	}
	tracer := t.tracerAt(ctx, top)
	if tracer == nil {
		return nil
	}
	writers, err := tracer.BehindFiles(ctx, coderepo.Changeset{Files: found.dirty})
	if err != nil {
		return nil
	}
	for _, writer := range writers {
		found.turns[turn{writer.ID, writer.Member}] = true
	}
	return found
}

// holdUncommitted reports whether a work tree still has changes that the work made since a time.
func (t *trees) holdUncommitted(ctx context.Context, w *work, since time.Time) bool {
	for i, row := range slices.Backward(w.Rows) {
		if len(w.changed[i]) == 0 || row.Time.Before(since) {
			continue
		}
		if found, _ := t.of(ctx, row); found != nil && found.turns[turnOf(row)] {
			return true
		}
	}
	return false
}

// isKnown reports whether the work's last turn ran in a clone that is here, and not in its namesake on another machine.
func (t *trees) isKnown(ctx context.Context, w *work) bool {
	found, c := t.of(ctx, w.last)
	if found == nil {
		return false
	}
	item, err := t.index.Get(ctx, w.last.ID, index.Filter{Own: true})
	return err == nil && item.CloneID != "" && item.CloneID == c.checkout.CloneID()
}

// isThrownAway is asked of work that was never committed as far as anyone knows, and that no work tree has.
func (t *trees) isThrownAway(ctx context.Context, w *work) bool {
	if len(w.Commits) > 0 || !w.isTraceable() || w.told.pull != 0 || !t.isKnown(ctx, w) {
		return false
	}
	found, c := t.of(ctx, w.last)
	branchIsGone := w.Branch != "" && !t.branches[w.Branch]
	// A person or a later turn may have written the lines anew before committing.
	mayHoldIt := func(n *node) bool { return n.mayHold(w) && (!branchIsGone || n.evidence == nil) }
	if !c.stashed.Before(w.Rows[0].Time) || slices.ContainsFunc(t.nodes, mayHoldIt) || !t.sawTrunkSince(w) {
		return false
	}
	return !slices.ContainsFunc(slices.Concat(w.changed...), func(path string) bool { return found.mayKeep(ctx, c, path) })
}

// isTraceable reports whether the work added lines, by which any commit that held it would be found.
func (w *work) isTraceable() bool {
	return len(w.paths) > 0 && slices.ContainsFunc(w.Rows, func(row *index.Row) bool { return row.Added > 0 })
}

// mayKeep reports whether a file is changed, or is one that git ignores.
func (t *tree) mayKeep(ctx context.Context, c *clone, path string) bool {
	if slices.ContainsFunc(t.dirty, func(file coderepo.Changed) bool { return file.Path == path }) {
		return true
	}
	if _, err := os.Lstat(filepath.Join(t.top, path)); err != nil {
		return false
	}
	_, err := c.checkout.Content(ctx, "HEAD", path)
	return err != nil
}

// sawTrunkSince reports whether a merge of the work would show here. One on the forge does so only after a fetch.
func (p *project) sawTrunkSince(w *work) bool {
	if w.told.pull == 0 && w.told.state != Open {
		return len(p.trunks) > 0
	}
	// Whatever has removed the branch's remote copy from a clone that fetched later has brought the trunk up to date too.
	end := ended(w.Rows[len(w.Rows)-1])
	return slices.ContainsFunc(p.clones, func(c *clone) bool {
		return slices.ContainsFunc(c.branches, func(b coderepo.Branch) bool {
			return b.Remote && b.Trunk && slices.ContainsFunc(p.named(b.Tip), func(tip *node) bool { return tip.Time.After(end) })
		})
	})
}

// findDeleted marks as dropped the user's work whose commits a whole clone still has, though on no branch.
func (p *project) findDeleted(ctx context.Context, works []*work) error {
	var hashes []string
	works = lists.Keep(works, func(w *work) bool {
		isUnread := func(n *node) bool { return n.mayHold(w) && n.evidence == nil }
		isOwnCommit := w.last.Own && len(w.Commits) > 0 && w.last.Branch != "HEAD"
		return w.missing && isOwnCommit && w.isTraceable() && p.sawTrunkSince(w) && !slices.ContainsFunc(p.nodes, isUnread)
	})
	lastOf := func(w *work) entry.Commit { return w.Commits[len(w.Commits)-1] }
	for _, w := range works {
		hashes = append(hashes, lastOf(w).Hash)
	}
	for _, c := range p.clones {
		if len(hashes) == 0 || c.gaps != "" || c.commits == nil {
			continue
		}
		present := c.checkout.Present(ctx, hashes)
		for _, w := range works {
			if slices.Contains(present, lastOf(w).Hash) {
				w.fate.State = Dropped
			}
		}
	}
	return ctx.Err()
}
