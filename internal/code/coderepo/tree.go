package coderepo

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/system/git"
)

// Git returns the repository's git, for readers of what other tools keep in it.
func (c *Checkout) Git() git.Client { return c.git }

// Files lists the regular files at or below some paths: at a revision, or with "" those that git tracks now.
func (c *Checkout) Files(ctx context.Context, revision string, paths ...string) (files []string, err error) {
	args := []string{"ls-tree", "-r", "-z", revision, "--"}
	if revision == "" {
		args = []string{"ls-files", "--stage", "-z", "--"}
	}
	output, err := c.git.Output(ctx, append(args, paths...)...)
	for row := range strings.SplitSeq(output, "\x00") {
		if _, path, _ := strings.Cut(row, "\t"); strings.HasPrefix(row, "100") {
			files = append(files, path)
		}
	}
	return distinct(files), err
}

// Gains returns, for each file that differs between two commits, how many lines it has
// gained, spacing aside. A file that git takes for binary has -1.
func (c *Checkout) Gains(ctx context.Context, from, to string) (map[string]int, error) {
	output, err := c.git.Output(ctx, "diff-tree", "-r", "-M", "-w", "-z", "--numstat", from, to, "--")
	gains := map[string]int{}
	for fields := strings.Split(output, "\x00"); len(fields) > 1; fields = fields[1:] {
		row := strings.SplitN(fields[0], "\t", 3)
		if row[2] == "" { // its two names follow
			row[2], fields = fields[2], fields[2:]
		}
		gains[row[2]], _ = strconv.Atoi(strings.Replace(row[0], "-", "-1", 1))
	}
	return gains, err
}

// Changeset is a commit with its files.
type Changeset struct {
	Logged
	Files []Changed
}

// Changesets returns the commits of a range that are no merges, oldest first. If since is not zero, it looks no further back.
func (c *Checkout) Changesets(ctx context.Context, revisions string, since time.Time) (sets []Changeset, err error) {
	args := []string{"rev-list", "--reverse", "--date-order", "--no-merges", "--ignore-missing", loggedFormat}
	if since.Unix() > 0 {
		args = append(args, "--max-age="+strconv.FormatInt(since.Unix(), 10))
	}
	output, err := c.git.Output(ctx, append(args, "--end-of-options", revisions, "--")...)
	if err != nil {
		return nil, err
	}
	return c.WithFiles(ctx, parseLogged(output))
}

// WithFiles adds their files to some commits. A merge has none.
func (c *Checkout) WithFiles(ctx context.Context, commits []Logged) (sets []Changeset, err error) {
	var hashes strings.Builder
	for _, commit := range commits {
		sets = append(sets, Changeset{Logged: commit})
		hashes.WriteString(commit.Hash + "\n")
	}
	renames := "-M"
	if c.isPartial() { // git would need the files' contents
		renames = "-M100%"
	}
	output, err := c.git.Pipe(ctx, strings.NewReader(hashes.String()), "diff-tree", "--stdin", "--always", "-r", "--root", renames, "-z", "--name-status")
	at := -1
	for fields := strings.Split(output, "\x00"); err == nil && len(fields) > 1; {
		if at+1 < len(sets) && fields[0] == sets[at+1].Hash {
			at, fields = at+1, fields[1:]
		} else {
			sets[at].Files, fields = appendChange(sets[at].Files, fields)
		}
	}
	return sets, err
}
