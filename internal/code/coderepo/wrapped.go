package coderepo

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/text/shell"
)

// readCommitTools adds a command for each call of a tool that commits, such as git_commit of an MCP server.
func (s *survey) readCommitTools(ctx context.Context) {
	for step := range entry.Walk(s.turn.Steps) {
		if step.Type != entry.StepTool || step.Failed || !strings.HasSuffix(step.Name, "git_commit") {
			continue
		}
		commit := shell.Commit{Dir: s.turn.Cwd, Verb: "commit", Subject: argument(step.Input, "message"), Sure: true}
		if dir := argument(step.Input, "repo_path"); filepath.IsAbs(dir) {
			commit.Dir = dir
		}
		s.visit(ctx, commit.Dir)
		s.commands = append(s.commands, command{
			Command: agent.Command{Exit: new(0), Start: step.Time, End: step.Time},
			script:  &shell.Script{Commits: []shell.Commit{commit}},
		})
	}
}

// argument returns the first line of a value in a tool's input.
func argument(input, key string) string {
	_, rest, _ := strings.Cut("\n"+input, "\n"+key+": ")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

// isOlder reports whether a commit was there before the command began, which then can only have printed it.
func (c *command) isOlder(commit revision) bool {
	return c.End.After(c.Start) && commit.time.Before(c.Start.Add(-slack))
}

// byHistory credits a commit that some program announced, if the user authored it while that ran.
func (c *claims) byHistory(ctx context.Context, announced announcement) {
	command := &c.commands[announced.command]
	for _, tree := range c.trees {
		if !command.script.Opaque || tree.CommonDir == "" {
			continue
		}
		for _, commit := range c.within(c.authored(ctx, tree, c.windows[0].From, c.live != nil)) {
			if strings.HasPrefix(commit.hash, announced.Hash) && !command.isOlder(commit) {
				c.candidates = append(c.candidates, &candidate{revision: commit, tree: tree, credited: true, command: announced.command})
				return
			}
		}
	}
}

// byScript credits the commits that were made while one of the turn's programs ran, if it was given
// their subject, or they took up the turn's lines.
func (c *claims) byScript(ctx context.Context) {
	for _, commit := range c.candidates {
		for i := range c.commands {
			command := &c.commands[i]
			if !commit.credited && command.distance(commit.time) == 0 && c.parse(command).Opaque {
				commit.command, commit.credited = i, mentions(command.Text, commit.subject) || c.holdsOwnLine(ctx, commit)
				break
			}
		}
	}
}

func (c *claims) holdsOwnLine(ctx context.Context, commit *candidate) bool {
	if len(c.files.inOrder) == 0 {
		return false
	}
	for path, added := range addedLines(ctx, commit.tree.dir(), commit.comparison()) {
		if file := c.files.byPath[filepath.Join(commit.tree.Root, path)]; file != nil &&
			slices.ContainsFunc(file.lines, func(line string) bool { return strings.TrimSpace(line) != "" && slices.Contains(added, line) }) {
			return true
		}
	}
	return false
}
