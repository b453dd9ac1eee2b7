package why

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/code/coderepo"
)

func askLine(ctx context.Context, diary Diary, dir, target, name string, number int) (*Answer, error) {
	file, err := locate(ctx, diary, dir, name)
	if err != nil {
		return nil, err
	}
	t, err := newTracer(ctx, diary, filepath.Dir(file))
	if err != nil {
		return nil, err
	}
	blame, err := t.repo.Blame(ctx, file, number)
	if err != nil {
		return nil, err
	}
	answer := &Answer{Target: target, Line: &Line{Path: blame.Path, Number: number, Text: blame.Text, Trivial: trivial(blame.Text)}}
	var makers []Match
	if commit := blame.Commit; commit.Hash != "" {
		answer.Commits = []coderepo.Logged{commit}
		if makers, err = t.makers(ctx, commit, t.patchIDs(ctx, answer.Commits)[commit.Hash]); err != nil {
			return nil, err
		}
		makers = slices.DeleteFunc(makers, func(m Match) bool { return m.Kind == entry.KindCommit })
	}
	c, err := t.examine(ctx, blame.Commit, blame.File, makers)
	if err != nil {
		return nil, err
	}
	if writer := c.claim(blame.Index); writer != nil {
		answer.Matches = []Match{{Item: writer.Item, Link: writer.Link, Commits: answer.Commits}}
	} else if len(makers) > 0 {
		answer.Line.Committer = &makers[0]
	}
	return answer, nil
}

// locate finds a file by its path from a folder, or else from the root of the folder's repository.
func locate(ctx context.Context, diary Diary, dir, name string) (string, error) {
	if file, err := filepath.EvalSymlinks(resolve(dir, name)); !os.IsNotExist(err) {
		return file, err
	}
	if file, err := filepath.EvalSymlinks(resolve(coderepo.NewFinder(diary.Home).Project(ctx, dir).Root, name)); err == nil {
		return file, nil
	}
	return "", fmt.Errorf("there is no file %s; for one that was deleted, use `git diary trace %[1]s`", name)
}
