package why

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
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

func turnsAmong(matches []Match) []Match {
	return slices.DeleteFunc(slices.Clone(matches), func(m Match) bool { return m.Kind == entry.KindCommit })
}

// makers returns the entries that made a commit, or else one with its patch.
func (t tracer) makers(ctx context.Context, commit coderepo.Logged, patchID string) ([]Match, error) {
	items, err := t.Diary.Evidence(ctx, index.Filter{Commits: []string{commit.Hash}})
	if err != nil {
		return nil, err
	}
	var matches []Match
	for _, item := range items {
		isThisCommit := func(made entry.Commit) bool {
			vouched := t.isHere(item, made.Origin) || made.Subject == commit.Subject // a short hash may be another repository's
			return made.Hash == commit.Hash || vouched && strings.HasPrefix(commit.Hash, made.Hash)
		}
		if slices.ContainsFunc(item.Commits, isThisCommit) {
			matches = append(matches, Match{Item: item, Link: blame.ByCommit})
		}
	}
	if patchID == "" || len(turnsAmong(matches)) > 0 {
		return matches, nil
	}
	items, err = t.Diary.Evidence(ctx, index.Filter{Patches: []string{patchID}})
	// The latest is the one: a patch may be reverted and made again.
	for _, item := range items {
		madePatch := slices.ContainsFunc(item.Commits, func(made entry.Commit) bool { return made.PatchID == patchID && t.isHere(item, made.Origin) })
		kindFound := slices.ContainsFunc(matches, func(m Match) bool { return m.Kind == item.Kind })
		if madePatch && !kindFound && !item.Time.After(commit.Time) {
			matches = append(matches, Match{Item: item, Link: blame.ByPatch})
		}
	}
	return matches, err
}

// isHere reports whether a commit of an entry, which may have an origin of its own, is this repository's.
func (t tracer) isHere(item index.Item, origin string) bool {
	return t.Repository.Holds(cmp.Or(origin, item.Origin))
}
