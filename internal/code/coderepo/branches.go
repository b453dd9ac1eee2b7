package coderepo

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/text/lists"
)

// Branch is a local or a remote-tracking branch.
type Branch struct {
	Name   string // without its remote; "" for a tag
	Tip    string
	Remote bool
	Trunk  bool // pull requests are merged into it

	ref string
}

// Branches lists the branches, and when the last stash was made.
func (c *Checkout) Branches(ctx context.Context) (branches []Branch, stashed time.Time, err error) {
	return c.branchesAnd(ctx, "refs/stash")
}

func (p Project) branchesAnd(ctx context.Context, others string) (branches []Branch, stashed time.Time, err error) {
	const format = "--format=%(refname)%00%(objectname)%00%(symref)%00%(committerdate:unix)"
	output, err := client(p.Root).Output(ctx, "for-each-ref", format, "refs/heads", "refs/remotes", others)
	trunks := trunkNames
	for _, fields := range records(output, 4) {
		switch ref, name := fields[0], branchOfRef(fields[0]); {
		case ref == "refs/stash":
			stashed = unixTime(fields[3])
		case name == detached:
			trunks = append(trunks, cmp.Or(branchOfRef(fields[2]), detached))
		case !isToolBranch(name):
			branches = append(branches, Branch{Name: name, Tip: fields[1], Remote: strings.HasPrefix(ref, "refs/remotes/"), ref: ref})
		}
	}
	hasUsualTrunk := slices.ContainsFunc(branches, func(b Branch) bool { return slices.Contains(trunks, b.Name) })
	for i, b := range branches {
		branches[i].Trunk = slices.Contains(trunks, b.Name) || !hasUsualTrunk && p.beganOn(b.Name)
	}
	return branches, stashed, err
}

// branchOfRef returns "" for a ref that is no branch.
func branchOfRef(ref string) string {
	if name, isLocal := strings.CutPrefix(ref, "refs/heads/"); isLocal {
		return name
	}
	if remote, isRemote := strings.CutPrefix(ref, "refs/remotes/"); isRemote {
		_, name, _ := strings.Cut(remote, "/")
		return name
	}
	return ""
}

// isToolBranch finds the branches on which a program commits its own data in the user's name.
func isToolBranch(branch string) bool {
	folder, _, nested := strings.Cut(branch, "/")
	return nested && (folder == "entire" || folder == "gitbutler") || branch == "git-annex"
}

// beganOn reports whether the repository's first commit was made on a branch.
func (p Project) beganOn(branch string) bool {
	log, _ := os.ReadFile(filepath.Join(p.CommonDir, "logs", "refs", "heads", branch))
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
func (c *Checkout) History(ctx context.Context, branches []Branch, since time.Time) ([]Told, error) {
	return c.told(ctx, lists.Map(branches, func(b Branch) string { return b.Tip }), since)
}

// Deleted is [Checkout.History] for the commits that only deleted branches had, as far as the reflogs still show those.
// What was amended, rebased or reset away while its branch lived is not among them.
func (c *Checkout) Deleted(ctx context.Context, branches []Branch, since time.Time) ([]Told, error) {
	var tips []string
	for _, log := range moves(ctx, c.Root, maxAge(since), "--exclude=refs/*", "--all") { // each work tree's HEAD
		tips = append(tips, lastTips(log, branches)...)
	}
	if len(tips) == 0 {
		return nil, nil
	}
	slices.Sort(tips)
	return c.told(ctx, append(tips, lists.Map(branches, func(b Branch) string { return "^" + b.Tip })...), since)
}

func maxAge(since time.Time) string {
	return "--max-age=" + strconv.FormatInt(max(since.Unix(), 0), 10)
}

func (c *Checkout) told(ctx context.Context, revisions []string, since time.Time) (commits []Told, err error) {
	output, err := c.git.Pipe(ctx, strings.NewReader(strings.Join(revisions, "\n")+"\n"), "rev-list", "--ignore-missing", "--stdin",
		maxAge(since), "--format=%x00%H%x00%s%x00%P%x00%ct%x00%at%x00%ae%x00%B%x00")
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
