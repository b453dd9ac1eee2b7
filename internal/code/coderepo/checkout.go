package coderepo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/system/git"
)

// ErrNoRepository is returned for a folder that is in no git repository.
var ErrNoRepository = errors.New("not in a git repository")

// maxBlamed is the size of the largest file whose lines are followed.
const maxBlamed = 8 << 20

// Checkout answers a user's questions about a repository. Unlike the recording
// of a turn it waits for git as long as its context allows, and reports failures.
type Checkout struct {
	Project
	// Origins are those that entries may know it by: its own, each further
	// remote's, and its path, from before it had a remote.
	Origins []string
	git     git.Client
}

// Checkout opens the repository that a folder is in.
func (f *Finder) Checkout(ctx context.Context, dir string) (*Checkout, error) {
	tree := f.open(ctx, f.folder(absolute(dir)).top)
	if tree == nil {
		return nil, fmt.Errorf("%s is %w", dir, ErrNoRepository)
	}
	c := &Checkout{Project: tree.Project, Origins: []string{tree.Origin, f.Shorten(tree.mainRoot())}, git: client(tree.Root)}
	c.git.Config = append(c.git.Config, "core.bigFileThreshold="+strconv.Itoa(maxBlamed))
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
}

// Log returns the last commits of a range, oldest first, up to the given number.
func (c *Checkout) Log(ctx context.Context, revisions string, limit int) ([]Logged, error) {
	output, err := c.git.Output(ctx, "log", "--reverse", "--date-order", "--max-count="+strconv.Itoa(limit),
		"--format=%H%x00%s%x00%P%x00%ct", "--end-of-options", revisions, "--")
	var commits []Logged
	for _, fields := range records(output, 4) {
		commits = append(commits, Logged{Hash: fields[0], Subject: fields[1], Parents: strings.Fields(fields[2]), Time: unixTime(fields[3])})
	}
	return commits, err
}

const wholeFile = "--unified=10000000"

// Diff returns what a commit changed since its first parent: in the given
// paths, or else everywhere. A commit that the repository lacks changed nothing.
func (c *Checkout) Diff(ctx context.Context, commit Logged, paths ...string) ([]FileDiff, error) {
	comparison := commit.Hash
	if len(commit.Parents) > 1 {
		comparison += " " + commit.Parents[0]
	}
	patch, err := c.git.Pipe(ctx, strings.NewReader(comparison+"\n"), append(diffTree(wholeFile, "--"), paths...)...)
	return parsePatch(patch), err
}

// Has reports whether a commit holds a path. The hash "" stands for the work tree.
func (c *Checkout) Has(ctx context.Context, hash, path string) bool {
	if hash == "" {
		return exists(filepath.Join(c.Root, path))
	}
	_, err := c.git.Output(ctx, "cat-file", "-e", hash+":"+path)
	return err == nil
}

// Blame is where a line of the work tree came from.
type Blame struct {
	Path, Text string   // today's
	Commit     Logged   // it has no hash if the line is not committed
	File       FileDiff // what that commit did to the line's file
	Index      int      // the line's place in File.After
}

// Blame finds the change that brought a line, counted from 1. It looks past
// renames and changes of spacing. The file's path has no symbolic links.
func (c *Checkout) Blame(ctx context.Context, file string, number int) (Blame, error) {
	path, lines, err := c.read(file)
	if err != nil {
		return Blame{}, err
	}
	if number < 1 || number > len(lines) {
		return Blame{}, fmt.Errorf("%s has no line %d: its last is %d", path, number, len(lines))
	}
	b := Blame{Path: path, Text: lines[number-1], Commit: Logged{Time: time.Now()}, File: FileDiff{Path: path}, Index: number - 1}
	// Git can blame only a tracked file, and only after a first commit.
	if _, err := c.git.Output(ctx, "ls-files", "--error-unmatch", "--with-tree=HEAD", "--", path); err == nil {
		return c.blame(ctx, b, lines)
	}
	for _, line := range lines {
		b.File.After = append(b.File.After, Line{Text: line, Added: true})
	}
	return b, nil
}

func (c *Checkout) read(file string) (path string, lines []string, err error) {
	path, inside := within(c.Root, file)
	info, err := os.Stat(file)
	if err != nil || !inside || !info.Mode().IsRegular() {
		return "", nil, fmt.Errorf("%s is not a file of the repository %s", file, c.Root)
	}
	if info.Size() > maxBlamed {
		return "", nil, fmt.Errorf("%s is larger than the limit of %d MB: ask about its commit", path, maxBlamed>>20)
	}
	lines = readLines(file)
	if lines == nil {
		return "", nil, fmt.Errorf("%s has no lines: it is empty, binary or unreadable", path)
	}
	return path, lines, nil
}

func (c *Checkout) blame(ctx context.Context, b Blame, lines []string) (Blame, error) {
	args := []string{"blame", "--porcelain", "--no-textconv", "-w", fmt.Sprintf("-L%d,+1", b.Index+1)}
	// Git follows a copied line as it does a moved one, but a copy has its own author.
	twin := func(line string) bool { return strings.TrimSpace(line) == strings.TrimSpace(b.Text) }
	if !slices.ContainsFunc(lines[:b.Index], twin) && !slices.ContainsFunc(lines[b.Index+1:], twin) {
		args = append(args, "-M")
	}
	output, err := c.git.Output(ctx, append(args, "--", b.Path)...)
	if err != nil {
		return b, err
	}
	var hash string
	var number int
	if _, err := fmt.Sscan(output, &hash, &number); err != nil {
		return b, fmt.Errorf("git blame gave no answer for %s: %w", b.Path, err)
	}
	var paths []string
	for line := range strings.SplitSeq(output, "\n") {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "previous":
			_, value, _ = strings.Cut(value, " ")
			paths = append(paths, unquotePath(value))
		case "filename":
			b.File.Path = unquotePath(value)
		}
	}
	files, err := c.changeOf(ctx, &b.Commit, hash, append(paths, b.File.Path))
	at := slices.IndexFunc(files, func(file FileDiff) bool { return file.Path == b.File.Path })
	if err != nil || at < 0 || number > len(files[at].After) {
		return b, cmp.Or(err, fmt.Errorf("git shows no lines of %s: it is over 8 MB, or its attributes call it binary", b.Path))
	}
	b.File, b.Index = files[at], number-1
	b.File.After[b.Index].Added = true // blame and diff may pair equal lines differently
	return b, nil
}

// changeOf reads the commit that blame named, which is all zeros for the work tree.
func (c *Checkout) changeOf(ctx context.Context, commit *Logged, hash string, paths []string) ([]FileDiff, error) {
	if strings.Trim(hash, "0") == "" {
		patch, err := c.git.Output(ctx, append([]string{"diff-index", "-M", wholeFile, "--no-ext-diff", "--no-textconv", "HEAD", "--"}, paths...)...)
		return parsePatch(patch), err
	}
	found, err := c.Log(ctx, hash, 1)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	*commit = found[0]
	return c.Diff(ctx, *commit, paths...)
}
