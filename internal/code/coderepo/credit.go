package coderepo

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/text/shell"
)

// candidate is a commit that the turn may have made.
type candidate struct {
	revision
	tree     *worktree
	credited bool
	command  int  // the index of the command that made it
	missing  bool // no repository has it
}

// step is a git command that can commit, within one of the turn's commands.
type step struct {
	shell.Commit
	command int
	tree    *worktree // nil if unknown
	made    *candidate
	wrapper bool // it is a program that is only said to run git
}

// claims pairs the commits made during a turn with the commands that made them.
type claims struct {
	*survey
	windows    []entry.Span
	steps      []*step
	candidates []*candidate
}

// credit returns the turn's own commits, oldest first. The surest evidence is
// spent first, and a step makes one commit, so that it cannot also claim one
// that a person made at the same time.
func (s *survey) credit(ctx context.Context) []*candidate {
	if len(s.commands) == 0 {
		return nil
	}
	c := &claims{survey: s, windows: s.windows()}
	c.findSteps(ctx)
	c.findCandidates(ctx)
	unlogged := c.byAnnouncement()
	c.match(c.sameSubject)
	for _, announced := range unlogged {
		c.withoutReflog(ctx, announced)
	}
	c.match(c.sameTime)
	if s.live != nil {
		c.match(func(step *step, _ *candidate) bool {
			return step.tree != nil && step.Subject == "" && c.mustHaveCommitted(step)
		})
	}
	for _, step := range c.steps {
		mayHaveCommitted := step.Verb == "commit" && c.commands[step.command].succeeded()
		findable := !step.wrapper || step.Subject != ""
		if step.made == nil && mayHaveCommitted && findable && (step.Sure || len(c.candidates) == 0) {
			c.byAuthor(ctx, step, step.Subject)
		}
	}
	c.byScript(ctx)

	credited := slices.DeleteFunc(c.candidates, func(commit *candidate) bool { return !commit.credited })
	slices.SortStableFunc(credited, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(a.command, b.command), a.time.Compare(b.time), cmp.Compare(a.order, b.order))
	})
	return credited
}

// windows returns the times in which the turn may have committed, the earliest first.
func (s *survey) windows() []entry.Span {
	end := s.turn.End
	for _, command := range s.commands {
		if command.End.After(end) {
			end = command.End
		}
	}
	windows := []entry.Span{{From: s.turn.Start.Add(-slack), To: end.Add(slack)}}
	if s.live != nil {
		windows = append(windows, entry.Span{From: s.live.From.Add(-slack), To: s.live.To.Add(slack)})
	}
	slices.SortFunc(windows, func(a, b entry.Span) int { return a.From.Compare(b.From) })
	return windows
}

func (c *claims) during(t time.Time) bool {
	return slices.ContainsFunc(c.windows, func(window entry.Span) bool { return !t.Before(window.From) && !t.After(window.To) })
}

func (c *claims) findSteps(ctx context.Context) {
	for i := range c.commands {
		command := &c.commands[i]
		if command.script != nil || shell.MayWrap(command.Text) {
			c.addSteps(ctx, i, c.parse(command))
		}
	}
}

func (c *claims) addSteps(ctx context.Context, command int, script *shell.Script) {
	for i, commit := range slices.Concat(script.Commits, script.Wrappers) {
		step := &step{Commit: commit, command: command, wrapper: i >= len(script.Commits)}
		if commit.Dir != "" {
			step.tree = c.visit(ctx, commit.Dir)
			if folder := c.folder(commit.Dir); !folder.gone && folder.top != c.top(folder) {
				step.tree = c.note(c.open(ctx, folder.top)) // the dotfiles
			}
			if step.tree == nil {
				step.tree = c.project(ctx, commit.Dir, "", "")
			}
		}
		c.steps = append(c.steps, step)
	}
}

func (c *claims) findCandidates(ctx context.Context) {
	if !c.mayHaveCommitted() {
		return
	}
	for _, tree := range c.trees {
		for _, commit := range c.within(c.reflog(ctx, tree, c.windows[0].From, c.live != nil)) {
			c.candidates = append(c.candidates, &candidate{revision: commit, tree: tree})
		}
	}
}

func (c *claims) mayHaveCommitted() bool {
	// A backfill reads each reflog once, which is cheaper than parsing every command.
	if len(c.steps) > 0 || c.live == nil {
		return true
	}
	for i := range c.commands {
		if c.parse(&c.commands[i]).Opaque {
			return true
		}
	}
	return false
}

// within picks the commits of the turn's time from a list that is sorted by time.
func (c *claims) within(sorted []revision) []revision {
	end := slices.MaxFunc(c.windows, func(a, b entry.Span) int { return a.To.Compare(b.To) }).To
	sorted = sorted[:len(sorted)-len(madeSince(sorted, end.Add(time.Nanosecond)))]
	return slices.DeleteFunc(slices.Clone(sorted), func(commit revision) bool { return !c.during(commit.time) })
}

func (s *step) take(commit *candidate) {
	s.made, commit.credited, commit.command = commit, true, s.command
}

func (s *step) free() bool {
	return s.made == nil || s.Many
}

// couldMake reports whether a commit is of the step's kind, and in its place.
func (s *step) couldMake(commit *candidate) bool {
	// Git logs the end of an interrupted merge, pick or revert as a plain commit.
	continued := commit.verb == "commit" && s.Verb != "pull"
	sameKind := (s.wrapper || s.Amend == (commit.amends != "")) && (s.Verb == commit.verb || continued)
	return sameKind && (s.tree == nil || s.tree == commit.tree)
}

// match gives each free step the fitting candidates that are nearest in time.
func (c *claims) match(fits func(*step, *candidate) bool) {
	// The steps of failed commands come last, as their retries have the better claim.
	for _, succeeded := range []bool{true, false} {
		for _, step := range c.steps {
			command := &c.commands[step.command]
			for command.succeeded() == succeeded && step.free() {
				var best *candidate
				for _, commit := range c.candidates {
					fitting := !commit.credited && step.couldMake(commit) && fits(step, commit)
					if fitting && (best == nil || command.distance(commit.time) < command.distance(best.time)) {
						best = commit
					}
				}
				if best == nil {
					break
				}
				step.take(best)
			}
		}
	}
}

// distance is how long before or after the command's run a commit was made.
func (c *command) distance(t time.Time) time.Duration {
	return max(c.Start.Truncate(time.Second).Sub(t), t.Sub(cmp.Or(c.End, c.Start)), 0)
}

func (c *claims) sameSubject(step *step, commit *candidate) bool {
	command := &c.commands[step.command]
	if !c.mustHaveCommitted(step) && !command.End.IsZero() && command.distance(commit.time) > slack {
		return false // someone else finished what the agent could not
	}
	if step.Subject != "" {
		return step.Subject == commit.subject
	}
	return mentions(command.Text, commit.subject)
}

// mentions reports whether a command spells out a subject as a string or line of its own.
func mentions(text, subject string) bool {
	return subject != "" && slices.ContainsFunc([]string{`"`, `'`, "\n"}, func(open string) bool {
		return strings.Contains(text, open+subject+open) || strings.Contains(text, open+subject+"\n")
	})
}

func (c *claims) sameTime(step *step, commit *candidate) bool {
	distance := c.commands[step.command].distance(commit.time)
	if c.mustHaveCommitted(step) {
		return distance <= slack
	}
	if step.wrapper && !c.commands[step.command].succeeded() {
		return false
	}
	return distance == 0 && strings.Contains(commit.subject, step.Subject)
}

func (c *claims) mustHaveCommitted(step *step) bool {
	return step.Verb == "commit" && step.Sure && c.commands[step.command].succeeded()
}

// byAuthor finds a step's commit in the history, for when the reflog has expired.
func (c *claims) byAuthor(ctx context.Context, step *step, subject string) bool {
	tree := cmp.Or(step.tree, c.own)
	if tree.CommonDir == "" {
		return false
	}
	for _, commit := range c.within(c.authored(ctx, tree, c.windows[0].From, c.live != nil)) {
		named := commit.subject == subject || subject == "" && mentions(c.commands[step.command].Text, commit.subject)
		if named && !slices.ContainsFunc(c.candidates, func(known *candidate) bool { return known.hash == commit.hash }) {
			c.candidates = append(c.candidates, &candidate{revision: commit, tree: tree})
			step.take(c.candidates[len(c.candidates)-1])
			return true
		}
	}
	return false
}
