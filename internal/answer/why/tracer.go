package why

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
)

// recentTurns is how far back a renamed file's first name is sought.
const recentTurns = 200

// tracer holds one repository against the diary.
type tracer struct {
	diary   Diary
	repo    *coderepo.Checkout
	origins []string
	byPath  map[string][]*author
	recent  map[string][]*author // by commit
}

func newTracer(ctx context.Context, diary Diary, dir string) (*tracer, error) {
	repo, err := coderepo.NewFinder(diary.Home).Checkout(ctx, dir)
	if err != nil {
		return nil, err
	}
	origins, err := diary.Index.Aliases(ctx, repo.Origins)
	return &tracer{diary: diary, repo: repo, origins: origins, byPath: map[string][]*author{}, recent: map[string][]*author{}}, err
}

// isHere reports whether a file or commit of an entry, which may have an origin of its own, is this repository's.
func (t *tracer) isHere(item index.Item, origin string) bool {
	return slices.Contains(t.origins, cmp.Or(origin, item.Origin))
}

func pathOf(file entry.File) string {
	return cmp.Or(file.RepoPath, file.Path)
}

// authorsIn returns a turn once for each file that it is known to have changed here.
func (t *tracer) authorsIn(match Match, paths ...string) []*author {
	if match.Kind == entry.KindCommit {
		return nil
	}
	var authors []*author
	for _, file := range match.Files {
		// A turn that made the very commit was here, whatever the remote was called then.
		here := t.isHere(match.Item, file.Origin) || match.Link == ByCommit && slices.ContainsFunc(match.Entry.Commits, func(made entry.Commit) bool {
			return made.Origin == file.Origin && strings.HasPrefix(match.made, made.Hash)
		})
		wanted := len(paths) == 0 || slices.Contains(paths, pathOf(file))
		if file.Seen || !here || !wanted {
			continue
		}
		a := &author{Match: match, file: file, lines: make(map[string]bool, len(file.LineHashes))}
		for _, hash := range file.LineHashes {
			a.lines[hash] = true
		}
		authors = append(authors, a)
	}
	return authors
}

// authorsOf returns the turns that changed a file under either name, newest first.
func (t *tracer) authorsOf(ctx context.Context, path, oldPath string) ([]*author, error) {
	var all []*author
	for _, path := range slices.Compact([]string{path, cmp.Or(oldPath, path)}) {
		if _, known := t.byPath[path]; !known {
			files := []index.File{} // nil would be no condition
			for _, origin := range t.origins {
				files = append(files, index.File{Origin: origin, Path: path})
			}
			items, err := t.diary.evidence(ctx, index.Filter{Files: files})
			if err != nil {
				return nil, err
			}
			t.byPath[path] = t.authorsAmong(items, path)
		}
		all = append(all, t.byPath[path]...)
	}
	slices.SortStableFunc(all, func(a, b *author) int { return b.Time.Compare(a.Time) })
	return all, nil
}

// recentAuthors returns the last turns before a commit, newest first.
func (t *tracer) recentAuthors(ctx context.Context, commit coderepo.Logged) ([]*author, error) {
	if _, known := t.recent[commit.Hash]; !known {
		files, err := t.diary.Index.FilesOf(ctx, t.origins)
		if err != nil {
			return nil, err
		}
		items, err := t.diary.evidence(ctx, index.Filter{Files: files, To: commit.Time.Add(time.Second), Limit: recentTurns})
		if err != nil {
			return nil, err
		}
		t.recent[commit.Hash] = t.authorsAmong(items)
	}
	return t.recent[commit.Hash], nil
}

func (t *tracer) authorsAmong(items []index.Item, paths ...string) []*author {
	var authors []*author
	for _, item := range newestFirst(items) {
		authors = append(authors, t.authorsIn(Match{Item: item, Link: ByContent}, paths...)...)
	}
	return authors
}

func newestFirst(items []index.Item) []index.Item {
	slices.SortStableFunc(items, func(a, b index.Item) int { return b.Time.Compare(a.Time) })
	return items
}

// Diary is where the answers are sought.
type Diary struct {
	Index *index.Index
	Home  string // the user's home folder
	// Filter narrows the matches, as by member or period. Its order and limit are ignored.
	Filter index.Filter
}

// evidence finds the entries by which a line's writer is decided. The user's filter
// applies afterwards: else hiding the true writer would credit an earlier one.
func (d Diary) evidence(ctx context.Context, f index.Filter) ([]index.Item, error) {
	f.Diary, f.Personal = d.Filter.Diary, index.NoPersonal
	return index.Collect(d.Index.Entries(ctx, f))
}

// narrow drops the matches that the filter does not choose.
func (d Diary) narrow(ctx context.Context, answer *Answer) error {
	var kept []Match
	for _, match := range answer.Matches {
		f := d.Filter
		f.ID, f.Offset, f.Limit = match.ID, 0, 0
		rows, err := index.Collect(d.Index.Rows(ctx, f))
		if err != nil {
			return err
		}
		if slices.ContainsFunc(rows, func(row index.Row) bool { return row.Member == match.Member }) {
			kept = append(kept, match)
		}
	}
	answer.Hidden, answer.Matches = len(answer.Matches)-len(kept), kept
	return nil
}
