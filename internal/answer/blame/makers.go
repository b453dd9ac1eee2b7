package blame

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
)

// Makers returns the entries that made a commit, or else one with its patch, whatever the filter.
func (t *Tracer) Makers(ctx context.Context, commit coderepo.Logged, patchID string) ([]Contribution, error) {
	items, err := t.Diary.Evidence(ctx, index.Filter{Commits: []string{commit.Hash}})
	if err != nil {
		return nil, err
	}
	var makers []Contribution
	for _, item := range items {
		isThisCommit := func(made entry.Commit) bool {
			vouched := t.isHere(item, made.Origin) || made.Subject == commit.Subject // a short hash may be another repository's
			return made.Hash == commit.Hash || vouched && strings.HasPrefix(commit.Hash, made.Hash)
		}
		if slices.ContainsFunc(item.Commits, isThisCommit) {
			makers = append(makers, Contribution{Item: item, Link: ByCommit})
		}
	}
	if patchID == "" || slices.ContainsFunc(makers, func(m Contribution) bool { return m.Kind != entry.KindCommit }) {
		return makers, nil
	}
	items, err = t.Diary.Evidence(ctx, index.Filter{Patches: []string{patchID}})
	// The latest is the one: a patch may be reverted and made again.
	for _, item := range items {
		madePatch := slices.ContainsFunc(item.Commits, func(made entry.Commit) bool { return made.PatchID == patchID && t.isHere(item, made.Origin) })
		kindFound := slices.ContainsFunc(makers, func(m Contribution) bool { return m.Kind == item.Kind })
		if madePatch && !kindFound && !item.Time.After(commit.Time) {
			makers = append(makers, Contribution{Item: item, Link: ByPatch})
		}
	}
	return makers, err
}

// isHere reports whether a commit of an entry, which may have an origin of its own, is this repository's.
func (t *Tracer) isHere(item index.Item, origin string) bool {
	return t.Repository.Holds(cmp.Or(origin, item.Origin))
}
