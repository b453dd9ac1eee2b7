package landed

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// work is a [Work] while its fate is sought.
type work struct {
	Work
	fate     *Fate
	project  string
	last     *index.Row // the last turn that changed or committed anything
	outlived bool       // see [record.tell]
	told     told

	// Where its project has a clone.
	changed  [][]string // the files of each row
	paths    []string   // their digests, sorted
	versions [][]*node  // of each commit
	holders  []*node    // other commits that hold any of its turns
	missing  bool       // no branch or work tree has any of it
}

// Fates returns one for each work.
func (f *Finder) Fates(ctx context.Context, filter index.Filter, works []Work) ([]Fate, error) {
	fates, all, wanted := make([]Fate, len(works)), make([]work, 0, len(works)), leadsByProject{}
	for i, given := range works {
		if len(given.Rows) == 0 {
			continue
		}
		w := work{Work: given, fate: &fates[i], project: given.Rows[0].Project}
		w.last = w.Rows[max(0, lastIndex(w.Rows, func(row *index.Row) bool { return row.Files+len(row.Commits) > 0 }))]
		wanted.add(w.Rows[0])
		wanted.add(w.last)
		all = append(all, w)
	}
	if len(all) == 0 {
		return fates, nil
	}
	since := wholeRecord(filter)
	since.From = slices.MinFunc(all, func(a, b work) int { return a.Rows[0].Time.Compare(b.Rows[0].Time) }).Rows[0].Time.Add(-longestPause)
	branches, sessions := whereOpened(works)
	dealers, err := f.index.Dealers(ctx, since, branches, sessions)
	if err != nil {
		return nil, err
	}
	projects, err := f.projects(ctx, filter, wanted)
	if err != nil {
		return nil, err
	}
	r, atHand := newRecord(dealers), map[*project][]*work{}
	for i := range all {
		w := &all[i]
		if p := projects[w.project]; p != nil {
			atHand[p] = append(atHand[p], w)
			continue
		}
		w.told = r.tell(w, isUsualTrunk)
		*w.fate = Fate{State: w.told.alone(w), Pull: w.told.pull}
	}
	for p, works := range atHand {
		if err := p.decide(ctx, r, works); err != nil {
			return nil, err
		}
	}
	return fates, nil
}

// whereOpened returns the branches and sessions in which a turn may have opened the works' pull requests.
func whereOpened(works []Work) (branches, sessions []string) {
	for _, w := range works {
		if w.Branch != "" {
			branches = append(branches, w.Branch)
		}
		for _, row := range w.Rows {
			if len(row.Pulls)+len(row.Dealings) > 0 {
				sessions = append(sessions, row.Session)
			}
		}
	}
	return branches, sessions
}

func (p *project) decide(ctx context.Context, r record, works []*work) error {
	if err := p.gather(ctx, works); err != nil {
		return err
	}
	undone, trees, erased := p.undone(), newTrees(p, works), p.erased(ctx)
	for _, w := range works {
		w.told = r.tell(w, func(branch string) bool { return p.isTrunk(branch) || isUsualTrunk(branch) })
		l := p.landingOf(w, undone)
		*w.fate = Fate{State: p.stateOf(ctx, w, l, trees), Pull: w.told.pull}
		if l.named == nil {
			continue
		}
		merge := l.named.merge
		w.fate.Pull = merge.Pull
		if slices.ContainsFunc(erased, func(n *node) bool { return n == l.named || n.Subject == merge.Title }) {
			continue
		}
		var err error
		if w.fate.Title, _, err = p.mask(ctx, merge.Title, w.last); err != nil {
			return err
		}
	}
	return p.findDeleted(ctx, works)
}

// gather finds each work's commits in the history, and for work that those do not show to be in the trunk, any others that hold it.
func (p *project) gather(ctx context.Context, works []*work) error {
	var rows []*index.Row
	for _, w := range works {
		rows = append(rows, w.Rows...)
	}
	repository := p.tracer(ctx, p.clones[0]).Repository
	changed, err := repository.Changed(ctx, rows)
	if err != nil {
		return err
	}
	var unsettled []*work
	since := time.Time{}
	for _, w := range works {
		w.changed, changed = changed[:len(w.Rows)], changed[len(w.Rows):]
		p.locate(w, repository)
		if w.isSettled() {
			continue
		}
		if unsettled = append(unsettled, w); since.IsZero() || w.Rows[0].Time.Before(since) {
			since = w.Rows[0].Time
		}
	}
	if len(unsettled) == 0 {
		return nil
	}
	later := lists.Keep(p.nodes, func(n *node) bool { return !n.Time.Before(since) })
	if err := p.sift(ctx, later); err != nil {
		return err
	}
	suspects := lists.Keep(later, func(n *node) bool { return slices.ContainsFunc(unsettled, n.mayHold) })
	if err := p.examine(ctx, suspects); err != nil {
		return err
	}
	for _, w := range unsettled {
		w.holders = lists.Keep(suspects, w.isHeldBy)
	}
	return nil
}

func (p *project) locate(w *work, repository *index.Repository) {
	for i, row := range w.Rows {
		w.paths = append(w.paths, lists.Map(w.changed[i], digest)...)
		if len(w.changed[i])+len(row.Commits) > 0 { // a plan or a note outside the repository is no change to it
			w.last = row
		}
	}
	slices.Sort(w.paths)
	w.Commits = lists.Keep(w.Commits, func(c entry.Commit) bool { return c.Origin == "" || repository.Holds(c.Origin) })
	for _, commit := range w.Commits {
		var maker *index.Row
		if i := slices.IndexFunc(w.Rows, func(row *index.Row) bool { return slices.Contains(row.Commits, commit) }); i >= 0 {
			maker = w.Rows[i]
		}
		w.versions = append(w.versions, p.versions(commit, maker))
	}
}

func isInTrunk(n *node) bool { return n.inTrunk }

// isSettled reports whether all of the work's commits are in the trunk, and nothing came after them.
func (w *work) isSettled() bool {
	isLast := func(n *node) bool { return len(w.last.Commits) > 0 || !n.Authored.Before(w.last.Time) }
	isMissing := func(versions []*node) bool { return !slices.ContainsFunc(versions, isInTrunk) }
	return slices.ContainsFunc(slices.Concat(w.versions...), isLast) && !slices.ContainsFunc(w.versions, isMissing)
}

func (n *node) mayHold(w *work) bool {
	isOwn := slices.ContainsFunc(w.versions, func(versions []*node) bool { return slices.Contains(versions, n) })
	return isOwn || !n.Time.Before(w.Rows[0].Time) && overlap(n.paths, w.paths)
}

func (w *work) isHeldBy(n *node) bool {
	if n.evidence == nil || n.isRevert() || n.Time.Before(w.Rows[0].Time) {
		return false
	}
	isSquashed := func(c entry.Commit) bool { // a squash lists the subjects of its commits
		return c.PatchID != "" && c.PatchID == n.evidence.PatchID || n.inTrunk && overlap(n.paths, w.paths) && hasItem(n.Message, c.Subject)
	}
	return slices.ContainsFunc(w.Rows, func(row *index.Row) bool { return slices.Contains(n.turns(), turnOf(row)) }) ||
		len(n.turns()) == 0 && slices.ContainsFunc(w.Commits, isSquashed)
}

// hasItem reports whether a message has a subject as an item of a list.
func hasItem(message, subject string) bool {
	return strings.Contains(message+"\n", "\n* "+subject+"\n") || strings.Contains(message+"\n", "\n    "+subject+"\n")
}

// stateOf weighs the history against the record. Either may lag behind the other.
func (p *project) stateOf(ctx context.Context, w *work, l landing, trees *trees) State {
	hasLanded, onTrunk := !l.at.IsZero() && !l.waiting, w.Branch == "" || p.isTrunk(w.Branch)
	switch {
	case hasLanded && l.reverted:
		return Dropped
	case hasLanded && (!l.at.Before(w.last.Time) || w.isSettled()):
		if len(w.last.Commits) == 0 && !w.isInAny(w.last) && trees.holdUncommitted(ctx, w, w.last.Time) {
			return Open
		}
		return Merged
	case w.told.closed:
		return w.told.state
	case l.waiting && len(p.trunks) > 0, trees.holdUncommitted(ctx, w, l.at):
		return Open
	case hasLanded && (onTrunk || len(w.last.Commits) == 0 && trees.isKnown(ctx, w)):
		return Merged
	case hasLanded, l.waiting && w.told.state != Open:
		return ""
	case onTrunk && w.told.pull == 0 && len(w.Commits) > 0 && p.isTrunk(w.last.Branch):
		w.missing = true
		return Merged
	}
	w.missing = true
	if trees.isThrownAway(ctx, w) {
		return Dropped
	}
	return w.told.alone(w)
}

// isInAny reports whether a commit is known to hold a turn, or came after it among the work's own.
func (w *work) isInAny(row *index.Row) bool {
	return w.isSettled() || slices.ContainsFunc(w.holders, func(n *node) bool { return slices.Contains(n.turns(), turnOf(row)) })
}
