package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/health"
	"github.com/git-diary/git-diary/internal/system/schedule"
)

// startedByAgents reports whether a plugin runs a command, which it cannot give a --home.
func startedByAgents(command string) bool {
	return slices.Contains([]string{"hook", "mcp", "write", "notion"}, command)
}

// shareFolders lets a process with the user's variables tell those without them where things are.
func (s *session) shareFolders(command string) {
	paths, err := s.paths()
	if err != nil {
		return // the command reports it
	}
	undirected := paths.Root == "" && paths.Data == paths.SeenWith(nil).Data
	if startedByAgents(command) && undirected && !paths.HasDiary() {
		s.home = paths.SeenByAgents().Root
		return
	}
	if !paths.Unclaimed() {
		return
	}
	remember := func() bool {
		// Until an agent is connected, a GIT_DIARY_HOME may be a trial.
		inUse := paths.HasDiary() && (paths.Root == "" || s.anyAgentConnected())
		return inUse && paths.Remember() == nil // doctor shows what a failure leaves
	}
	if !remember() && !startedByAgents(command) {
		s.onClose(func() { remember() })
	}
}

func (s *session) anyAgentConnected() bool {
	installer, err := s.installer()
	return err == nil && slices.ContainsFunc(capture.Agents, installer.Installed)
}

// checkFolders finds the installed processes that would look elsewhere than this shell.
func checkFolders(ctx context.Context, c *call, shelf *diary.Shelf) (findings []health.Finding) {
	paths := shelf.Config().Paths
	compare := func(who string, seen config.Paths, remedy string) {
		for _, place := range []struct{ what, theirs, ours string }{
			{"diary", seen.Data, paths.Data}, {"settings", seen.File, paths.File}, {"spool", seen.State, paths.State}, {"cache", seen.Cache, paths.Cache},
		} {
			if place.theirs != place.ours {
				what := fmt.Sprintf("%s would use the %s in %s, not in %s", who, place.what, place.theirs, place.ours)
				findings = append(findings, health.Finding{Level: health.Warn, What: what, Remedy: remedy})
				return
			}
		}
	}
	const install = "Run `git diary install`."
	installer, _ := c.installer() // checkAgents reports it
	switch seen := paths.SeenByAgents(); {
	case paths.Root == "":
		compare("Without this shell's variables, a hook or MCP server", seen, install)
	case !slices.ContainsFunc(capture.Agents, installer.HasPlugin): // all else is given --home
	case seen.Root == "" && seen.HasDiary():
		compare("Without GIT_DIARY_HOME, the plugin", seen, "Remove the plugin, and run `git diary install`.")
	default:
		compare("Without GIT_DIARY_HOME, the plugin", seen, install)
	}
	for _, job := range []string{syncJob, journalJob} {
		if variables := (schedule.Scheduler{Home: paths.Home}).Variables(ctx, job); variables != nil {
			compare("The scheduled "+job, paths.SeenWith(variables), "Run `git diary "+job+" --schedule` again.")
		}
	}
	return findings
}
