package why

import (
	"cmp"
	"context"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// behindAll returns the entries behind commits, each once and by its surest link.
func (t tracer) behindAll(ctx context.Context, commits []coderepo.Logged) ([]Match, error) {
	patchIDs := t.Checkout.PatchIDs(ctx, lists.Map(commits, func(commit coderepo.Logged) string { return commit.Hash }))
	var matches []Match
	for _, commit := range commits {
		found, err := t.behind(ctx, commit, patchIDs[commit.Hash])
		if err != nil {
			return nil, err
		}
		for _, match := range found {
			at := slices.IndexFunc(matches, match.same)
			if at < 0 {
				at, matches = len(matches), append(matches, match)
			}
			known := &matches[at]
			known.Commits = append(known.Commits, commit)
			if rank(match.Link) < rank(known.Link) {
				known.Link = match.Link
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int {
		return cmp.Or(cmp.Compare(rank(a.Link), rank(b.Link)), a.Time.Compare(b.Time))
	})
	return matches, nil
}

// behind returns the turn that made a commit, and those that wrote what is in it.
func (t tracer) behind(ctx context.Context, commit coderepo.Logged, patchID string) ([]Match, error) {
	makers, err := t.makers(ctx, commit, patchID)
	if err != nil {
		return nil, err
	}
	matches := turnsAmong(makers)
	writers, err := t.Behind(ctx, commit)
	if err != nil {
		return nil, err
	}
	for _, writer := range writers {
		if match := (Match{Item: writer.Item, Link: writer.Link}); !slices.ContainsFunc(matches, match.same) {
			matches = append(matches, match)
		}
	}
	if len(matches) == 0 { // an entry of the commit itself is the answer only if no turn is
		return makers, nil
	}
	return matches, nil
}

func (t tracer) makers(ctx context.Context, commit coderepo.Logged, patchID string) ([]Match, error) {
	makers, err := t.Makers(ctx, commit, patchID)
	return lists.Map(makers, func(maker blame.Contribution) Match { return Match{Item: maker.Item, Link: maker.Link} }), err
}

func turnsAmong(matches []Match) []Match {
	return slices.DeleteFunc(slices.Clone(matches), func(m Match) bool { return m.Kind == entry.KindCommit })
}
