package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/health"
	"github.com/git-diary/git-diary/internal/system/schedule"
)

// ShareFolders lets a process with the user's variables tell those without them
// where things are. byAgent is set for a command that a plugin runs, which it cannot give a --home.
func (a *App) ShareFolders(byAgent bool) {
	paths, err := a.Paths()
	if err != nil {
		return // the command reports it
	}
	undirected := paths.Root == "" && paths.Data == paths.SeenWith(nil).Data
	if byAgent && undirected && !paths.HasDiary() {
		a.Home = paths.SeenByAgents().Root
		return
	}
	if !paths.Unclaimed() {
		return
	}
	remember := func() bool {
		// Until an agent is connected, a GIT_DIARY_HOME may be a trial.
		inUse := paths.HasDiary() && (paths.Root == "" || a.anyAgentConnected())
		return inUse && paths.Remember() == nil // doctor shows what a failure leaves
	}
	if !remember() && !byAgent {
		a.atClose = append(a.atClose, func() { remember() })
	}
}

// checkFolders finds the installed processes that would look elsewhere than this shell.
func (a *App) checkFolders(ctx context.Context) (findings []health.Finding) {
	paths := a.config.Paths
	compare := func(who string, seen config.Paths, remedy string) {
		for _, place := range []struct{ what, theirs, ours string }{
			{"diary", seen.Data, paths.Data}, {"settings", seen.File, paths.File}, {"spool", seen.State, paths.State}, {"cache", seen.Cache, paths.Cache},
		} {
			if place.theirs != place.ours {
				findings = append(findings, warned(fmt.Sprintf("%s would use the %s in %s, not in %s", who, place.what, place.theirs, place.ours), remedy))
				return
			}
		}
	}
	const install = "Run `git diary install`."
	installer, _ := a.installer() // checkAgents reports it
	switch seen := paths.SeenByAgents(); {
	case paths.Root == "":
		compare("Without this shell's variables, a hook or MCP server", seen, install)
	case !slices.ContainsFunc(a.agents.Names(), installer.HasPlugin): // all else is given --home
	case seen.Root == "" && seen.HasDiary():
		compare("Without GIT_DIARY_HOME, the plugin", seen, "Remove the plugin, and run `git diary install`.")
	default:
		compare("Without GIT_DIARY_HOME, the plugin", seen, install)
	}
	for _, job := range []string{SyncJob, JournalJob} {
		if variables := (schedule.Scheduler{Home: paths.Home}).Variables(ctx, job); variables != nil {
			compare("The scheduled "+job, paths.SeenWith(variables), "Run `git diary "+job+" --schedule` again.")
		}
	}
	return findings
}
