package why

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/forge"
)

func isOrigin(holds func(string) bool, repository string) bool {
	return holds(repository) || holds(strings.ToLower(repository))
}

// pullTurns returns the turns of a pull request that a transcript names, oldest first: those on its branch, and if that
// has served other work too, only in the sessions that name it. Holds tells the origins of its repository, and address
// is the repository as the user has named it, or "".
func pullTurns(ctx context.Context, diary blame.Diary, number int, holds func(origin string) bool, address string) ([]index.Row, error) {
	turnsOnly := index.Filter{Diary: diary.Filter.Diary, Kinds: []entry.Kind{entry.KindTurn}, Oldest: true}
	f := turnsOnly
	f.Pull = number
	linked, err := index.Collect(diary.Index.Rows(ctx, f))
	linked = slices.DeleteFunc(linked, func(row index.Row) bool {
		return !holds(row.Origin) || !slices.ContainsFunc(pullsOf(row), func(pull forge.Pull) bool {
			isNamed := strings.EqualFold(pull.Repository, address) || address == "" || isOrigin(holds, address)
			return pull.Number == number && isNamed && (isOrigin(holds, pull.Repository) || mayFork(row.Origin, pull.Repository))
		})
	})
	if err != nil || len(linked) == 0 {
		return nil, err
	}
	// A session may name it again after it has gone back to the trunk.
	opener := linked[max(0, slices.IndexFunc(linked, func(row index.Row) bool { return !coderepo.IsSharedBranch(row.Branch) }))]
	f = turnsOnly
	f.Branch = opener.Branch
	if coderepo.IsSharedBranch(opener.Branch) {
		f.Session, f.To = opener.Session, cmp.Or(opener.End, opener.Time).Add(1)
	}
	rows, err := index.Collect(diary.Index.Rows(ctx, f))
	rows = slices.DeleteFunc(rows, func(row index.Row) bool { return !holds(row.Origin) || row.Branch != opener.Branch })
	if rows = around(rows, opener, number); coderepo.IsSharedBranch(opener.Branch) {
		rows = lastCommitted(rows)
	}
	return rows, err
}

// lastCommitted returns the turns after the last but one that committed. On the trunk, earlier commits may be other work.
func lastCommitted(rows []index.Row) []index.Row {
	committed := false
	for i, row := range slices.Backward(rows) {
		if committed && len(row.Commits) > 0 {
			return rows[i+1:]
		}
		committed = committed || len(row.Commits) > 0
	}
	return rows
}

func pullsOf(row index.Row) (pulls []forge.Pull) {
	for _, address := range row.Pulls {
		if pull, ok := forge.ParsePull(address); ok {
			pulls = append(pulls, pull)
		}
	}
	return pulls
}

// mayFork reports whether an origin has a repository's host and name, or is a folder without a remote.
func mayFork(origin, repository string) bool {
	if strings.HasPrefix(origin, "~") || strings.HasPrefix(origin, "/") {
		return true
	}
	a, b := strings.Split(strings.ToLower(origin), "/"), strings.Split(strings.ToLower(repository), "/")
	return a[0] == b[0] && a[len(a)-1] == b[len(b)-1]
}

// around narrows the turns of a branch to those of one pull request, since a branch's name may be used again.
func around(rows []index.Row, opener index.Row, number int) []index.Row {
	isOthers := func(row index.Row) bool {
		pulls := pullsOf(row)
		return len(pulls) > 0 && !slices.ContainsFunc(pulls, func(pull forge.Pull) bool { return pull.Number == number })
	}
	at := slices.IndexFunc(rows, func(row index.Row) bool { return row.ID == opener.ID })
	if at < 0 {
		return nil
	}
	first, last := at, at
	for first > 0 && !isOthers(rows[first-1]) && rows[first].Time.Sub(rows[first-1].Time) < longestPause {
		first--
	}
	for last+1 < len(rows) && !isOthers(rows[last+1]) && rows[last+1].Time.Sub(rows[last].Time) < longestPause {
		last++
	}
	switch {
	case last+1 < len(rows) && isOthers(rows[last+1]): // what followed led up to that one
		for last > at && len(rows[last].Pulls) == 0 {
			last--
		}
		fallthrough
	case first > 0 && isOthers(rows[first-1]):
		return slices.DeleteFunc(slices.Clone(rows[first:last+1]), func(row index.Row) bool { return row.Session != opener.Session })
	}
	return rows[first : last+1]
}

// longestPause is how long a branch may rest and still be the same work.
const longestPause = 30 * 24 * time.Hour
