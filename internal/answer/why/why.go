// Package why finds the entries behind a commit, a range of commits or a line of code.
package why

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/git"
)

// maxCommits bounds a range.
const maxCommits = 1000

// Link says how sure a match is.
type Link string

// The links, from surest to least sure.
const (
	ByCommit  Link = "commit"  // the turn made this very commit
	ByPatch   Link = "patch"   // it made a commit with the same patch
	ByContent Link = "content" // it wrote lines that the change brings
)

func (l Link) rank() int {
	return slices.Index([]Link{ByCommit, ByPatch, ByContent}, l)
}

// Match is an entry behind the code.
type Match struct {
	index.Item
	Link    Link
	Commits []coderepo.Logged // those of the answer that it stands behind

	made string // with ByCommit, the commit
}

// MarshalJSON writes the entry's object, with "link" among its keys.
func (m Match) MarshalJSON() ([]byte, error) {
	data, err := m.Item.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(data[:len(data)-1], `,"link":%q}`, m.Link), nil
}

// Answer is what the diary knows about a target.
type Answer struct {
	Target  string
	Range   bool
	Line    *Line             // set if the target is a line
	Commits []coderepo.Logged // oldest first; none for a line that is not committed
	// Matches come surest first, and for a range oldest first. A line has one at most.
	Matches []Match
	Hidden  int // further matches, which the filter left out
}

// Line is a line of code that was asked about.
type Line struct {
	Path    string // from the repository's root
	Number  int
	Text    string
	Trivial bool // it proves nothing alone
	// Committer is the turn that committed the line, if no turn is known to have written it.
	Committer *Match
}

// TargetError is a target that has none of the forms that [Ask] takes.
type TargetError string

func (e TargetError) Error() string { return string(e) }

var linePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.+?):(\d+)(?::\d*)?:?$`) })

// Ask answers for a target, which is COMMIT, A..B or FILE:LINE, as seen from a folder.
func Ask(ctx context.Context, diary Diary, dir, target string) (*Answer, error) {
	answer, err := ask(ctx, diary, dir, target)
	if err != nil {
		return nil, err
	}
	return answer, diary.narrow(ctx, answer)
}

func ask(ctx context.Context, diary Diary, dir, target string) (*Answer, error) {
	if found := linePattern().FindStringSubmatch(target); found != nil {
		number, err := strconv.Atoi(found[2])
		if err != nil || number == 0 {
			return nil, TargetError(fmt.Sprintf("%s is no line number: the first line is %s:1", found[2], found[1]))
		}
		return askLine(ctx, diary, dir, target, found[1], number)
	}
	answer := &Answer{Target: target, Range: strings.Contains(target, "..")}
	t, err := newTracer(ctx, diary, dir)
	if err == nil {
		answer.Commits, err = t.commits(ctx, answer)
	}
	namesNothing := err == nil && !answer.Range && len(answer.Commits) == 0
	if namesNothing || errors.Is(err, coderepo.ErrNoRepository) || git.Exited(err, 128) {
		return withoutCommit(ctx, diary, dir, answer, err)
	}
	if err != nil {
		return nil, err
	}
	answer.Matches, err = t.behindAll(ctx, answer.Commits)
	if answer.Range {
		slices.SortStableFunc(answer.Matches, func(a, b Match) int { return a.Time.Compare(b.Time) })
	}
	return answer, err
}

// commits lists what a target names. A merge stands for all that it brought in.
func (t *tracer) commits(ctx context.Context, answer *Answer) ([]coderepo.Logged, error) {
	revisions := answer.Target
	if !answer.Range {
		commits, err := t.repo.Log(ctx, answer.Target+"^{commit}", 1)
		if err != nil || len(commits) == 0 || len(commits[0].Parents) < 2 {
			return commits, err
		}
		revisions = commits[0].Parents[0] + ".." + commits[0].Hash
	}
	commits, err := t.repo.Log(ctx, revisions, maxCommits+1)
	if len(commits) > maxCommits {
		return nil, fmt.Errorf("%s holds more than %d commits: ask about a shorter range", answer.Target, maxCommits)
	}
	return commits, err
}

// withoutCommit answers where git cannot: the diary may know a hash all the same.
func withoutCommit(ctx context.Context, diary Diary, dir string, answer *Answer, cause error) (*Answer, error) {
	const shortest = 7
	target := answer.Target
	if hash := strings.ToLower(target); len(hash) >= shortest && strings.Trim(hash, "0123456789abcdef") == "" {
		items, err := diary.evidence(ctx, index.Filter{Commits: []string{hash}})
		for _, item := range items {
			answer.Matches = append(answer.Matches, Match{Item: item, Link: ByCommit})
		}
		if err != nil || len(items) > 0 {
			return answer, err
		}
	}
	if _, err := os.Stat(resolve(dir, target)); err == nil {
		return nil, TargetError(fmt.Sprintf("%[1]s is a path: name a line, as in %[1]s:1, or use `git diary trace %[1]s`", target))
	}
	if errors.Is(cause, coderepo.ErrNoRepository) {
		return nil, fmt.Errorf("%w: run this inside the repository that has %s", cause, target)
	}
	missing := fmt.Errorf("cannot find %q: name a commit, a range such as main..HEAD, or FILE:LINE", target)
	if failure, ok := errors.AsType[*git.Error](cause); ok && !strings.Contains(failure.Stderr, "bad revision") {
		return nil, errors.Join(missing, cause)
	}
	return nil, missing
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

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
		makers = turnsAmong(makers)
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
