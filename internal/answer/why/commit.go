package why

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// behindAll returns the entries behind commits, each once and by its surest link.
func (t *tracer) behindAll(ctx context.Context, commits []coderepo.Logged) ([]Match, error) {
	patchIDs := t.patchIDs(ctx, commits)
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
			if match.Link.rank() < known.Link.rank() {
				known.Link = match.Link
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b Match) int {
		return cmp.Or(cmp.Compare(a.Link.rank(), b.Link.rank()), a.Time.Compare(b.Time))
	})
	return matches, nil
}

func (m Match) same(other Match) bool {
	return m.ID == other.ID && m.Member == other.Member
}

func (t *tracer) patchIDs(ctx context.Context, commits []coderepo.Logged) map[string]string {
	const atOnce = 50 // few enough for git's deadline
	ids := map[string]string{}
	for some := range slices.Chunk(commits, atOnce) {
		hashes := lists.Map(some, func(commit coderepo.Logged) string { return commit.Hash })
		maps.Copy(ids, coderepo.PatchIDs(ctx, t.repo.Root, hashes))
	}
	return ids
}

// behind returns the turn that made a commit, and those that wrote what is in it.
func (t *tracer) behind(ctx context.Context, commit coderepo.Logged, patchID string) ([]Match, error) {
	makers, err := t.makers(ctx, commit, patchID)
	if err != nil {
		return nil, err
	}
	matches := turnsAmong(makers)
	if len(commit.Parents) < 2 {
		if matches, err = t.addWriters(ctx, commit, matches); err != nil {
			return nil, err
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
func (t *tracer) makers(ctx context.Context, commit coderepo.Logged, patchID string) ([]Match, error) {
	items, err := t.diary.evidence(ctx, index.Filter{Commits: []string{commit.Hash}})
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
			matches = append(matches, Match{Item: item, Link: ByCommit, made: commit.Hash})
		}
	}
	if patchID == "" || len(turnsAmong(matches)) > 0 {
		return matches, nil
	}
	items, err = t.diary.evidence(ctx, index.Filter{Patches: []string{patchID}})
	// The latest is the one: a patch may be reverted and made again.
	for _, item := range newestFirst(items) {
		madePatch := slices.ContainsFunc(item.Commits, func(made entry.Commit) bool { return made.PatchID == patchID && t.isHere(item, made.Origin) })
		kindFound := slices.ContainsFunc(matches, func(m Match) bool { return m.Kind == item.Kind })
		if madePatch && !kindFound && !item.Time.After(commit.Time) {
			matches = append(matches, Match{Item: item, Link: ByPatch})
		}
	}
	return matches, err
}

func (t *tracer) addWriters(ctx context.Context, commit coderepo.Logged, makers []Match) ([]Match, error) {
	files, err := t.repo.Diff(ctx, commit)
	if err != nil {
		return nil, err
	}
	matches := makers
	for _, file := range files {
		c, err := t.examine(ctx, commit, file, makers)
		if err != nil {
			return nil, err
		}
		writers := c.writers()
		if len(makers) == 0 {
			removers, err := t.removers(ctx, c)
			if err != nil {
				return nil, err
			}
			writers = append(writers, removers...)
		}
		for _, writer := range writers {
			if !slices.ContainsFunc(matches, writer.same) {
				matches = append(matches, writer.Match)
			}
		}
	}
	return matches, nil
}

// removers finds the turns that only took something away, and so left no line
// to be known by: one deleted the file, or its own commit removed these lines.
func (t *tracer) removers(ctx context.Context, c *authorship) ([]*author, error) {
	removed := hashesOf(c.Removed)
	for _, line := range c.After {
		delete(removed, entry.LineHash(line.Text))
	}
	var found []*author
	for i, a := range c.authors {
		if len(removed) == 0 || len(a.lines) > 0 {
			continue
		}
		if a.file.Change == entry.Deleted {
			if i == 0 && len(c.After) == 0 {
				found = append(found, a)
			}
			continue
		}
		gone, err := t.removedBy(ctx, a.Item, c.Path)
		if err != nil {
			return nil, err
		}
		if len(gone) > 0 && !slices.ContainsFunc(gone, func(line string) bool { return !removed[entry.LineHash(line)] }) {
			found = append(found, a)
		}
	}
	return found, nil
}

// removedBy returns the telling lines that a turn's commits removed from a file, if git still has them.
func (t *tracer) removedBy(ctx context.Context, item index.Item, path string) ([]string, error) {
	var gone []string
	for _, made := range item.Commits {
		if made.PatchID == "" || !t.isHere(item, made.Origin) {
			continue
		}
		files, err := t.repo.Diff(ctx, coderepo.Logged{Hash: made.Hash}, path)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			gone = append(gone, file.Removed...)
		}
	}
	return slices.DeleteFunc(gone, trivial), nil
}
