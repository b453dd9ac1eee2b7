package audit

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/git-diary/git-diary/repo"
	"github.com/git-diary/git-diary/team"
)

// ForkOf describes two verified rosters of one diary, of which neither follows the other.
func ForkOf(ctx context.Context, r *repo.Repo, first, second *team.Roster) (team.Fork, error) {
	var fork team.Fork
	base, err := r.Git(ctx, nil, "merge-base", first.Commit.String(), second.Commit.String())
	if err == nil {
		fork.Base, err = team.Load(r, repo.ParseHash(strings.TrimSpace(base)))
	}
	if err != nil {
		return fork, fmt.Errorf("find where the roster forked: %w", err)
	}
	var badFirst, badSecond error
	fork.First, badFirst = sideOf(ctx, r, fork.Base, first, second)
	fork.Second, badSecond = sideOf(ctx, r, fork.Base, second, first)
	return fork, errors.Join(badFirst, badSecond)
}

func sideOf(ctx context.Context, r *repo.Repo, base, tip, other *team.Roster) (team.Side, error) {
	side := team.Side{Tip: tip, Trusted: base}
	for change, err := range Changes(ctx, r, other.Commit, tip.Commit) {
		if err != nil || other.Disowns(change.Signer, base) {
			return side, err
		}
		side.Trusted = change.Roster
	}
	return side, nil
}

func verifyMerge(ctx context.Context, r *repo.Repo, first, second *team.Roster, commit *repo.Commit) (*team.Roster, error) {
	signer, err := signerOf(commit, first, second)
	if err != nil {
		return nil, err
	}
	fork, err := ForkOf(ctx, r, first, second)
	if err != nil {
		return nil, err
	}
	// Before the format is looked at, or any member could stop everyone with a call to upgrade.
	if err := fork.CheckEditor(signer); err != nil {
		return nil, err
	}
	after, err := team.Load(r, commit.Hash)
	if err != nil {
		return nil, err
	}
	paths, err := changedPaths(r, first.Commit, commit.Tree)
	if err != nil {
		return nil, err
	}
	return after, errors.Join(after.CheckMerge(fork, signer), checkNewKeys(first, after, paths))
}
