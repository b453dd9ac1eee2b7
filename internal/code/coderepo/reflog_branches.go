package coderepo

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// move is a line of a reflog.
type move struct {
	hash, message string
	time          time.Time
}

// moves returns the reflogs of some refs by the ref's full name, each oldest first.
func moves(ctx context.Context, dir string, refs ...string) map[string][]move {
	args := append([]string{"log", "--walk-reflogs", "--date=unix", "--format=%H %gD %gs"}, refs...)
	output, _ := client(dir).Output(ctx, append(args, "--")...) // then they show nothing
	logs := map[string][]move{}
	lines := strings.Split(output, "\n")
	for _, line := range slices.Backward(lines) {
		hash, rest, _ := strings.Cut(line, " ")
		ref, rest, _ := strings.Cut(rest, "@{")
		stamp, message, _ := strings.Cut(rest, "}")
		if seconds, err := strconv.ParseInt(stamp, 10, 64); err == nil {
			logs[ref] = append(logs[ref], move{hash: hash, message: validText(strings.TrimSpace(message)), time: time.Unix(seconds, 0)})
		}
	}
	return logs
}

// switched returns the branches that a move of HEAD leaves and reaches.
func (m move) switched() (from, to string, ok bool) {
	names, ok := strings.CutPrefix(m.message, "checkout: moving from ")
	from, to, _ = strings.Cut(names, " to ")
	return from, to, ok
}

// branchesAfter returns the branch that was checked out after each move of a HEAD, which is now on current.
// It goes backwards, since only the name that a checkout leaves is surely a branch's: the one it reaches may be a tag.
func branchesAfter(log []move, current string) []string {
	branches := make([]string, len(log))
	for i := len(log) - 1; i >= 0; i-- {
		branches[i] = current
		if from, _, ok := log[i].switched(); ok {
			current = from
			if isWholeHash(from) {
				current = detached
			}
		}
		if strings.Contains(log[i].message, "(start): checkout ") { // a rebase, which may have switched branches
			current = cmp.Or(lastReached(log[:i]), current)
		}
	}
	return branches
}

func isWholeHash(name string) bool {
	return len(name) >= 40 && strings.Trim(name, "0123456789abcdef") == ""
}

// lastTips returns where a HEAD last left each branch that is gone now, or that was begun anew under its name.
func lastTips(log []move, branches []Branch) (tips []string) {
	left := map[string]string{}
	for i, m := range log {
		from, to, ok := m.switched()
		if !ok || i == 0 {
			continue
		}
		if !isWholeHash(from) && !isToolBranch(from) {
			left[from] = log[i-1].hash
		}
		if tip := left[to]; tip != "" && tip != m.hash {
			tips = append(tips, tip)
		}
		delete(left, to)
	}
	for _, b := range branches {
		if !b.Remote {
			delete(left, b.Name)
		}
	}
	return slices.AppendSeq(tips, maps.Values(left))
}

// lastReached returns what the last checkout or rebase went to, or "".
func lastReached(log []move) string {
	for _, m := range slices.Backward(log) {
		if _, to, ok := m.switched(); ok {
			return to
		}
		if _, to, ok := strings.Cut(m.message, "): returning to refs/heads/"); ok {
			return to
		}
	}
	return ""
}

// BranchAt returns the branch that was checked out in a folder at a time, or "" if the reflog does not reach that far.
func (f *Finder) BranchAt(ctx context.Context, dir string, at time.Time) (branch string) {
	current := f.Branch(ctx, dir)
	if current == "" {
		return ""
	}
	log := moves(ctx, f.folder(absolute(dir)).top, "HEAD")["HEAD"]
	for i, after := range branchesAfter(log, current) {
		if !log[i].time.After(at) {
			branch = after
		}
	}
	return branch
}
