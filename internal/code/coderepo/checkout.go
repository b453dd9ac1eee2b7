package coderepo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/git-diary/git-diary/internal/system/git"
)

// ErrNoRepository is returned for a folder that is in no git repository.
var ErrNoRepository = errors.New("not in a git repository")

// Checkout answers a user's questions about a repository. Unlike the recording
// of a turn it waits for git as long as its context allows, and reports failures.
type Checkout struct {
	Project
	// Origins are those that entries may know it by: its own, each further
	// remote's, and its path, from before it had a remote.
	Origins []string
	git     git.Client
	objects objectReader
	changes sync.Map // by commit, since one may have created thousands of files
}

// Checkout opens the repository that a folder is in.
func (f *Finder) Checkout(ctx context.Context, dir string) (*Checkout, error) {
	tree := f.open(ctx, f.folder(absolute(dir)).top)
	if tree == nil {
		return nil, fmt.Errorf("%s is %w", dir, ErrNoRepository)
	}
	c := &Checkout{Project: tree.Project, Origins: []string{tree.Origin, f.Shorten(tree.mainRoot())}, git: client(tree.Root)}
	for line := range strings.Lines(tree.remotes) {
		if origin := f.origin(chooseRemote(line), tree.mainRoot()); origin != "" {
			c.Origins = append(c.Origins, origin)
		}
	}
	c.Origins = distinct(c.Origins)
	return c, nil
}

// Logged is a commit in the history.
type Logged struct {
	Hash, Subject string
	Parents       []string
	Time          time.Time // the committer's
	Authored      time.Time
}

const loggedFormat = "--format=%H%x00%s%x00%P%x00%ct%x00%at"

func parseLogged(output string) (commits []Logged) {
	for _, fields := range records(output, 5) {
		commits = append(commits, Logged{
			Hash: fields[0], Subject: fields[1], Parents: strings.Fields(fields[2]), Time: unixTime(fields[3]), Authored: unixTime(fields[4]),
		})
	}
	return commits
}

// Log returns the last commits of a range, oldest first, up to the given number. With paths, those that changed them.
func (c *Checkout) Log(ctx context.Context, revisions string, limit int, paths ...string) ([]Logged, error) {
	output, err := c.git.Output(ctx, append([]string{
		"rev-list", "--reverse", "--date-order", "--max-count=" + strconv.Itoa(limit), loggedFormat, "--end-of-options", revisions, "--",
	}, paths...)...)
	return parseLogged(output), err
}

// Changed is a file that a commit changed.
type Changed struct {
	Path    string // from the root; a deleted file keeps its own
	OldPath string // "" if the file is new
}

// Changes returns the files that a commit changed since its first parent. The hash "" stands for the work tree.
// The list is shared.
func (c *Checkout) Changes(ctx context.Context, hash string) (changes []Changed, err error) {
	if known, isKnown := c.changes.Load(hash); isKnown {
		return known.([]Changed), nil
	}
	args := []string{"diff-tree", "-r", "--root", "--no-commit-id", "--diff-merges=first-parent", hash}
	if hash == "" {
		args = []string{"diff-index", "HEAD"}
	}
	output, err := c.git.Output(ctx, append(args, "-M", "-z", "--name-status", "--ignore-submodules", "--")...)
	for fields := strings.Split(output, "\x00"); len(fields) > 2; {
		changes, fields = appendChange(changes, fields)
	}
	if err == nil && hash != "" {
		c.changes.Store(hash, changes)
	}
	return changes, err
}

// appendChange reads the first file from the fields of --name-status -z, and returns the other fields.
func appendChange(changes []Changed, fields []string) ([]Changed, []string) {
	switch fields[0][0] {
	case 'A':
		return append(changes, Changed{Path: fields[1]}), fields[2:]
	case 'R':
		return append(changes, Changed{Path: fields[2], OldPath: fields[1]}), fields[3:]
	}
	return append(changes, Changed{Path: fields[1], OldPath: fields[1]}), fields[2:]
}

// PathOf returns the path from the root of a file, whose own has no symbolic links.
func (c *Checkout) PathOf(file string) (string, error) {
	path, inside := within(c.Root, file)
	if info, err := os.Stat(file); err != nil || !inside || !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a file of the repository %s", file, c.Root)
	}
	return path, nil
}

// PatchIDs returns the patch ids of commits, by their hashes.
func (c *Checkout) PatchIDs(ctx context.Context, hashes []string) map[string]string {
	const atOnce = 50 // few enough for git's deadline
	ids := map[string]string{}
	for some := range slices.Chunk(hashes, atOnce) {
		maps.Copy(ids, PatchIDs(ctx, c.Root, some))
	}
	return ids
}
