// Package why finds the entries behind a commit, a range of commits or a line of code.
package why

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/answer/reason"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/git"
)

// maxCommits bounds a range.
const maxCommits = 1000

func rank(l blame.Link) int {
	return slices.Index([]blame.Link{blame.ByCommit, blame.ByPatch, blame.ByContent, blame.ByCommand}, l)
}

// Match is an entry behind the code.
type Match struct {
	index.Item
	Link    blame.Link
	Commits []coderepo.Logged // those of the answer that it stands behind

	Lines []int      // those of the answer that it wrote
	Deed  blame.Deed // in a history, what it did to the line

	Reason reason.Reason // not in a range's story, which tells its own
}

func (m Match) same(other Match) bool {
	return m.ID == other.ID && m.Member == other.Member
}

// MarshalJSON writes the entry's object, with how it is linked among its keys.
func (m Match) MarshalJSON() ([]byte, error) {
	data, err := m.Item.MarshalJSON()
	if err != nil {
		return nil, err
	}
	more, err := json.Marshal(struct {
		Link   blame.Link    `json:"link"`
		Lines  []int         `json:"lines,omitempty"`
		Deed   blame.Deed    `json:"deed,omitempty"`
		Reason reason.Reason `json:"reason,omitzero"`
	}{m.Link, m.Lines, m.Deed, m.Reason})
	return append(append(data[:len(data)-1], ','), more[1:]...), err
}

// Answer is what the diary knows about a target.
type Answer struct {
	Target  string
	Range   bool
	File    *blame.File       // set if the target is a line, or several
	History bool              // of a line
	Commits []coderepo.Logged // oldest first; none for a line that is not committed
	// Matches come surest first; for lines in their order; for a range or a history oldest first.
	Matches []Match
	Hidden  int // further matches, which the filter left out
	// Committer is the turn that committed a line, if no turn is known to have written it.
	Committer *Match
}

// TargetError is a target that has none of the forms that [Ask] takes.
type TargetError string

func (e TargetError) Error() string { return string(e) }

// Ask answers for a target, which is COMMIT, A..B, FILE:LINE or FILE:A-B, as seen from a folder.
func Ask(ctx context.Context, diary blame.Diary, dir, target string) (*Answer, error) {
	if answer, isPull, err := askPull(ctx, diary, dir, target); isPull {
		return answer, err
	}
	if linePattern().MatchString(target) {
		return askLines(ctx, diary, dir, target, false)
	}
	answer, err := askCommits(ctx, diary, dir, target)
	if err != nil {
		return nil, err
	}
	if err := narrow(ctx, diary, answer); err != nil || answer.Range {
		return answer, err
	}
	return answer, answer.findReasons(ctx, diary)
}

func (a *Answer) findReasons(ctx context.Context, diary blame.Diary) (err error) {
	for i := range a.Matches {
		m := &a.Matches[i]
		var path string
		var code []string
		if a.File != nil {
			path, code = a.File.Path, a.codeOf(*m)
		}
		if m.Reason, err = reason.Of(ctx, diary.Index, diary.Filter, m.Item, path, code); err != nil {
			return err
		}
	}
	return nil
}

// narrow drops the matches that the filter does not choose.
func narrow(ctx context.Context, diary blame.Diary, answer *Answer) error {
	var kept []Match
	for _, match := range answer.Matches {
		admitted, err := diary.Admits(ctx, match.Item)
		if err != nil {
			return err
		}
		if admitted {
			kept = append(kept, match)
		}
	}
	answer.Hidden, answer.Matches = len(answer.Matches)-len(kept), kept
	return nil
}

// tracer holds commits against the diary.
type tracer struct{ *blame.Tracer }

func askCommits(ctx context.Context, diary blame.Diary, dir, target string) (*Answer, error) {
	answer := &Answer{Target: target, Range: strings.Contains(target, "..")}
	opened, err := blame.Open(ctx, diary, dir)
	t := tracer{opened}
	if err == nil {
		defer t.Close()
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
func (t tracer) commits(ctx context.Context, answer *Answer) ([]coderepo.Logged, error) {
	revisions := answer.Target
	if !answer.Range {
		commits, err := t.Checkout.Log(ctx, answer.Target+"^{commit}", 1)
		if err != nil || len(commits) == 0 || len(commits[0].Parents) < 2 {
			return commits, err
		}
		revisions = commits[0].Parents[0] + ".." + commits[0].Hash
	}
	commits, err := t.Checkout.Log(ctx, revisions, maxCommits+1)
	if len(commits) > maxCommits {
		return nil, fmt.Errorf("%s holds more than %d commits: ask about a shorter range", answer.Target, maxCommits)
	}
	return commits, err
}

// withoutCommit answers where git cannot: the diary may know a hash all the same.
func withoutCommit(ctx context.Context, diary blame.Diary, dir string, answer *Answer, cause error) (*Answer, error) {
	const shortest = 7
	target := answer.Target
	if hash := strings.ToLower(target); len(hash) >= shortest && strings.Trim(hash, "0123456789abcdef") == "" {
		items, err := diary.Evidence(ctx, index.Filter{Commits: []string{hash}})
		for _, item := range items {
			answer.Matches = append(answer.Matches, Match{Item: item, Link: blame.ByCommit})
		}
		if err != nil || len(items) > 0 {
			return answer, err
		}
	}
	if _, err := os.Stat(blame.Resolve(dir, target)); err == nil {
		return nil, TargetError(fmt.Sprintf("%[1]s is a path: name a line, as in %[1]s:1, or use `git diary blame %[1]s`", target))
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
