package coderepo

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
)

// announcement is a commit that git named in the output of a command.
type announcement struct {
	entry.Commit
	command int
}

// byAnnouncement credits the announced commits that a reflog confirms, and returns the others.
func (c *claims) byAnnouncement() (unlogged []announcement) {
	for i, command := range c.commands {
		for _, commit := range command.Commits {
			if len(commit.Hash) < 4 || strings.Trim(commit.Hash, "0123456789abcdef") != "" {
				continue
			}
			at := slices.IndexFunc(c.candidates, func(logged *candidate) bool { return strings.HasPrefix(logged.hash, commit.Hash) })
			if at < 0 {
				unlogged = append(unlogged, announcement{commit, i})
				continue
			}
			logged := c.candidates[at]
			if logged.credited {
				continue
			}
			printed := command.isOlder(logged.revision)
			fits := func(step *step) bool { return step.couldMake(logged) && (!step.wrapper || !printed) }
			if step := c.stepFor(i, logged.subject, fits); step != nil {
				step.take(logged)
			} else if command.script.Opaque && !printed {
				logged.credited, logged.command = true, i
			}
		}
	}
	return unlogged
}

// stepFor picks the step of a command that made a commit: the one that gives
// its subject, else the first that is left.
func (c *claims) stepFor(command int, subject string, fits func(*step) bool) *step {
	var first *step
	for _, step := range c.steps {
		spent := !step.free() && !step.wrapper
		if step.command != command || spent || !fits(step) {
			continue
		}
		if step.Subject == subject {
			return step
		}
		first = cmp.Or(first, step)
	}
	return first
}

// withoutReflog credits an announced commit that no reflog confirms.
func (c *claims) withoutReflog(ctx context.Context, announced announcement) {
	if slices.ContainsFunc(c.candidates, func(commit *candidate) bool { return strings.HasPrefix(commit.hash, announced.Hash) }) {
		return
	}
	step := c.stepFor(announced.command, announced.Subject, func(step *step) bool {
		return step.Verb != "pull" && (announced.Subject == "" || strings.Contains(announced.Subject, step.Subject))
	})
	if step == nil {
		c.byHistory(ctx, announced)
		return
	}
	tree := cmp.Or(step.tree, c.own)
	commit := &candidate{revision: revision{hash: announced.Hash, subject: cmp.Or(announced.Subject, step.Subject)}, tree: tree, missing: true}
	if tree.CommonDir != "" {
		found, ok := c.resolve(ctx, tree, announced.Hash)
		switch {
		case ok && step.wrapper && c.commands[step.command].isOlder(found):
			return
		case ok && (c.during(found.time) || found.subject == step.Subject):
			commit.revision, commit.missing = found, false
		case ok:
			return // it is an old one
		default:
			rebased := c.byAuthor(ctx, step, commit.subject)
			if rebased || step.tree == nil { // or it was made somewhere else
				return
			}
		}
	}
	if at := slices.Index(c.steps, step); step.Amend && at > 0 {
		if previous := c.steps[at-1].made; previous != nil && previous.tree.Root == tree.Root {
			commit.amends = previous.hash
		}
	}
	c.candidates = append(c.candidates, commit)
	step.take(commit)
}

// resolve looks up an abbreviated hash.
func (c *claims) resolve(ctx context.Context, tree *worktree, hash string) (revision, bool) {
	if c.live == nil {
		for _, commit := range c.within(c.authored(ctx, tree, c.windows[0].From, false)) {
			if strings.HasPrefix(commit.hash, hash) {
				return commit, true
			}
		}
	}
	output, _ := ask(ctx, tree.dir(), "log", "-1", "--format=%H%x00%ct%x00%s", hash+"^{commit}", "--")
	if found := parseRevisions(output); len(found) == 1 && strings.HasPrefix(found[0].hash, hash) {
		return found[0], true
	}
	return revision{}, false
}
