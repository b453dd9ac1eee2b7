package why

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/forge"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// ByBranch links a turn to a pull request whose commits are not at hand: it changed files on that branch.
const ByBranch blame.Link = "branch"

// parsePull reads "#325", "!325" or a pull request's address. Only that names a repository.
func parsePull(target string) (name coderepo.PullName, repository string, ok bool) {
	if pull, ok := forge.ParsePull(target); ok {
		name = coderepo.PullName{Signs: "#!", Number: pull.Number}
		if strings.Contains(pull.URL, "/merge_requests/") { // GitLab has "#" for issues
			name.Signs = "!"
		}
		return name, pull.Repository, true
	}
	digits := strings.TrimLeft(target, "#!")
	number, err := strconv.ParseUint(digits, 10, 31)
	name = coderepo.PullName{Signs: "#!", Number: int(number)}
	if strings.HasPrefix(target, "!") {
		name.Signs = "!"
	}
	return name, "", err == nil && number > 0 && len(target) == len(digits)+1
}

// askPull answers for a target that names a pull request, and reports whether it does.
func askPull(ctx context.Context, diary blame.Diary, dir, target string) (*Answer, bool, error) {
	name, repository, ok := parsePull(target)
	if !ok {
		return nil, false, nil
	}
	opened, err := blame.Open(ctx, diary, dir)
	if err != nil {
		return nil, true, fmt.Errorf("%w: run this inside the repository that has %s", err, target)
	}
	defer opened.Close()
	t := tracer{opened}
	turns, err := pullTurns(ctx, diary, name.Number, t.Repository.Holds, repository)
	if err != nil {
		return nil, true, err
	}
	if repository != "" && len(turns) == 0 && !isOrigin(t.Repository.Holds, repository) {
		return nil, true, fmt.Errorf("%s is not a remote of this repository: run this in a clone of it", repository)
	}
	answer := &Answer{Target: name.Signs[:1] + strconv.Itoa(name.Number), Range: true}
	if err := t.findPull(ctx, answer, name, turns); err != nil {
		return nil, true, err
	}
	if len(answer.Commits)+len(answer.Matches) == 0 {
		return nil, true, fmt.Errorf("cannot find pull request %s in this repository's merges or in the diary: fetch, or name its range, as in main..BRANCH", answer.Target)
	}
	slices.SortStableFunc(answer.Matches, func(a, b Match) int { return a.Time.Compare(b.Time) })
	return answer, true, narrow(ctx, diary, answer)
}

// findPull fills in a pull request's commits and matches, from the surest source that knows it.
func (t tracer) findPull(ctx context.Context, answer *Answer, name coderepo.PullName, turns []index.Row) error {
	trunk, err := t.Checkout.Trunk(ctx)
	if err != nil {
		return err
	}
	landed := func(hash string, err error) ([]coderepo.Logged, error) {
		if hash == "" || err != nil {
			return nil, err
		}
		return t.commits(ctx, &Answer{Target: hash})
	}
	sources := []struct {
		mustFit bool // it may be other work, unless the pull request's turns stand behind it
		commits func() ([]coderepo.Logged, error)
	}{
		{false, func() ([]coderepo.Logged, error) { return landed(t.Checkout.MergeOf(ctx, name)) }},
		{false, func() ([]coderepo.Logged, error) { return t.fetched(ctx, name.Number, trunk) }},
		{false, func() ([]coderepo.Logged, error) { return landed(t.Checkout.SquashOf(ctx, name, trunk...)) }},
		{true, func() ([]coderepo.Logged, error) { return t.onBranch(ctx, turns, trunk) }},
		{true, func() ([]coderepo.Logged, error) { return t.rebasedIn(ctx, turns, trunk) }},
		{len(turns) > 0, func() ([]coderepo.Logged, error) { return landed(t.Checkout.SquashOf(ctx, name)) }},
	}
	for _, source := range sources {
		commits, err := source.commits()
		if err != nil {
			return err
		}
		matches, err := t.behindAll(ctx, commits)
		if err != nil || len(commits) > 0 && (!source.mustFit || anyAmong(matches, turns)) {
			answer.Commits, answer.Matches = commits, matches
			return err
		}
	}
	return t.withoutCommits(ctx, answer, turns)
}

func anyAmong(matches []Match, turns []index.Row) bool {
	return slices.ContainsFunc(matches, func(m Match) bool {
		return slices.ContainsFunc(turns, func(turn index.Row) bool { return turn.ID == m.ID && turn.Member == m.Member })
	})
}

func (t tracer) fetched(ctx context.Context, number int, trunk []string) ([]coderepo.Logged, error) {
	tips, err := t.Checkout.PullTips(ctx, number)
	return t.unmerged(ctx, tips, trunk, err)
}

func (t tracer) onBranch(ctx context.Context, turns []index.Row, trunk []string) ([]coderepo.Logged, error) {
	if len(turns) == 0 || coderepo.IsSharedBranch(turns[0].Branch) {
		return nil, nil
	}
	tips, err := t.Checkout.BranchTips(ctx, turns[0].Branch)
	return t.unmerged(ctx, tips, trunk, err)
}

// unmerged returns the commits that the latest of some tips adds to the trunk. Without a trunk nothing tells where they begin.
func (t tracer) unmerged(ctx context.Context, tips, trunk []string, err error) ([]coderepo.Logged, error) {
	if err != nil || len(tips) == 0 || len(trunk) == 0 {
		return nil, err
	}
	return t.Checkout.Unmerged(ctx, tips[0], trunk, maxCommits)
}

// rebasedIn finds the commits that some turns stand behind, where no merge names them.
func (t tracer) rebasedIn(ctx context.Context, turns []index.Row, trunk []string) (found []coderepo.Logged, err error) {
	const mostPaths, mostTried = 200, 200
	items, err := t.itemsOf(ctx, turns)
	var paths []string
	for _, item := range items {
		for _, file := range item.Files {
			path, here := t.Repository.Path(item.Entry, file)
			isOutside := strings.HasPrefix(path, "/") || strings.HasPrefix(path, "..") || strings.Contains(path, ":/")
			if here && !isOutside && len(paths) < mostPaths {
				paths = lists.Union(paths, path)
			}
		}
	}
	if err != nil || len(paths) == 0 {
		return nil, err
	}
	if len(trunk) == 0 {
		trunk = []string{"--branches"}
	}
	commits, err := t.Checkout.Since(ctx, turns[0].Time, trunk, paths)
	if err != nil {
		return nil, err
	}
	commits = commits[:min(len(commits), mostTried)]
	matches, err := t.behindAll(ctx, commits)
	return slices.DeleteFunc(commits, func(commit coderepo.Logged) bool {
		behind := slices.DeleteFunc(slices.Clone(matches), func(m Match) bool {
			return !slices.ContainsFunc(m.Commits, func(c coderepo.Logged) bool { return c.Hash == commit.Hash })
		})
		return !anyAmong(behind, turns)
	}), err
}

// withoutCommits answers from the diary alone, for a pull request whose commits this clone lacks.
func (t tracer) withoutCommits(ctx context.Context, answer *Answer, turns []index.Row) error {
	items, err := t.itemsOf(ctx, turns)
	for _, item := range items {
		if added, removed := item.Lines(); len(item.Commits) > 0 {
			answer.Matches = append(answer.Matches, Match{Item: item, Link: blame.ByCommit})
		} else if added+removed > 0 {
			answer.Matches = append(answer.Matches, Match{Item: item, Link: ByBranch})
		}
	}
	return err
}

func (t tracer) itemsOf(ctx context.Context, turns []index.Row) (items []index.Item, err error) {
	for _, turn := range turns {
		found, err := t.Diary.Evidence(ctx, index.Filter{ID: turn.ID, Member: turn.Member})
		if err != nil {
			return nil, err
		}
		items = append(items, found...)
	}
	return items, nil
}
