package landed

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Commits returns them oldest first. Work that was amended, rebased, picked or squashed has its commits once.
func (f *Finder) Commits(ctx context.Context, q Question) ([]Commit, error) {
	wanted, err := f.leadsOf(ctx, q)
	if err != nil {
		return nil, err
	}
	projects, err := f.projects(ctx, q.Filter, wanted)
	if err != nil {
		return nil, err
	}
	var commits []Commit
	for _, p := range projects {
		found, err := p.byHand(ctx, q)
		if err != nil {
			return nil, err
		}
		commits = append(commits, found...)
	}
	absent, err := f.absent(ctx, q, projects, commits)
	if err != nil {
		return nil, err
	}
	commits = append(commits, absent...)
	if q.Wanted == nil { // else some that hold turns have not been found
		commits = append(commits, copies(q.Rows, commits, projects)...)
	}
	slices.SortStableFunc(commits, func(a, b Commit) int {
		return cmp.Or(a.Time.Compare(b.Time), strings.Compare(a.Turns[0].Project, b.Turns[0].Project))
	})
	seen := map[string]bool{} // two projects may share a clone, if the user has split them
	return slices.DeleteFunc(commits, func(c Commit) (again bool) {
		again, seen[c.Hash] = seen[c.Hash], true
		return again
	}), nil
}

// copies returns the commits of no turn that the git hook has recorded again, since they were rebased, picked or reworded.
// Each has, in place of turns, the entry that counts: the first with the last subject.
func copies(rows []*index.Row, found []Commit, projects map[string]*project) (repeats []Commit) {
	isFound := map[string]bool{}
	for _, c := range found {
		isFound[c.Hash] = true
	}
	rows = lists.Keep(rows, func(row *index.Row) bool {
		return row.Kind == entry.KindCommit && len(row.Commits) == 1 && row.Commits[0].PatchID != "" && !isFound[row.Commits[0].Hash]
	})
	patches, versions := lists.Group(rows, func(row *index.Row) [3]string { return [3]string{row.Project, row.Member, row.Commits[0].PatchID} })
	for _, patch := range patches {
		all := versions[patch]
		subject := all[len(all)-1].Commits[0].Subject
		stands := all[slices.IndexFunc(all, func(row *index.Row) bool { return row.Commits[0].Subject == subject })]
		for _, row := range all {
			if row.Commits[0].Hash != stands.Commits[0].Hash && !projects[row.Project].mergedBoth(row, stands) {
				repeats = append(repeats, Commit{Commit: row.Commits[0], Time: row.Time, Turns: []index.Row{*stands}, Repeats: true})
			}
		}
	}
	return repeats
}

// mergedBoth reports whether the trunk has the commits of two entries. The later then did the same again, as after a revert.
func (p *project) mergedBoth(a, b *index.Row) bool {
	return p != nil && slices.ContainsFunc(p.named(a.Commits[0].Hash), isInTrunk) && slices.ContainsFunc(p.named(b.Commits[0].Hash), isInTrunk)
}

// leadsOf returns the projects of the question's rows, and those whose work was left shortly before its period.
func (f *Finder) leadsOf(ctx context.Context, q Question) (leadsByProject, error) {
	wanted := leadsByProject{}
	for i, row := range q.Rows {
		before := q.Rows[max(i-1, 0)]
		if isAlike := i > 0 && row.Session == before.Session && row.Origin == before.Origin && !row.Time.Before(before.Time); !isAlike {
			wanted.add(row)
		}
	}
	from := q.Filter.From
	if from.IsZero() {
		return wanted, nil
	}
	known, err := f.index.Folders(ctx, q.Filter)
	isRepository := func(folder string) bool {
		top, _ := f.topOf(folder)
		return top != ""
	}
	for name, folders := range known {
		if err != nil || wanted[name] != nil || name == "" || !slices.ContainsFunc(folders, isRepository) {
			continue
		}
		before := q.Filter
		before.Project, before.HandedOn, before.Wary = name, false, before.Wary || before.Scoped()
		before.From, before.To, before.Offset, before.Limit = from.Add(-longestPause), from, 0, 1
		var rows []index.Row
		if rows, err = index.Collect(f.index.Rows(ctx, before)); len(rows) > 0 {
			wanted.add(&rows[0])
		}
	}
	for _, l := range wanted {
		if from.Before(l.first) {
			l.first = from
		}
	}
	return wanted, err
}

func (p *project) byHand(ctx context.Context, q Question) ([]Commit, error) {
	p.recallDeleted(ctx)
	t := newTally(p)
	asked := lists.Keep(p.nodes, func(n *node) bool {
		return t.mayCount(n) && q.Filter.InPeriod(n.Authored) && (q.Wanted == nil || q.Wanted(n.Subject))
	})
	if len(asked) == 0 {
		return nil, nil
	}
	if err := t.weigh(ctx, asked); err != nil {
		return nil, err
	}
	if err := t.weigh(ctx, t.rivals(asked)); err != nil {
		return nil, err
	}
	if err := p.sift(ctx, lists.Keep(p.nodes, func(n *node) bool { return t.made[n] && len(t.weighed) > 0 })); err != nil {
		return nil, err
	}
	erased := p.erased(ctx)
	found := lists.Keep(t.count(), func(c *counted) bool { return slices.Contains(asked, c.node) && !slices.Contains(erased, c.node) })
	var turns []turn
	for _, c := range found {
		turns = append(turns, c.turns...)
	}
	rows, err := p.rowsOf(ctx, q.Filter, turns)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(found, func(a, b *counted) int { return a.at - b.at })
	var commits []Commit
	for _, c := range found {
		commit := Commit{Commit: entry.Commit{Hash: cmp.Or(c.entry, c.Hash), Subject: c.Subject, PatchID: c.evidence.PatchID}, Time: c.Authored, Repeats: c.repeats}
		for _, turn := range c.turns {
			if row := rows[turn]; row != nil {
				commit.Turns = append(commit.Turns, *row)
			}
		}
		if len(commit.Turns) == 0 {
			continue
		}
		var shown bool
		if commit.Subject, shown, err = p.mask(ctx, c.Subject, &commit.Turns[0]); err != nil {
			return nil, err
		}
		if shown {
			commits = append(commits, commit)
		}
	}
	return commits, nil
}
