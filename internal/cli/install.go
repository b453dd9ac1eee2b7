package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/store/diary"
)

func installCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "install", Category: groupSetup, Usage: "Connect the agents: hooks, commands and the MCP server",
		Description: "Without --agent, installs for each coding agent that it finds.\n" +
			"--agent git records the current repository's ordinary commits.",
		Flags:  append(slices.Concat(agentFlags(), serverFlags()), &cli.BoolFlag{Name: "force", Usage: "also replace files that you have edited"}),
		Action: noArguments(runInstall),
	}, {
		Name: "uninstall", Category: groupSetup, Usage: "Remove what install added; the diary stays",
		Flags:  append(agentFlags(), &cli.BoolFlag{Name: "force", Usage: "also remove files that you have edited"}),
		Action: noArguments(runUninstall),
	}}
}

// agentFlags are read by [commandLine.agents]. The hidden ones are agent-diary's: --NAME adds an agent to the original one.
func agentFlags() []cli.Flag {
	flags := []cli.Flag{&cli.StringSliceFlag{Name: "agent", Usage: "only this `AGENT`: " + agent.Or(all.Agents().Names(agent.Git))}}
	for _, name := range all.Agents().Legacy().Names()[1:] {
		flags = append(flags, &cli.BoolFlag{Name: name, Hidden: true}, &cli.BoolFlag{Name: name + "-only", Hidden: true})
	}
	return flags
}

// agents returns those that the flags name, or nil.
func (c *commandLine) agents() ([]string, error) {
	var agents []string
	known := c.app.Agents().Names(agent.Git)
	for _, names := range c.StringSlice("agent") {
		for name := range strings.SplitSeq(strings.ToLower(names), ",") {
			if !slices.Contains(known, name) {
				return nil, usagef("%q is not an agent: use %s", name, agent.Or(known))
			}
			agents = append(agents, name)
		}
	}
	legacy := c.app.Agents().Legacy().Names()
	for _, name := range legacy[1:] {
		if c.Bool(name + "-only") {
			return []string{name}, nil
		}
		if c.Bool(name) {
			agents = append(agents, legacy[0], name)
		}
	}
	slices.Sort(agents)
	return slices.Compact(agents), nil
}

func runInstall(ctx context.Context, c *commandLine) error {
	cfg, err := c.app.Config()
	if err != nil {
		return err
	}
	want, err := c.installation()
	if err != nil {
		return err
	}
	_, err = c.install(ctx, want)
	switch {
	case !c.app.HasDiary(diary.Personal):
		if err == nil {
			c.warn("%v", diary.ErrNoDiary)
		}
	case cfg.Root == "" || !c.IsSet("agent"): // one agent's own home is not that of the others
		err = errors.Join(err, cfg.Remember())
	}
	return err
}

// offerInstall is [commandLine.install] for a user who has asked for a diary. On a terminal it first shows the files, and asks once.
func (c *commandLine) offerInstall(ctx context.Context) (connected int, err error) {
	want, err := c.installation()
	if err != nil {
		return 0, err
	}
	if !c.interactive() || c.Bool("yes") {
		return c.install(ctx, want)
	}
	trial := want
	trial.DryRun = true
	plan, err := c.app.Install(ctx, trial)
	if err != nil {
		return 0, err
	}
	plan = slices.DeleteFunc(plan, func(one app.Installed) bool { return len(one.Changed) == 0 })
	if len(plan) == 0 {
		return c.install(ctx, want)
	}
	c.note("To record each turn, git-diary adds its hooks, commands and MCP server to these files:")
	for _, one := range plan {
		c.note("  %s", c.app.Agents().Title(one.Agent))
		for _, path := range one.Changed {
			c.note("    %s", c.settings().Shorten(path))
		}
	}
	if !c.agrees("Change them? `git diary uninstall` undoes it.") {
		c.say("No agent's file was changed. To connect them later: git diary install, or only one with --agent %s", plan[0].Agent)
		return 0, nil
	}
	done, err := c.app.Install(ctx, want)
	return c.reportConnected(done, err, false)
}

// install returns how many agents it connected.
func (c *commandLine) install(ctx context.Context, want app.Installation) (connected int, err error) {
	done, err := c.app.Install(ctx, want)
	return c.reportConnected(done, err, true)
}

func (c *commandLine) reportConnected(done []app.Installed, failure error, withFiles bool) (connected int, err error) {
	err = failure
	if len(done) == 0 && err == nil {
		c.say("No coding agent was found. %s", c.app.InstallLater())
	}
	for _, one := range done {
		outcome := "is connected"
		if one.ByPlugin {
			outcome = "is connected by its plugin"
		} else if len(one.Changed) == 0 {
			outcome = "was connected already"
		}
		if one.Err == nil {
			connected++
		}
		if !withFiles && one.Err == nil {
			one.Changed = nil
		}
		err = errors.Join(err, c.reportInstall(one, outcome))
	}
	return connected, err
}

func (c *commandLine) installation() (want app.Installation, err error) {
	named := c.StringSlice("tools")
	want = app.Installation{
		Force: c.Bool("force"), Named: c.IsSet("agent"), NoServer: strings.EqualFold(strings.Join(named, ","), "none"), Instructions: c.Bool("instructions"),
	}
	if len(named) > 0 && !want.NoServer {
		if want.ToolSets, err = app.ParseToolSets(named...); err != nil {
			return want, usageError{err}
		}
	}
	reflects := slices.Contains(want.ToolSets, app.ReflectionTools)
	switch {
	case want.Instructions && len(named) > 0 && !reflects:
		return want, usagef("--instructions describes the reflection tools: add reflection to --tools")
	case !reflects || c.IsSet("instructions"):
	case c.interactive():
		want.Instructions = c.confirm("Agents seldom reflect unprompted. Add a page on these tools to their instructions?") == nil
	default:
		c.note("Agents seldom reflect unprompted. --instructions adds a page on these tools to their instructions; `git diary mcp --instructions` prints it.")
	}
	want.Agents, err = c.agents()
	return want, err
}

func runUninstall(ctx context.Context, c *commandLine) error {
	names, err := c.agents()
	if err != nil {
		return err
	}
	done, err := c.app.Uninstall(ctx, names, c.Bool("force"))
	if len(done) == 0 && err == nil {
		c.say("There was nothing to remove.")
	}
	for _, one := range done {
		err = errors.Join(err, c.reportInstall(one, "is disconnected"))
	}
	return err
}

func (c *commandLine) reportInstall(done app.Installed, outcome string) error {
	title := c.app.Agents().Title(done.Agent)
	paths, err := c.app.Paths()
	if done.Err != nil {
		outcome, err = "is not done", fmt.Errorf("%s: %w", title, done.Err)
	}
	c.say("%s %s.", title, outcome)
	for _, path := range done.Changed {
		verb := "changed"
		if _, err := os.Lstat(path); errors.Is(err, os.ErrNotExist) {
			verb = "removed"
		}
		c.say("  %s %s", verb, paths.Shorten(path))
	}
	for _, note := range done.Notes {
		c.say("  %s", paths.ShortenIn(note))
	}
	return err
}

// serverFlags are read by [commandLine.installation].
func serverFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{
			Name: "tools", Usage: "the MCP server's `SETS` of tools: recall, memory, reflection, all, or none for no server",
			DefaultText: "as before, or " + app.RecallTools,
		},
		&cli.BoolFlag{Name: "instructions", Usage: "also tell the agent, in its " + all.Agents().Original().Instructions + " or the like, when to use the reflection tools"},
	}
}
