package why

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// linePattern knows FILE:LINE, with a column as compilers print it, and FILE:A-B.
var linePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.+?):(\d+)(?:[-,](\d+)|:\d*)?:?$`) })

// History answers with each turn that wrote, changed or moved the line FILE:LINE.
func History(ctx context.Context, diary blame.Diary, dir, target string) (*Answer, error) {
	if found := linePattern().FindStringSubmatch(target); found == nil || found[3] != "" {
		return nil, TargetError("--history is for one line, as in src/cart.py:12")
	}
	return askLines(ctx, diary, dir, target, true)
}

func parseLines(target string) (name string, from, to int, err error) {
	found := linePattern().FindStringSubmatch(target)
	from, badFrom := strconv.Atoi(found[2])
	to, badTo := strconv.Atoi(cmp.Or(found[3], found[2]))
	switch {
	case badFrom != nil || badTo != nil || from == 0:
		err = TargetError(fmt.Sprintf("%s is no line number: the first line is %s:1", target[len(found[1])+1:], found[1]))
	case to < from:
		err = TargetError(fmt.Sprintf("the lines are in the wrong order: use %s:%d-%d", found[1], max(to, 1), from))
	}
	return found[1], from, to, err
}

func askLines(ctx context.Context, diary blame.Diary, dir, target string, history bool) (*Answer, error) {
	name, from, to, err := parseLines(target)
	if err != nil {
		return nil, err
	}
	opened, path, err := blame.OpenFile(ctx, diary, dir, name)
	if err != nil {
		return nil, err
	}
	t := tracer{opened}
	defer t.Close()
	file, err := t.File(ctx, blame.Question{Path: path, From: from, To: to, History: from == to})
	if err != nil {
		return nil, err
	}
	a := &Answer{Target: target, File: file, History: history}
	for _, line := range file.Lines {
		a.addLine(line)
	}
	if len(file.Lines) == 1 && len(a.Commits) == 1 && len(a.Matches)+a.Hidden == 0 {
		commit := a.Commits[0]
		makers, err := t.makers(ctx, commit, t.Checkout.PatchIDs(ctx, []string{commit.Hash})[commit.Hash])
		if turns := turnsAmong(makers); len(turns) > 0 {
			a.Committer = &turns[0]
		}
		return a, err
	}
	return a, a.findReasons(ctx, diary)
}

// codeOf returns a match's lines, and then what is around the first.
func (a *Answer) codeOf(m Match) (code []string) {
	const most = 30
	first, numbers := a.File.Lines[0].Number, m.Lines
	if len(numbers) == 0 {
		numbers = []int{first}
	}
	for _, number := range numbers[:min(len(numbers), most)] {
		code = append(code, a.File.Lines[number-first].Text)
	}
	return lists.Union(code, a.File.Around(numbers[0])...)
}

func (a *Answer) addLine(line blame.Line) {
	a.Commits = withCommit(a.Commits, line.Commit)
	switch {
	case a.History:
		for _, e := range slices.Backward(line.History) {
			if e.Turn != nil {
				a.Matches = append(a.Matches, Match{Item: *e.Turn, Link: e.Link, Deed: e.Deed, Commits: withCommit(nil, e.Commit)})
			}
		}
	case line.Writer != nil:
		match := Match{Item: *line.Writer, Link: line.Link}
		at := slices.IndexFunc(a.Matches, match.same)
		if at < 0 {
			at, a.Matches = len(a.Matches), append(a.Matches, match)
		}
		known := &a.Matches[at]
		known.Lines, known.Commits = append(known.Lines, line.Number), withCommit(known.Commits, line.Commit)
	}
	if line.Hidden {
		a.Hidden++
	}
}

func withCommit(commits []coderepo.Logged, commit coderepo.Logged) []coderepo.Logged {
	if commit.Hash == "" || slices.ContainsFunc(commits, func(known coderepo.Logged) bool { return known.Hash == commit.Hash }) {
		return commits
	}
	return append(commits, commit)
}

// unknownLines returns the numbers of the lines with some text for which the answer has no turn.
func (a *Answer) unknownLines() (numbers []int) {
	if a.File == nil {
		return nil
	}
	for _, line := range a.File.Lines {
		if !line.Known() && strings.TrimSpace(line.Text) != "" {
			numbers = append(numbers, line.Number)
		}
	}
	return numbers
}
