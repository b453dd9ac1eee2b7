package coderepo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/text/lists"
)

// ErrNoAuthor is returned where it cannot be told which commits are the user's.
var ErrNoAuthor = errors.New("no user.email is set, so your commits cannot be told from others': run `git config --global user.email you@example.com`")

// Past is the history of a repository, as far as it shows what the user committed.
type Past struct {
	Project Project
	Emails  []string      // by which the user was known
	Commits []*PastCommit // those that the user authored, without merges, in the order in which they were committed

	dir    string
	byHash map[string]*PastCommit // everyone's
}

// PastCommit is a commit of a [Past].
type PastCommit struct {
	CommitInfo
	AuthorTime time.Time
	Branch     string // on which it was made; "" if git no longer shows that
	OnTrunk    bool   // it has been merged
	Gone       bool   // only a reflog has it, since it was amended, rebased or dropped

	parents []string
	own     bool
	placed  bool // the walk of some branch has passed it
	rank    int  // a parent's is greater than its child's
}

// Past reads a folder's repository with a fixed number of processes. email is the user's, beside those that git has.
func (f *Finder) Past(ctx context.Context, dir, email string) (*Past, error) {
	tree := f.open(ctx, f.top(f.folder(absolute(dir))))
	if tree == nil {
		return nil, fmt.Errorf("%s is %w", dir, ErrNoRepository)
	}
	p := &Past{Project: tree.Project, Emails: ownEmails(ctx, tree.Root, email), dir: tree.Root, byHash: map[string]*PastCommit{}}
	if len(p.Emails) == 0 {
		return nil, ErrNoAuthor
	}
	refs, _, err := p.Project.branchesAnd(ctx, "refs/tags")
	if err != nil {
		return nil, fmt.Errorf("cannot read the branches of %s: %w", p.dir, err)
	}
	logs := moves(ctx, p.dir, "--exclude=refs/stash", "--exclude=refs/notes/*", "--exclude=refs/remotes/*", "--exclude=refs/heads/entire/*", "--all")
	live := append(lists.Map(refs, func(r Branch) string { return r.Tip }), "HEAD")
	former := lists.Map(live, func(tip string) string { return "^" + tip })
	for _, log := range logs {
		former = append(former, lists.Map(log, func(m move) string { return m.hash })...)
	}
	if err := p.read(ctx, live, false); err != nil {
		return nil, err
	}
	_ = p.read(ctx, former, true) // a reflog may name what is lost
	p.nameBranches(refs, logs, f.Branch(ctx, p.dir))
	slices.SortFunc(p.Commits, func(a, b *PastCommit) int {
		if order := a.CommitTime.Compare(b.CommitTime); order != 0 {
			return order
		}
		return b.rank - a.rank
	})
	return p, p.readBodies(ctx)
}

// ownEmails includes what the repository's mailmap makes of each address.
func ownEmails(ctx context.Context, dir, email string) []string {
	configured, _ := ask(ctx, dir, "config", "--get-regexp", `^(user|author)\.email$`) // it fails if there is none
	emails := []string{email}
	for line := range strings.Lines(configured) {
		_, value, _ := strings.Cut(line, " ")
		emails = append(emails, strings.TrimSpace(value))
	}
	name, _ := ask(ctx, dir, "config", "user.name")
	contacts := lists.Map(lists.Union(emails), func(email string) string { return name + " <" + email + ">" })
	mapped, _ := askLong(ctx, dir, contacts, "check-mailmap", "--stdin")
	for line := range strings.Lines(mapped) {
		emails = append(emails, strings.Trim(line[strings.LastIndexByte(line, '<')+1:], ">\n"))
	}
	return lists.Union(lists.Map(emails, strings.ToLower))
}

// log gives the fields of the commits that some revisions lead to. A long history has no deadline.
func (p *Past) log(ctx context.Context, revisions []string, order string, fields ...string) ([][]string, error) {
	input := strings.NewReader(strings.Join(revisions, "\n") + "\n")
	output, err := client(p.dir).Pipe(ctx, input, "log", "-z", "--ignore-missing", order, "--format="+strings.Join(fields, "%x00"), "--stdin", "--")
	if err != nil {
		return nil, fmt.Errorf("cannot read the history of %s: %w", p.dir, err)
	}
	all := strings.Split(validText(output), "\x00")
	return slices.Collect(slices.Chunk(all[:len(all)-len(all)%len(fields)], len(fields))), nil
}

func (p *Past) read(ctx context.Context, revisions []string, gone bool) error {
	records, err := p.log(ctx, revisions, "--topo-order", "%H", "%P", "%ae", "%aE", "%aI", "%cI", "%s")
	isOwn := func(email string) bool { return slices.Contains(p.Emails, strings.ToLower(email)) }
	for _, fields := range records {
		c := &PastCommit{CommitInfo: CommitInfo{Hash: fields[0], Subject: fields[6]}, parents: strings.Fields(fields[1]), Gone: gone, rank: len(p.byHash)}
		c.AuthorTime, _ = time.Parse(time.RFC3339, fields[4])
		c.CommitTime, _ = time.Parse(time.RFC3339, fields[5])
		c.own = len(c.parents) < 2 && (isOwn(fields[2]) || isOwn(fields[3]))
		p.byHash[c.Hash] = c
		if c.own {
			p.Commits = append(p.Commits, c)
		}
	}
	return err
}

func (p *Past) readBodies(ctx context.Context) error {
	if len(p.Commits) == 0 {
		return nil
	}
	records, err := p.log(ctx, hashesOf(p.Commits), "--no-walk=unsorted", "%H", "%b")
	for _, fields := range records {
		if c := p.byHash[fields[0]]; c != nil {
			c.Body = strings.TrimSpace(fields[1])
		}
	}
	return err
}

func hashesOf(commits []*PastCommit) []string {
	return lists.Map(commits, func(c *PastCommit) string { return c.Hash })
}

// parent returns a commit's first or second parent, or nil.
func (p *Past) parent(c *PastCommit, i int) *PastCommit {
	if i >= len(c.parents) {
		return nil
	}
	return p.byHash[c.parents[i]]
}

// isCutOff finds the oldest commit of a shallow clone, which seems to add every file.
func (p *Past) isCutOff(c *PastCommit) bool {
	return len(c.parents) == 0 && exists(filepath.Join(p.Project.CommonDir, "shallow"))
}
