package app

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// BackfillCommits records the user's past commits in the repository of dir or, outside any, in each in which they
// have entries. One that cannot be read stops no other. The App must be ready.
func (a *App) BackfillCommits(ctx context.Context, dir string, b capture.Backfill) (tally capture.CommitTally, err error) {
	CollectRarely()
	err = a.withIndex(ctx, func(x *index.Index) error {
		finder := coderepo.NewFinder(a.config.Home)
		folders, unread := a.repositoriesFrom(ctx, finder, x, dir)
		var pasts []*coderepo.Past
		for _, folder := range folders {
			past, err := finder.Past(ctx, folder, a.config.Get(config.UserEmail))
			if err != nil {
				unread = errors.Join(unread, fmt.Errorf("%s: %w", a.config.Shorten(folder), err))
				continue
			}
			pasts = append(pasts, past)
		}
		if len(pasts) == 0 {
			return unread
		}
		b.Progress = a.Progress("Reading commits", false)
		tally, err = a.scribe().BackfillCommits(ctx, b, x, pasts)
		return errors.Join(err, unread)
	})
	return tally, err
}

func (a *App) repositoriesFrom(ctx context.Context, finder *coderepo.Finder, x *index.Index, dir string) (folders []string, err error) {
	if here := finder.Project(ctx, dir); here.CommonDir != "" {
		return []string{here.Root}, nil
	}
	visited, found := map[[2]string]bool{}, map[string]bool{}
	for row, err := range x.Rows(ctx, index.Filter{Own: true, Personal: index.NoPersonal}) {
		if err != nil {
			return nil, err
		}
		folder, place := a.config.Expand(filepath.FromSlash(row.Folder())), [2]string{row.Folder(), row.Origin}
		if visited[place] || !filepath.IsAbs(folder) {
			continue
		}
		visited[place] = true
		// The folder may hold another project by now. One that was known by its path may have got a remote.
		project := finder.Project(ctx, folder)
		isSame := project.Origin == row.Origin || filepath.IsAbs(a.config.Expand(row.Origin))
		isNew := project.CommonDir != "" && !found[project.CommonDir]
		if isSame && isNew && safefile.Exists(project.Root) {
			found[project.CommonDir], folders = true, append(folders, project.Root)
		}
	}
	if len(folders) == 0 {
		return nil, fmt.Errorf("%s is %w, and no entry of yours leads to one: run this in a repository", a.config.Shorten(dir), coderepo.ErrNoRepository)
	}
	return folders, nil
}
