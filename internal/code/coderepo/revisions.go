package coderepo

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"
)

// Span returns the commits that a user names as B or A..B: B's hash, and that of the last commit which it shares with A.
func (c *Checkout) Span(ctx context.Context, revisions string) (from, to string, err error) {
	resolve := func(name string) string {
		hash, _ := c.git.Output(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", cmp.Or(name, "HEAD")+"^{commit}")
		if hash == "" || strings.HasPrefix(hash, "^") {
			err = fmt.Errorf("cannot find the commit %q: name one, or a range such as main..HEAD", cmp.Or(name, "HEAD"))
		}
		return hash
	}
	first, last, isRange := strings.Cut(strings.Replace(revisions, "...", "..", 1), "..")
	if !isRange {
		to = resolve(first)
		return "", to, err
	}
	if from, to = resolve(first), resolve(last); err != nil {
		return "", "", err
	}
	if from, err = c.git.Output(ctx, "merge-base", from, to); err != nil {
		return "", "", fmt.Errorf("the ends of %s share no commit here; in a shallow clone, `git fetch --unshallow` gets the rest", revisions)
	}
	return from, to, nil
}

// Inside returns the path from the root of a file or folder, which need not exist; "." for the root.
func (c *Checkout) Inside(name string) (string, error) {
	path, inside := within(c.Root, NewFinder("").folder(filepath.Clean(name)).path)
	if !inside {
		return "", fmt.Errorf("%s is outside the repository %s", name, c.Root)
	}
	return cmp.Or(path, "."), nil
}
