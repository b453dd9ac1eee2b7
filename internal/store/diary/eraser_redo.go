package diary

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/audit"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// plan is how a log must change, by entry.
type plan struct {
	purge, delete map[string]repo.Name
	drop          map[string]bool      // what is not sent of them goes without a trace
	mend          map[string]int       // with the number of the first commit that changes
	began         map[string]time.Time // of those
	mender        func(repo.Written) (repo.Revision, error)
}

func newPlan() *plan {
	return &plan{
		purge: map[string]repo.Name{}, delete: map[string]repo.Name{}, drop: map[string]bool{}, mend: map[string]int{}, began: map[string]time.Time{},
	}
}

// redo writes the log again as planned, and moves no ref. Up to a cut, others
// may know its positions, so what must go becomes a stub. The erasures come
// next, ahead of all that may be held back. The rest is simply written anew.
func (c *correction) redo(ctx context.Context, p *plan) error {
	if len(p.purge)+len(p.delete)+len(p.drop)+len(p.mend) == 0 {
		return nil
	}
	if err := c.log.reopen(ctx); err != nil {
		return err
	}
	cut, err := c.cut(p)
	if err != nil {
		return err
	}
	base, err := c.log.repo.CommitNumber(ctx, c.tip, cut)
	if err != nil {
		return err
	}
	log, err := c.eraseUpTo(ctx, p, base, cut)
	if err != nil {
		return err
	}
	for written, err := range c.log.repo.Revisions(ctx, base, c.tip) {
		if err == nil {
			err = c.repeat(log, p, written)
		}
		if err != nil {
			return err
		}
	}
	for _, id := range slices.Sorted(maps.Keys(p.delete)) {
		if err := log.Repeat(repo.Revision{Op: repo.OpDelete, Name: p.delete[id]}); err != nil {
			return err
		}
	}
	c.tip, err = log.Flush()
	return err
}

// cut returns the number of the last commit that keeps its position.
func (c *correction) cut(p *plan) (int, error) {
	if !c.publishes() {
		end, err := c.log.repo.PositionOf(c.tip)
		return end.Seq, err
	}
	cut := c.exposure.Fixed
	for id := range p.drop {
		if first := c.born[id]; first > 0 {
			cut = min(cut, first-1)
		}
	}
	return max(cut, c.lastKept()), nil
}

// lastKept returns the number of the last commit whose position the remote or the roster knows.
func (c *correction) lastKept() int {
	last := c.exposure.Sent
	for _, pin := range c.log.roster.Member(c.log.writer.Member).Pins() {
		last = max(last, pin.Seq)
	}
	return last
}

// eraseUpTo returns the log up to base with the planned stubs, and the purges and scrubs that account for them.
func (c *correction) eraseUpTo(ctx context.Context, p *plan, base repo.Hash, cut int) (*repo.Log, error) {
	r := c.log.repo
	stubbed, scrubbed, err := c.stubsUpTo(p, base, cut)
	if err == nil && len(stubbed) > 0 {
		c.destroys = true
		err = c.log.checkSound(ctx, slices.Collect(maps.Keys(p.purge))...)
	}
	if err != nil {
		return nil, err
	}
	log, err := r.Erase(ctx, c.log.writer, base, stubbed)
	for _, id := range slices.Sorted(maps.Keys(p.purge)) {
		if err == nil {
			err = log.Repeat(repo.Revision{Op: repo.OpPurge, Name: p.purge[id]})
		}
	}
	if err != nil || len(scrubbed) == 0 {
		return log, err
	}
	for written, err := range r.Revisions(ctx, repo.Hash{}, base) {
		if err == nil && scrubbed[written.Name.ID] && !written.Stub {
			if !written.Op.Removes() {
				written.Revision, err = p.mender(written)
				written.Op = repo.OpScrub
			}
			err = errors.Join(err, log.Repeat(written.Revision))
		}
		if err != nil {
			return nil, err
		}
	}
	return log, nil
}

func (c *correction) stubsUpTo(p *plan, base repo.Hash, cut int) (stubbed, scrubbed map[string]bool, err error) {
	stubbed, scrubbed = map[string]bool{}, map[string]bool{}
	tree, err := c.log.repo.TreeOf(base)
	files := c.log.repo.Tree(tree)
	for id, name := range p.purge {
		_, found, unread := files.Find(name.Time, id)
		err = errors.Join(err, unread)
		if found {
			stubbed[id] = true
		}
	}
	for id, first := range p.mend {
		if first <= cut {
			stubbed[id], scrubbed[id] = true, true
			c.given = append(c.given, orders.Order{Kind: orders.Masked, ID: id, Began: p.began[id].UTC()})
		} else if c.destroys {
			c.erased = append(c.erased, id)
		}
	}
	return stubbed, scrubbed, err
}

// repeat writes a commit from after the cut again, unless it goes.
func (c *correction) repeat(log *repo.Log, p *plan, w repo.Written) (err error) {
	id := w.Name.ID
	accountsForStubs := w.Op.Erases() && c.born[id] == 0
	dropped := p.drop[id] && !w.Op.Removes() && !accountsForStubs
	if w.Stub || dropped {
		return nil
	}
	if _, mended := p.mend[id]; mended && !w.Op.Removes() {
		w.Revision, err = p.mender(w)
	}
	if w.Op == repo.OpScrub && !accountsForStubs {
		w.Op = repo.OpAmend
	}
	if err != nil {
		return err
	}
	return log.Repeat(w.Revision)
}

// reopen lets a member who was removed, or whose key was, erase from their own clone, as who they last were.
func (o *ownLog) reopen(ctx context.Context) error {
	if o.closed == nil {
		return nil
	}
	for commit, err := range o.repo.Newest(ctx, o.roster.Commit) {
		if err != nil {
			return err
		}
		roster, err := team.Load(o.repo, commit.Hash)
		if err != nil {
			return err
		}
		if writer, closed := o.Diary.writer(roster); closed == nil && writer.Member == o.Member {
			o.writer, o.closed = writer, nil
			o.sealer, err = o.newSealer(roster)
			return err
		}
	}
	return o.closed
}

// checkSound comes before a log is signed again, which would vouch for a forgery or hide a cut.
func (o *ownLog) checkSound(ctx context.Context, erasing ...string) error {
	if o.closed != nil {
		return o.closed
	}
	problems, err := audit.VerifyOwn(ctx, o.repo, o.writer, erasing...)
	if len(problems) > 0 {
		return fmt.Errorf("your log in diary %s does not verify, so it is not signed again (%w): see `git diary audit --verify`",
			o.Name, problems[0])
	}
	return err
}

// destroy makes some moves and changes some settings, and destroys all else that
// may hold the old content. The caller holds both of the diary's locks.
func (d *Diary) destroy(ctx context.Context, settings map[string]string, moves []repo.RefUpdate) error {
	refs, err := d.repo.Refs("")
	if err != nil {
		return err
	}
	for name, commit := range refs {
		branch := strings.Replace(name, repo.MarkRef(""), "refs/heads/", 1)
		moved := slices.ContainsFunc(moves, func(move repo.RefUpdate) bool { return move.Name == name })
		if !moved && branch != repo.RosterRef && !strings.HasPrefix(branch, repo.LogRefs) {
			moves = append(moves, repo.RefUpdate{Name: name, Old: commit})
		}
	}
	// Before, in case we are killed; after, in case a query has filled it meanwhile.
	if err := d.shelf.dropCache(); err != nil {
		return err
	}
	return errors.Join(d.repo.Rewrite(ctx, settings, moves...), d.shelf.dropCache())
}
