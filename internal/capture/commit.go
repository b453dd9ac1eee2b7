package capture

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/git"
)

// commitEvent describes the commit that has just been made here, or is nil.
func commitEvent(ctx context.Context, agents agent.List) *Event {
	output, err := git.Client{}.Output(ctx, "rev-parse", "--show-toplevel", "HEAD", "--git-path", "rebase-merge")
	lines := strings.Split(output, "\n")
	if err != nil || len(lines) != 3 {
		return nil // no repository, or no commit
	}
	// A rebase only copies commits that are recorded already.
	if _, err := os.Stat(lines[2]); err == nil {
		return nil
	}
	return &Event{Hook: agent.Hook{Agent: agent.Git, Transcript: lines[0], Session: agents.Inside()}, commit: lines[1]}
}

// recordCommit does the job of the git hook, whose Session is the agent that made the commit, if any.
func (p *pass) recordCommit(ctx context.Context, j *job) error {
	finder := coderepo.NewFinder(p.paths.Home)
	work, info, err := finder.Commit(ctx, j.Path, j.Commit)
	if ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	// The commit is gone, or an agent's turn will tell of it.
	if err != nil || j.Session != "" && p.hooked(j.Session) {
		j.remove(p.paths)
		return nil
	}
	outcomes, err := p.recorder.Record(ctx, diary.Draft{Work: work, Entry: &entry.Entry{
		ID: entry.DeriveID(agent.Git, info.Hash), Kind: entry.KindCommit, Time: info.CommitTime, Agent: agent.Git,
		Project: work.Project.Name, Origin: work.Project.Origin, Cwd: finder.Shorten(j.Path), Branch: work.Branch,
		Text: strings.TrimSpace(info.Body), Files: work.Files, Commits: work.Commits, Title: info.Subject,
	}})
	if err != nil {
		j.fail(p.paths, err)
		return err
	}
	p.tally.count(outcomes[0])
	j.remove(p.paths)
	return nil
}
