package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/store/diary"
)

func init() {
	register(&cli.Command{
		Name: "install", Category: groupSetup, Usage: "Connect the agents: hooks, commands and the MCP server",
		Description: "Without --agent, installs for each coding agent that it finds.\n" +
			"--agent git records the current repository's ordinary commits.",
		Flags:  append(slices.Concat(agentFlags(), serverFlags()), &cli.BoolFlag{Name: "force", Usage: "also replace files that you have edited"}),
		Action: action(runInstall),
	}, &cli.Command{
		Name: "uninstall", Category: groupSetup, Usage: "Remove what install added; the diary stays",
		Flags:  append(agentFlags(), &cli.BoolFlag{Name: "force", Usage: "also remove files that you have edited"}),
		Action: action(runUninstall),
	})
}

var agentNames = map[string]string{"claude": "Claude Code", "codex": "Codex", "gemini": "Gemini CLI", "git": "git"}

// agentFlags are read by [call.agents].
func agentFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "agent", Usage: "only this `AGENT`: claude, codex, gemini or git"},
		&cli.BoolFlag{Name: "codex", Hidden: true},
		&cli.BoolFlag{Name: "codex-only", Hidden: true},
	}
}

// agents returns those that the flags name, or else the usual ones.
func (c *call) agents(usual []string) ([]string, error) {
	var agents []string
	for _, names := range c.StringSlice("agent") {
		for name := range strings.SplitSeq(strings.ToLower(names), ",") {
			if agentNames[name] == "" {
				return nil, usagef("%q is not an agent: use claude, codex, gemini or git", name)
			}
			agents = append(agents, name)
		}
	}
	switch {
	case c.Bool("codex-only"):
		return []string{"codex"}, nil
	case c.Bool("codex"):
		agents = append(agents, "claude", "codex")
	case len(agents) == 0:
		return usual, nil
	}
	slices.Sort(agents)
	return slices.Compact(agents), nil
}

func runInstall(ctx context.Context, c *call) error {
	if err := c.wantArgs(0, 0); err != nil {
		return err
	}
	shelf, err := c.shelf()
	if err != nil {
		return err
	}
	_, err = c.install(ctx)
	switch paths := shelf.Config().Paths; {
	case !shelf.Exists(diary.Personal):
		if err == nil {
			c.warn("%v", diary.ErrNoDiary)
		}
	case paths.Root == "" || !c.IsSet("agent"): // one agent's own home is not that of the others
		err = errors.Join(err, paths.Remember())
	}
	return err
}

// install returns the agents that it connected. One that fails stops no other.
func (c *call) install(ctx context.Context) (connected []string, err error) {
	installer, err := c.installer()
	if err != nil {
		return nil, err
	}
	installer.Force = c.Bool("force")
	server, err := c.serverPlan()
	if err != nil {
		return nil, err
	}
	agents, err := c.agents(installer.Found())
	if len(agents) == 0 && err == nil {
		c.say("No coding agent was found. Once Claude Code, Codex or Gemini CLI is here, run `git diary install`.")
	}
	for _, agent := range agents {
		if installer.HasPlugin(agent) && !c.IsSet("agent") {
			connected = append(connected, agent)
			c.say("%s is connected by its plugin.", agentNames[agent])
			continue
		}
		report, failure := server.connect(ctx, installer, agent)
		outcome := "is connected"
		if len(report.Changed) == 0 {
			outcome = "was connected already"
		}
		if failure == nil {
			connected = append(connected, agent)
		}
		err = errors.Join(err, c.reportInstall(agent, outcome, report, failure))
	}
	return connected, err
}

func runUninstall(ctx context.Context, c *call) error {
	if err := c.wantArgs(0, 0); err != nil {
		return err
	}
	installer, err := c.installer()
	if err != nil {
		return err
	}
	installer.Force = c.Bool("force")
	agents, err := c.agents(capture.Agents)
	removed := false
	for _, agent := range agents {
		report, failure := installer.Uninstall(ctx, agent)
		if len(report.Changed)+len(report.Notes) > 0 || failure != nil {
			removed, err = true, errors.Join(err, c.reportInstall(agent, "is disconnected", report, failure))
		}
	}
	if err == nil && !removed {
		c.say("There was nothing to remove.")
	}
	if err != nil || c.anyAgentConnected() {
		return err
	}
	paths, err := c.paths()
	if err != nil {
		return err
	}
	return paths.ForgetRoot()
}

func (c *call) reportInstall(agent, outcome string, report install.Report, failure error) error {
	paths, err := c.paths()
	if failure != nil {
		outcome, err = "is not done", fmt.Errorf("%s: %w", agentNames[agent], failure)
	}
	c.say("%s %s.", agentNames[agent], outcome)
	for _, path := range report.Changed {
		verb := "changed"
		if _, err := os.Lstat(path); errors.Is(err, os.ErrNotExist) {
			verb = "removed"
		}
		c.say("  %s %s", verb, paths.Shorten(path))
	}
	for _, note := range report.Notes {
		c.say("  %s", paths.ShortenIn(note))
	}
	return err
}
