package coderepo

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// recentMoves is how far back a live turn looks in a reflog.
const recentMoves = 300

// revision is a commit, and how it came about as far as that is known.
type revision struct {
	hash, subject string
	time          time.Time
	verb          string // the git command that made it
	amends        string // the hash that it replaced
	order         int    // rises with time, within one reflog
	batch         *batch // its neighbours, in a backfill
}

type reflogKey struct {
	gitDir  string
	changed time.Time
	size    int64
	recent  bool
}

// reflog returns the commits made in a worktree since the given time, oldest
// first. The list is shared.
func (f *Finder) reflog(ctx context.Context, tree *worktree, since time.Time, recent bool) []revision {
	// Most turns commit nothing, which the file's age tells without a process.
	info, ok := tree.reflogFile()
	if !ok || info.ModTime().Before(since) {
		return nil
	}
	made := f.reflogs.get(reflogKey{tree.gitDir, info.ModTime(), info.Size(), recent}, func() []revision {
		limit := -1
		if recent {
			limit = recentMoves
		}
		output, _ := askLong(context.WithoutCancel(ctx), tree.Root, nil,
			"log", "--walk-reflogs", "--max-count="+strconv.Itoa(limit), "--date=unix", "--format=%H%x00%gd%x00%gs%x00%s", "HEAD", "--")
		if recent {
			return byTime(parseReflog(output))
		}
		return batched(byTime(parseReflog(output)))
	})
	return madeSince(made, since)
}

func byTime(commits []revision) []revision {
	slices.SortStableFunc(commits, func(a, b revision) int { return a.time.Compare(b.time) })
	return commits
}

func madeSince(sorted []revision, since time.Time) []revision {
	first, _ := slices.BinarySearchFunc(sorted, since, func(commit revision, t time.Time) int { return commit.time.Compare(t) })
	return sorted[first:]
}

// reflogFile finds the file that changes whenever HEAD's reflog does.
func (t *worktree) reflogFile() (os.FileInfo, bool) {
	if t.gitDir == "" {
		return nil, false
	}
	info, err := os.Stat(filepath.Join(t.gitDir, "logs", "HEAD"))
	if err != nil {
		info, err = os.Stat(filepath.Join(t.gitDir, "reftable", "tables.list"))
	}
	return info, err == nil && info.Size() > 0
}

func parseReflog(output string) []revision {
	var made []revision
	previous := ""
	for _, fields := range slices.Backward(records(output, 4)) {
		_, seconds, _ := strings.Cut(strings.TrimSuffix(fields[1], "}"), "{")
		commit := revision{hash: fields[0], subject: fields[3], time: unixTime(seconds), verb: reflogVerb(fields[2]), order: len(made)}
		if strings.HasPrefix(fields[2], "commit (amend)") {
			commit.amends = previous
		}
		previous = commit.hash
		if commit.verb != "" {
			made = append(made, commit)
		}
	}
	return made
}

// reflogVerb returns the command behind a reflog message, or "" if it only
// moved HEAD to a commit that was there, or copied one in a rebase.
func reflogVerb(message string) string {
	action, detail, _ := strings.Cut(message, ": ")
	switch verb, _, _ := strings.Cut(action, " "); {
	case verb == "commit", verb == "revert", verb == "am" && action == verb, verb == "cherry-pick" && detail != "fast-forward":
		return verb
	case (verb == "merge" || verb == "pull") && strings.HasPrefix(detail, "Merge made by"):
		return verb
	}
	return ""
}

type historyKey struct {
	commonDir string
	since     time.Time
}

// authored returns the user's commits on any branch since the given time, by
// their author date, oldest first. The list is shared.
func (f *Finder) authored(ctx context.Context, tree *worktree, since time.Time, fresh bool) []revision {
	list := func(ctx context.Context, since time.Time) []revision {
		identity, _ := ask(ctx, tree.dir(), "var", "GIT_AUTHOR_IDENT")
		_, email, _ := strings.Cut(identity, "<")
		email, _, _ = strings.Cut(email, ">")
		if email == "" {
			return nil
		}
		output, _ := askLong(ctx, tree.dir(), nil, "log", "--reverse", "--format=%H%x00%at%x00%s",
			"--fixed-strings", "--regexp-ignore-case", "--author=<"+email+">", "--max-age="+strconv.FormatInt(max(since.Unix(), 0), 10),
			"--ignore-missing", "--branches", "--remotes", "--tags", "HEAD", "--")
		return byTime(parseRevisions(output))
	}
	if fresh {
		return madeSince(list(ctx, since), since)
	}
	month := since.UTC().Truncate(30 * 24 * time.Hour) // so that many turns share one walk
	return madeSince(f.histories.get(historyKey{tree.CommonDir, month}, func() []revision {
		return batched(list(context.WithoutCancel(ctx), month))
	}), since)
}

// dir is where to run git for a repository whose worktree may have been removed.
func (t *worktree) dir() string {
	if t.gitDir == "" {
		return t.CommonDir
	}
	return t.Root
}

func parseRevisions(output string) []revision {
	var found []revision
	for i, fields := range records(output, 3) {
		found = append(found, revision{hash: fields[0], time: unixTime(fields[1]), subject: fields[2], order: i})
	}
	return found
}

// records splits lines into the given number of NUL-separated fields.
func records(output string, size int) [][]string {
	var all [][]string
	for line := range strings.SplitSeq(output, "\n") {
		if fields := strings.Split(validText(line), "\x00"); len(fields) == size {
			all = append(all, fields)
		}
	}
	return all
}

func unixTime(seconds string) time.Time {
	n, _ := strconv.ParseInt(seconds, 10, 64)
	return time.Unix(n, 0)
}

func validText(text string) string {
	return strings.ToValidUTF8(text, "\uFFFD")
}
