package coderepo

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/internal/text/forge"
	"github.com/git-diary/git-diary/internal/text/shell"
)

// Identity is what stays of a repository when its folder or its remote changes.
type Identity struct {
	RootCommit string    // see [entry.Entry.RootCommit]
	CloneID    string    // see [entry.Entry.CloneID]
	Born       time.Time // when this clone was made, if that is known
}

// Identify returns a project's identity. It walks a clone's history once, and notes the result in a cache folder, if one is given.
func (f *Finder) Identify(ctx context.Context, project Project, cache string) Identity {
	if project.CommonDir == "" {
		return Identity{}
	}
	return f.identities.get(project.CommonDir, func() (id Identity) {
		id.CloneID, id.Born = cloneOf(project.CommonDir)
		note := filepath.Join(cache, "roots", entry.DeriveID(id.CloneID, project.CommonDir))
		if noted, _ := os.ReadFile(note); cache != "" && isHash(string(noted)) && len(noted) >= len(emptyTree) {
			id.RootCommit = string(noted)
		} else if !isShallow(project.CommonDir) {
			id.RootCommit = rootOf(ctx, project.CommonDir, "HEAD")
			if id.RootCommit != "" && id.CloneID != "" && cache != "" {
				_ = safefile.WriteUnsynced(note, []byte(id.RootCommit), 0o600) // it only saves time
			}
		}
		return id
	})
}

// cloneOf goes by a file that git writes once, and that a move leaves as it is. Without templates a folder must do.
func cloneOf(commonDir string) (id string, born time.Time) {
	for _, name := range []string{"description", "objects/info"} {
		info, err := os.Stat(filepath.Join(commonDir, name))
		if err == nil && info.ModTime().Nanosecond()%1e7 != 0 { // a coarse time is many files'
			return entry.DeriveID("clone", fmt.Sprint(info.ModTime().UnixNano(), fileNumber(info))), info.ModTime()
		}
	}
	return "", time.Time{}
}

func isShallow(commonDir string) bool { return exists(filepath.Join(commonDir, "shallow")) }

func isHash(text string) bool { return len(text) >= 7 && strings.Trim(text, "0123456789abcdef") == "" }

const (
	emptyTree       = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
	emptyTreeSHA256 = "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
)

func isEmpty(tree string) bool { return tree == emptyTree || tree == emptyTreeSHA256 }

// rootOf passes over empty commits, which are equal in two repositories that one person begins in one second.
func rootOf(ctx context.Context, commonDir, commit string) (root string) {
	read := func(r io.Reader) {
		for lines := bufio.NewScanner(r); lines.Scan(); {
			if hash, tree, _ := strings.Cut(lines.Text(), " "); hash != "commit" && !isEmpty(tree) {
				root = hash
			}
		}
	}
	if !stream(ctx, commonDir, nil, read, "--git-dir=.", "rev-list", "--first-parent", "--format=%H %T", commit, "--") {
		return ""
	}
	return root
}

// commitsIn returns the whole hashes of those commits that a repository has.
// An abbreviated hash needs the subject too.
func commitsIn(ctx context.Context, top string, commits []entry.Commit) map[entry.Commit]string {
	var asked, hashes []string
	for _, commit := range commits {
		if isHash(commit.Hash) {
			asked = append(asked, commit.Hash)
		}
	}
	if len(asked) == 0 {
		return nil
	}
	answers, _ := askLong(ctx, top, asked, "cat-file", "--batch-check=%(objectname) %(objecttype)")
	for line := range strings.Lines(answers) {
		if hash, isCommit := strings.CutSuffix(strings.TrimSpace(line), " commit"); isCommit {
			hashes = append(hashes, hash)
		}
	}
	if len(hashes) == 0 {
		return nil
	}
	found := map[entry.Commit]string{}
	listed, _ := askLong(ctx, top, hashes, "rev-list", "--no-walk", "--stdin", "--format=%H%x00%T%x00%s")
	for _, fields := range records(listed, 3) {
		for _, commit := range commits {
			same := commit.Hash == fields[0] || isHash(commit.Hash) && strings.HasPrefix(fields[0], commit.Hash) && commit.Subject == fields[2]
			if same && !isEmpty(fields[1]) {
				found[commit] = fields[0]
			}
		}
	}
	return found
}

// Has returns, for each list of commits, one that is in the checkout's own line of history, or "".
// Those of a library that it has fetched or merged are not.
func (c *Checkout) Has(ctx context.Context, id Identity, lists [][]entry.Commit) []string {
	found, had := commitsIn(ctx, c.Root, slices.Concat(lists...)), make([]string, len(lists))
	for i, commits := range lists {
		at := slices.IndexFunc(commits, func(commit entry.Commit) bool { return found[commit] != "" })
		if at >= 0 && (id.RootCommit == "" || rootOf(ctx, c.CommonDir, found[commits[at]]) == id.RootCommit) {
			had[i] = found[commits[at]]
		}
	}
	return had
}

// MainFolder returns the shortened path of the main worktree of the repository with a top.
func (f *Finder) MainFolder(ctx context.Context, top string) string {
	return f.Shorten(f.open(ctx, top).mainRoot())
}

// Stamp returns the top of the repository that a folder is in, or "". It starts no process.
// One text changes when that fetches or gets another remote, and the other with a commit too.
func (f *Finder) Stamp(dir string) (top, fetched, committed string) {
	top = f.top(f.folder(absolute(dir)))
	if top == "" {
		return "", "", ""
	}
	gitDir := gitDirOf(top)
	common := commonDirOf(gitDir)
	fetched = stampOf(gitDir, "FETCH_HEAD") + stampOf(common, "description", "config", "shallow", "objects/pack")
	return top, fetched, fetched + stampOf(gitDir, "logs/HEAD") + stampOf(common, "objects")
}

func stampOf(dir string, files ...string) (stamp string) {
	for _, file := range files {
		if info, err := os.Stat(filepath.Join(dir, file)); err == nil {
			stamp += fmt.Sprint(info.ModTime().UnixNano(), info.Size())
		}
		stamp += ","
	}
	return stamp
}

// Leaves reports whether a command enters any other folder than the one that it began in, and that one's worktrees.
func Leaves(command, dir, home string) bool {
	if !shell.MayAct(command) {
		return false
	}
	start := path.Join("/", Slashed(filepath.ToSlash(dir)))
	return slices.ContainsFunc(shell.Parse(command, start, home).Dirs, func(entered string) bool {
		entered = filepath.ToSlash(entered)
		inWorktree := slices.ContainsFunc(Nests(entered, home), func(n Nest) bool { return n.Main == start })
		return entered != start && !inWorktree
	})
}

// Pushed adds to some origins those that a command's output says it pushed to.
func Pushed(known []string, command, output string) []string {
	for _, remote := range forge.Pushed(command, output) {
		if origin := new(Finder).origin(remote, "/"); origin != "" && !IsFolder(origin) {
			known = forge.Add(known, origin)
		}
	}
	return known
}
