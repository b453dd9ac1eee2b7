package landed

import (
	"context"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// absent returns the commits that have entries and are in no clone here, such as a teammate's, with the turns whose lines they add.
// found are those that the clones have shown.
func (f *Finder) absent(ctx context.Context, q Question, projects map[string]*project, found []Commit) ([]Commit, error) {
	counts := map[string]bool{}
	for _, c := range found {
		counts[c.Hash] = !c.Repeats
	}
	isAbsent := func(row *index.Row) bool {
		if row.Kind != entry.KindCommit || len(row.Commits) != 1 {
			return false
		}
		p := projects[row.Project]
		_, isFound := counts[row.Commits[0].Hash]
		return !isFound && (p == nil || len(p.named(row.Commits[0].Hash)) == 0)
	}
	if !slices.ContainsFunc(q.Rows, isAbsent) {
		return nil, nil
	}
	filter := q.Filter
	if filter.Oldest = true; !filter.From.IsZero() {
		filter.From = filter.From.Add(-longestPause)
	}
	rows, err := index.Collect(f.index.Rows(ctx, filter))
	if err != nil {
		return nil, err
	}
	_, byCounted := lists.Group(suspectsIn(rows), func(s suspect) bool { return counts[s.Commits[0].Hash] })
	suspects := append(byCounted[true], byCounted[false]...)
	lines, err := f.linesOf(ctx, filter, suspects)
	var commits []Commit
	for _, s := range suspects {
		c := s.claim(lines)
		if len(c.Turns) > 0 && q.Filter.InPeriod(s.Time) && isAbsent(s.Row) && (q.Wanted == nil || q.Wanted(c.Subject)) {
			commits = append(commits, c)
		}
	}
	return commits, err
}

// added has the lines that an entry added, each as its file and hash. One is true once a commit has claimed it.
type added map[[2]string]bool

// claim gives each of the commit's lines to the last turn that wrote it. A commit that mostly has lines which others have claimed repeats those.
func (s suspect) claim(lines map[turn]added) Commit {
	own := lines[turnOf(s.Row)]
	fresh, again := map[turn]int{}, map[turn]int{}
	repeated := 0
	for line := range own {
		for i := range s.turns {
			writer := turnOf(&s.turns[i])
			claimed, wrote := lines[writer][line]
			switch {
			case !wrote:
				continue
			case claimed:
				again[writer]++
				repeated++
			default:
				fresh[writer]++
				lines[writer][line] = true
			}
			break
		}
	}
	writers := func(counts map[turn]int) []index.Row {
		turns := lists.Keep(s.turns, func(row index.Row) bool { // one line alone may be as common as a brace
			return counts[turnOf(&row)] >= max(1, min(2, len(lines[turnOf(&row)])))
		})
		slices.SortStableFunc(turns, func(a, b index.Row) int { return counts[turnOf(&b)] - counts[turnOf(&a)] })
		return turns
	}
	c := Commit{Commit: s.Commits[0], Time: s.Time, Turns: writers(fresh)}
	if len(c.Turns) == 0 && 2*repeated > len(own) {
		c.Turns, c.Repeats = writers(again), true
	}
	return c
}

// suspect is a commit's entry, with its member's last turns on the same files, the latest first.
type suspect struct {
	*index.Row
	turns []index.Row
}

func suspectsIn(rows []index.Row) (suspects []suspect) {
	const mostTurns = 200
	earlier := map[[2]string][]*index.Row{}
	for i := range rows {
		row := &rows[i]
		owner := [2]string{row.Project, row.Member}
		if row.Kind == entry.KindTurn && row.Added > 0 {
			earlier[owner] = append(earlier[owner][max(0, len(earlier[owner])+1-mostTurns):], row)
		}
		if row.Kind != entry.KindCommit || len(row.Commits) != 1 {
			continue
		}
		s := suspect{Row: row}
		for _, turn := range slices.Backward(earlier[owner]) {
			if row.Time.Sub(turn.Time) < longestPause && row.SharesFile(turn) {
				s.turns = append(s.turns, *turn)
			}
		}
		if len(s.turns) > 0 {
			suspects = append(suspects, s)
		}
	}
	return suspects
}

// linesOf returns the lines that the suspects and their turns added.
func (f *Finder) linesOf(ctx context.Context, filter index.Filter, suspects []suspect) (map[turn]added, error) {
	filter.IDs = []string{}
	for _, s := range suspects {
		filter.IDs = append(append(filter.IDs, s.ID), lists.Map(s.turns, func(row index.Row) string { return row.ID })...)
	}
	slices.Sort(filter.IDs)
	filter.IDs = slices.Compact(filter.IDs)
	lines := map[turn]added{}
	for item, err := range f.index.Entries(ctx, filter) {
		if err != nil {
			return nil, err
		}
		own := added{}
		for _, file := range lists.Keep(item.Files, func(file entry.File) bool { return !file.Seen }) {
			for _, hash := range file.LineHashes {
				own[[2]string{file.Path, hash}] = false
			}
		}
		lines[turn{item.ID, item.Member}] = own
	}
	return lines, nil
}
