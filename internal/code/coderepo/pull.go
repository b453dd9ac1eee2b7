package coderepo

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/text/forge"
)

// PullName is a pull request's number, with the signs that a forge may put before it: "#", "!" or both.
type PullName struct {
	Signs  string
	Number int
}

// trunkNames are the usual names of the branch into which pull requests are merged.
var trunkNames = []string{"main", "master", "trunk", "develop", "dev"}

// IsSharedBranch reports whether a branch is one on which all kinds of work are done, or is not known.
func IsSharedBranch(branch string) bool {
	return branch == "" || branch == "HEAD" || slices.Contains(trunkNames, branch)
}

// Trunk returns the branches into which pull requests are merged, as far as the repository has them.
func (c *Checkout) Trunk(ctx context.Context) ([]string, error) {
	patterns := []string{"refs/remotes/*/HEAD"}
	for _, name := range trunkNames {
		patterns = append(patterns, "refs/heads/"+name, "refs/remotes/*/"+name)
	}
	return c.tips(ctx, patterns...)
}

// PullTips returns the last commits of a pull request that was fetched under its number.
func (c *Checkout) PullTips(ctx context.Context, number int) ([]string, error) {
	var patterns []string
	for _, form := range []string{"pull/%d/head", "merge-requests/%d/head", "pull-requests/%d/from"} {
		patterns = append(patterns, fmt.Sprintf("refs/"+form, number), fmt.Sprintf("refs/remotes/*/"+form, number))
	}
	for _, folder := range []string{"pr", "mr", "pull", "merge-requests"} {
		patterns = append(patterns, fmt.Sprintf("refs/remotes/*/%s/%d", folder, number), fmt.Sprintf("refs/heads/%s/%d", folder, number))
	}
	return c.tips(ctx, patterns...)
}

// BranchTips returns the last commits of a branch, here and in each remote.
func (c *Checkout) BranchTips(ctx context.Context, branch string) ([]string, error) {
	if branch == "" || strings.ContainsAny(branch, `*?[\`) {
		return nil, nil
	}
	return c.tips(ctx, "refs/heads/"+branch, "refs/remotes/*/"+branch)
}

// tips returns the commits of some refs, the latest first.
func (c *Checkout) tips(ctx context.Context, patterns ...string) (hashes []string, err error) {
	output, err := c.git.Output(ctx, append([]string{"for-each-ref", "--sort=-committerdate", "--format=%(objectname) %(refname)"}, patterns...)...)
	for line := range strings.Lines(output) {
		hash, ref, _ := strings.Cut(strings.TrimSpace(line), " ")
		// To git a pattern also stands for all that lies below it.
		isWhole := func(pattern string) bool {
			matches, _ := path.Match(pattern, ref)
			return matches
		}
		if slices.ContainsFunc(patterns, isWhole) && !slices.Contains(hashes, hash) {
			hashes = append(hashes, hash)
		}
	}
	return hashes, err
}

// Unmerged returns up to some of the last commits that lead to a tip and are in none of the trunk's branches, oldest first.
func (c *Checkout) Unmerged(ctx context.Context, tip string, trunk []string, limit int) ([]Logged, error) {
	return c.list(ctx, append([]string{"--max-count=" + strconv.Itoa(limit), tip, "--not"}, trunk...), nil)
}

// Since returns the commits of some tips that changed any of the paths and were committed after a time, oldest first.
func (c *Checkout) Since(ctx context.Context, since time.Time, tips, paths []string) ([]Logged, error) {
	return c.list(ctx, append([]string{"--no-merges", maxAge(since)}, tips...), paths)
}

func (c *Checkout) list(ctx context.Context, args, paths []string) ([]Logged, error) {
	output, err := c.git.Output(ctx, slices.Concat([]string{"rev-list", "--reverse", "--date-order", loggedFormat}, args, []string{"--"}, paths)...)
	return parseLogged(output), err
}

// MergeOf returns the hash of the commit in which a forge merged a pull request into any branch, or "".
func (c *Checkout) MergeOf(ctx context.Context, pull PullName) (string, error) {
	return c.firstNaming(ctx, pull, false, "--branches", "--remotes")
}

// SquashOf returns the first commit on the main line of some tips whose subject ends with a pull request's name, or "".
// With no tips it looks in every branch.
func (c *Checkout) SquashOf(ctx context.Context, pull PullName, tips ...string) (string, error) {
	if len(tips) == 0 {
		tips = []string{"--branches", "--remotes"}
	}
	return c.firstNaming(ctx, pull, true, append([]string{"--first-parent"}, tips...)...)
}

// firstNaming returns the oldest merge or squash whose message names a pull request. Later ones are its copies.
func (c *Checkout) firstNaming(ctx context.Context, pull PullName, squash bool, revisions ...string) (string, error) {
	grep := "--grep=[#! ]" + strconv.Itoa(pull.Number) + "([^0-9]|$)"
	args := []string{"rev-list", "--reverse", "--date-order", "--extended-regexp", grep, "--format=%x00%H%x00%B%x00"}
	output, err := c.git.Output(ctx, slices.Concat(args, revisions, []string{"--"})...)
	for fields := strings.Split(output, "\x00"); len(fields) > 3; fields = fields[3:] {
		merge, _ := forge.ParseMerge(fields[2])
		if merge.Pull == pull.Number && merge.Squash == squash && strings.Contains(pull.Signs, merge.Sign) {
			return fields[1], err
		}
	}
	return "", err
}
