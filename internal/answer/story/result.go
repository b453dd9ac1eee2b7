package story

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/text/source"
)

// lostFor is how many of a turn's lines must be gone for each that is left, for its work on a file to count as dropped.
const lostFor = 4

// result is the code as a range of commits leaves it.
type result struct {
	*blame.Tracer
	commits    []coderepo.Logged
	tips       []string
	base       string    // "" if the range begins the history
	began, end time.Time // when its base was written, and its last commit

	changed []string // the paths that it changed, once they are needed
	files   map[[2]string]hashes
	traced  map[[2]string]*blame.File
}

// hashes are those of a file's lines. The value says whether the line is a telling one.
type hashes map[string]bool

func newResult(tracer *blame.Tracer, commits []coderepo.Logged) *result {
	r := &result{Tracer: tracer, commits: commits, files: map[[2]string]hashes{}, traced: map[[2]string]*blame.File{}}
	isParent := map[string]bool{}
	for _, commit := range slices.Backward(commits) {
		if !isParent[commit.Hash] {
			r.tips = append(r.tips, commit.Hash)
		}
		for _, parent := range commit.Parents {
			isParent[parent] = true
		}
		if commit.Authored.After(r.end) {
			r.end = commit.Authored
		}
	}
	if len(commits) > 0 && len(commits[0].Parents) > 0 {
		r.base = commits[0].Parents[0]
	}
	return r
}

// dateStart notes when the base was written, unless that was after the range's own commits, as after a rebase.
func (r *result) dateStart(ctx context.Context) {
	if r.base == "" || !r.began.IsZero() {
		return
	}
	if base, _ := r.Checkout.Log(ctx, r.base, 1); len(base) == 1 && base[0].Authored.Before(r.commits[0].Authored) {
		r.began = base[0].Authored
	}
}

// lacks reports whether next to none of the lines that a turn wrote in a file are left. A line that a later turn
// only changed is left, unless the user objected to it.
func (r *result) lacks(ctx context.Context, turn *turn, file entry.File, objected bool) (bool, error) {
	revisions := r.tips
	if turn.role != kept { // its work may be older than the range, or newer
		revisions = slices.Concat(r.tips, []string{r.base, "HEAD", ""})
	}
	lost, left, err := r.count(ctx, file, revisions, []string{file.Path})
	if err != nil || lost <= left*lostFor {
		return false, err
	}
	changed, err := r.changedPaths(ctx)
	if err != nil {
		return false, err
	}
	lost, left, err = r.count(ctx, file, revisions, append([]string{file.Path}, changed...))
	if err == nil && lost > left*lostFor && turn.role == kept {
		left, err = r.descendants(ctx, turn, file.Path, !objected)
	}
	return err == nil && lost > left*lostFor, err
}

// count returns how many of a turn's lines are in none of some files, and how many telling ones are in any.
func (r *result) count(ctx context.Context, file entry.File, revisions, paths []string) (lost, left int, err error) {
	found := hashes{}
	for _, revision := range revisions {
		for _, path := range paths {
			has, err := r.hashesAt(ctx, revision, path)
			if err != nil {
				return 0, 0, err
			}
			for _, hash := range file.LineHashes {
				if tells, ok := has[hash]; ok {
					found[hash] = tells
				}
			}
		}
	}
	for _, tells := range found {
		if tells {
			left++
		}
	}
	return len(file.LineHashes) - len(found), left, nil
}

func (r *result) hashesAt(ctx context.Context, revision, path string) (hashes, error) {
	key := [2]string{revision, path}
	if r.files[key] == nil {
		content, err := r.Checkout.Content(ctx, revision, path)
		if err != nil && !coderepo.IsNoText(err) {
			return nil, err
		}
		r.files[key] = hashes{}
		for _, line := range source.NewTable(source.Style{Notebook: strings.HasSuffix(path, ".ipynb")}).Split(content) {
			for _, hash := range line.Hashes() {
				r.files[key][hash] = !line.Everyday()
			}
		}
	}
	return r.files[key], nil
}

func (r *result) changedPaths(ctx context.Context) ([]string, error) {
	if r.changed != nil {
		return r.changed, nil
	}
	paths := []string{}
	for _, commit := range r.commits {
		if len(commit.Parents) > 1 {
			continue
		}
		changes, err := r.Checkout.Changes(ctx, commit.Hash)
		if err != nil {
			return nil, err
		}
		for _, change := range changes {
			paths = append(paths, change.Path)
		}
	}
	slices.Sort(paths)
	r.changed = slices.Compact(paths)
	return r.changed, nil
}

// descendants counts the telling lines of a file that are a turn's in another layout, or also with some change.
func (r *result) descendants(ctx context.Context, turn *turn, path string, changedToo bool) (count int, err error) {
	isIt := func(e blame.Event) bool { return e.Turn != nil && e.Turn.ID == turn.ID }
	for _, tip := range r.tips {
		key := [2]string{tip, path}
		if r.traced[key] == nil {
			r.traced[key], err = r.File(ctx, blame.Question{Path: path, Revision: tip, Since: r.base, History: true})
			if coderepo.IsNoText(err) {
				continue
			} else if err != nil {
				return 0, err
			}
		}
		for _, line := range r.traced[key].Lines {
			if !line.Common && (isIt(blame.Event{Turn: line.Writer}) || changedToo && slices.ContainsFunc(line.History, isIt)) {
				count++
			}
		}
	}
	return count, nil
}
