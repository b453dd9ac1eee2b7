package capture

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// CommitTally counts what became of the user's past commits.
type CommitTally struct {
	Tally
	Repositories []string `json:"repositories,omitempty"` // that were read
	Emails       []string `json:"emails,omitempty"`       // that were taken for the user's
	InTurns      int      `json:"in_turns,omitempty"`     // made by a recorded turn
	Awaiting     int      `json:"awaiting,omitempty"`     // made by a turn that is not recorded yet
	Copies       int      `json:"copies,omitempty"`       // amended, rebased, picked or squashed
}

func (t *CommitTally) leaveOut(f fate) {
	counts := [...]*int{
		entered: &t.Unchanged, inTurn: &t.InTurns, awaiting: &t.Awaiting, copied: &t.Copies, deleted: &t.Deleted, skipped: &t.Skipped,
	}
	*counts[f]++
}

// newCommit is one that the diaries lack.
type newCommit struct {
	*coderepo.PastCommit
	from *sieve
}

// BackfillCommits records the user's own commits in some repositories, oldest first, as the git hook would have.
// The limit is on commits. Its tally holds also if it failed part way.
func (r *Scribe) BackfillCommits(ctx context.Context, b Backfill, x *index.Index, pasts []*coderepo.Past) (tally CommitTally, err error) {
	known, err := r.knownCommits(ctx, x, b.Since)
	if err != nil {
		return tally, err
	}
	finder := coderepo.NewFinder(r.paths.Home)
	var fresh []newCommit
	for _, past := range pasts {
		tally.Repositories = append(tally.Repositories, finder.Shorten(past.Project.Root))
		tally.Emails = lists.Union(tally.Emails, past.Emails...)
		s, err := known.sift(ctx, x, past, b.Since)
		if err != nil {
			return tally, err
		}
		for _, c := range s.wanted {
			if f := s.fates[c]; f != unknown {
				tally.leaveOut(f)
			} else {
				fresh = append(fresh, newCommit{c, s})
			}
		}
	}
	slices.SortStableFunc(fresh, func(a, b newCommit) int { return a.AuthorTime.Compare(b.AuthorTime) })
	p := &pass{Scribe: r, finder: finder, limit: b.Limit, dryRun: b.DryRun, quiet: true}
	err = p.recordCommits(ctx, fresh, b.Progress)
	tally.Add(p.tally)
	return tally, err
}

func (p *pass) recordCommits(ctx context.Context, commits []newCommit, progress func(done, total int64)) error {
	done, total := int64(0), int64(len(commits))
	defer progress(total, total)
	for batch := range slices.Chunk(commits, coderepo.PastBatch) {
		progress(done, total)
		done += int64(len(batch))
		drafts := p.pastDrafts(ctx, batch)
		if ctx.Err() != nil { // the drafts may lack their files
			return ctx.Err()
		}
		// What the rules skip does not count against the limit.
		for len(drafts) > 0 {
			size := len(drafts)
			if p.limit > 0 {
				size = min(size, p.limit-p.tally.Written())
			}
			if size == 0 {
				return nil
			}
			outcomes, err := p.record(ctx, drafts[:size])
			for _, outcome := range outcomes {
				p.tally.count(outcome)
			}
			if err != nil {
				return err
			}
			drafts = drafts[size:]
		}
	}
	return nil
}

func (p *pass) pastDrafts(ctx context.Context, commits []newCommit) []sighting {
	sieves, groups := lists.Group(commits, func(c newCommit) *sieve { return c.from })
	works := map[string]coderepo.Work{}
	for _, s := range sieves {
		maps.Copy(works, s.past.Works(ctx, lists.Map(groups[s], func(c newCommit) *coderepo.PastCommit { return c.PastCommit }), s.patches))
	}
	return lists.Map(commits, func(c newCommit) sighting {
		draft := p.commitDraft(ctx, p.finder, works[c.Hash], c.CommitInfo)
		draft.Entry.Time = c.AuthorTime // a rebase moves the other date
		return sighting{draft: draft, status: diary.Added}
	})
}

func (r *Scribe) commitDraft(ctx context.Context, finder *coderepo.Finder, work coderepo.Work, info coderepo.CommitInfo) diary.Draft {
	id := finder.Identify(ctx, work.Project, r.paths.Cache)
	return diary.Draft{Work: work, Entry: &entry.Entry{
		ID: agent.CommitID(info.Hash), Kind: entry.KindCommit, Time: info.CommitTime, Agent: agent.Git,
		Project: work.Project.Name, Origin: work.Project.Origin, Cwd: finder.Shorten(work.Project.Root), Branch: work.Branch,
		Text: info.Body, Files: work.Files, Commits: work.Commits, Title: info.Subject,
		RootCommit: id.RootCommit, CloneID: id.CloneID,
	}}
}

// knownCommits gathers what the diaries, the orders and the transcripts say of commits.
func (r *Scribe) knownCommits(ctx context.Context, x *index.Index, since time.Time) (*knowledge, error) {
	k := &knowledge{byID: map[string]fate{}, pulls: map[int][]line{}, committed: map[line]fate{}}
	held, unread := r.shelf.Reader.Locate(ctx, "")
	k.noteErased(held, r.shelf.Rules.Orders(ctx))
	for row, err := range x.Rows(ctx, index.Filter{Own: true, Personal: index.NoPersonal}) {
		if err != nil {
			return nil, err
		}
		f := inTurn
		if row.Kind == entry.KindCommit {
			f = entered
		}
		k.noteEntry(&entry.Entry{Time: row.Time, End: row.End, Origin: row.Origin, Branch: row.Branch, Commits: row.Commits, Pulls: row.Pulls}, f)
	}
	// A transcript that cannot be read is for the backfill of turns to report.
	_, _ = r.Backfill(ctx, Backfill{Since: since, DryRun: true, see: func(e *entry.Entry) { k.noteEntry(e, awaiting) }})
	return k, errors.Join(unread, ctx.Err())
}
