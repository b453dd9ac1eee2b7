package app

import (
	"context"
	"sync"

	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/assist/resume"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/shell"
)

// ResumeCommands returns what gives for an entry the command that goes on with its session on this machine, or "".
// The command is to be run in a folder, or with "" in any. Answers are remembered, so it serves one page.
func (a *App) ResumeCommands(ctx context.Context, x *index.Index, here string) func(index.Item) string {
	machine := &resume.Machine{Index: x, Paths: a.config.Paths, Finder: coderepo.NewFinder(a.config.Home), Here: here}
	installed, me := sync.OnceValue(a.resumers), sync.OnceValue(x.Me)
	isShared := map[string]bool{}
	return func(item index.Item) string {
		command := view.Resume(item.Entry)
		if command == "" {
			return ""
		}
		own := item.Member == me()
		if _, asked := isShared[item.Session]; !own && !asked {
			isShared[item.Session] = resume.HasSeveralHolders(ctx, x, item.Session)
		}
		if !own && isShared[item.Session] {
			command += " --member " + shell.Quote(item.Member)
		}
		switch {
		case len(installed()) == 0 || !machine.HasFolder(ctx, resume.TurnOf(item, own)):
			return command + " --brief"
		case installed().Named(item.Agent) == nil:
			return command + " --agent " + installed()[0].Name
		}
		return command
	}
}
