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

// Branch is a local or a remote-tracking branch.
type Branch struct {
	Name   string // without its remote
	Tip    string
	Remote bool
	Trunk  bool // pull requests are merged into it
}

// toolsBranches are the folders in which other tools keep snapshots of work, which nobody has committed.
const toolsBranches = "entire gitbutler"

// Branches lists the branches, and when the last stash was made.
func (c *Checkout) Branches(ctx context.Context) (branches []Branch, stashed time.Time, err error) {
	const format = "--format=%(refname)%00%(objectname)%00%(symref)%00%(committerdate:unix)"
	output, err := c.git.Output(ctx, "for-each-ref", format, "refs/heads", "refs/remotes", "refs/stash")
	trunks := trunkNames
	for _, fields := range records(output, 4) {
		name, remote := branchName(fields[0])
		folder, _, isNested := strings.Cut(name, "/")
		switch {
		case fields[0] == "refs/stash":
			stashed = unixTime(fields[3])
		case name == detached:
			target, _ := branchName(fields[2])
			trunks = append(trunks, target)
		case !isNested || !slices.Contains(strings.Fields(toolsBranches), folder):
			branches = append(branches, Branch{Name: name, Tip: fields[1], Remote: remote})
		}
	}
	hasUsualTrunk := slices.ContainsFunc(branches, func(b Branch) bool { return slices.Contains(trunks, b.Name) })
	for i, b := range branches {
		branches[i].Trunk = slices.Contains(trunks, b.Name) || !hasUsualTrunk && c.beganOn(b.Name)
	}
	return branches, stashed, err
}

func branchName(ref string) (name string, remote bool) {
	if name, remote = strings.CutPrefix(ref, "refs/remotes/"); remote {
		_, name, _ = strings.Cut(name, "/")
	}
	return strings.TrimPrefix(name, "refs/heads/"), remote
}

// beganOn reports whether the repository's first commit was made on a branch.
func (c *Checkout) beganOn(branch string) bool {
	log, _ := os.ReadFile(filepath.Join(c.CommonDir, "logs", "refs", "heads", branch))
	first, _, _ := strings.Cut(string(log), "\n")
	return strings.Contains(first, "\tcommit (initial)")
}

// Told is a commit with its author and its whole message.
type Told struct {
	Logged
	Author, Message string
}

// History returns the commits that lead to some branches and were committed since a time, in no order.
// It leaves out those at which a shallow clone is cut, since they seem to add every file.
func (c *Checkout) History(ctx context.Context, branches []Branch, since time.Time) (commits []Told, err error) {
	var tips strings.Builder
	for _, branch := range branches {
		tips.WriteString(branch.Tip + "\n")
	}
	output, err := c.git.Pipe(ctx, strings.NewReader(tips.String()), "rev-list", "--ignore-missing", "--stdin",
		"--max-age="+strconv.FormatInt(max(since.Unix(), 0), 10), "--format=%x00%H%x00%s%x00%P%x00%ct%x00%at%x00%ae%x00%B%x00")
	cut := c.cutAt()
	for fields := strings.Split(validText(output), "\x00"); len(fields) > 8; fields = fields[8:] {
		commit := Logged{Hash: fields[1], Subject: fields[2], Parents: strings.Fields(fields[3]), Time: unixTime(fields[4]), Authored: unixTime(fields[5])}
		if !strings.Contains(cut, commit.Hash) {
			commits = append(commits, Told{Logged: commit, Author: fields[6], Message: fields[7]})
		}
	}
	return commits, err
}

func (c *Checkout) cutAt() string {
	shallow, _ := os.ReadFile(filepath.Join(c.CommonDir, "shallow"))
	return string(shallow)
}

// Gaps is "" for a clone that is whole. For a shallow or partial one, it is a text that changes when that gets more.
func (c *Checkout) Gaps() string {
	if c.cutAt() == "" && !c.isPartial() {
		return ""
	}
	return stampOf(c.CommonDir, "shallow", "objects/pack")
}

// Present returns those of some commits that the repository has, on a branch or not.
func (c *Checkout) Present(ctx context.Context, hashes []string) (present []string) {
	output, _ := c.git.Pipe(ctx, strings.NewReader(strings.Join(hashes, "\n")+"\n"), "cat-file", "--batch-check=%(objecttype)")
	for i, kind := range strings.Split(output, "\n") {
		if kind == "commit" && i < len(hashes) {
			present = append(present, hashes[i])
		}
	}
	return present
}

// Uncommitted returns the files in which a work tree differs from its last commit, and whether git could tell.
func (f *Finder) Uncommitted(ctx context.Context, top string) (changes []Changed, known bool) {
	s := f.status(ctx, f.folder(top))
	if s == nil {
		return nil, false
	}
	for _, file := range s.files {
		var change Changed
		if change.Path, _ = within(s.root, file.path); file.committed {
			change.OldPath = change.Path
		}
		changes = append(changes, change)
	}
	return changes, true
}

// Top returns the top of the work tree that a folder is in or was in, and its repository's git directory. It starts no process.
func (f *Finder) Top(dir string) (top, commonDir string) {
	if top = f.top(f.folder(dir)); top == "" {
		return "", ""
	}
	return top, f.folder(commonDirOf(f.folder(gitDirOf(top)).path)).path
}

// CloneID is the [entry.Entry.CloneID] of the turns that ran in this very clone, or "".
func (c *Checkout) CloneID() string {
	id, _ := cloneOf(c.CommonDir)
	return id
}
