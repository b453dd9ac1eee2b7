package cli

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/term"
	"github.com/git-diary/git-diary/sync"
)

func routeCommand() *cli.Command {
	return &cli.Command{
		Name: "route", Category: groupShare, Usage: "Send a project to another diary", ArgsUsage: "[PATH]",
		Description: "PATH is a repository, or a folder with all below it; by default, this one. Without --diary, lists\n" +
			"the routes. --diary personal ends a route.",
		Flags: routeFlags(""), Action: takes(0, 1, runRoute),
	}
}

func teamShareCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "share", Usage: "Send a project's turns to the team", ArgsUsage: "[PATH]",
		Description: "Nothing reaches a team until its project is shared. Journals, reflections and memory never do.",
		Flags:       routeFlags(teamDiary), Action: takes(0, 1, runShare),
	}, {
		Name: "unshare", Usage: "Stop sending a project's turns", ArgsUsage: "[PATH]",
		Flags: []cli.Flag{yesFlag(), diaryFlag("")}, Action: takes(0, 1, runUnshare),
	}}
}

func routeFlags(usual string) []cli.Flag {
	return []cli.Flag{
		diaryFlag(usual),
		&cli.BoolFlag{Name: "past", Usage: "also copy the project's old entries"},
		&cli.StringFlag{Name: "level", Usage: "`LEVEL` full; summary: only title, files, commits and totals; or steps: diffs and output too", DefaultText: "full"},
		dryRunFlag(), yesFlag(), jsonFlag(),
	}
}

func runRoute(ctx context.Context, c *commandLine) error {
	if !c.IsSet("diary") && (c.NArg() > 0 || c.Bool("past") || c.IsSet("level")) {
		return usagef("say where the project goes, with --diary NAME")
	}
	d, err := c.app.Diary(ctx, c.diaryName())
	switch {
	case err != nil:
		return err
	case !c.IsSet("diary"):
		return c.listRoutes(ctx)
	case d.Name == diary.Withheld:
		return usagef("to keep a project on this machine, route it to a diary without a remote: `git diary init --diary NAME` makes one")
	case d.Name == diary.Personal && !c.Bool("past"):
		return runUnshare(ctx, c)
	}
	return c.route(ctx, d.Name)
}

func runShare(ctx context.Context, c *commandLine) error {
	name, err := c.team(ctx)
	if err != nil {
		return err
	}
	return c.route(ctx, name)
}

func (c *commandLine) listRoutes(ctx context.Context) error {
	routes := c.app.Routes(ctx)
	if len(routes) == 0 {
		c.note("Everything goes to your personal diary.")
	}
	if c.Bool("json") {
		return printJSON(c, routes)
	}
	for _, route := range routes {
		c.say("%s → %s", c.describeRoute(route), route.Diary)
	}
	return nil
}

func (c *commandLine) route(ctx context.Context, name string) error {
	level := strings.ToLower(c.String("level"))
	if _, known := diary.ParseLevel(level); !known && level != "" {
		return usagef("--level cannot be %q: use %s", level, agent.Or(diary.Levels()))
	}
	dir, err := filepath.Abs(c.settings().Expand(c.Args().First()))
	if err != nil {
		return err
	}
	plan, err := c.app.PlanShare(ctx, app.ShareRequest{Dir: dir, Diary: name, Level: level, Past: c.Bool("past")})
	if err != nil {
		return err
	}
	c.previewRoute(plan)
	if c.Bool("past") {
		err = c.previewPast(plan.Past)
	}
	if err != nil || c.Bool("dry-run") {
		return err
	}
	if len(plan.Past.Drafts) > 0 || c.interactive() {
		if err := c.confirm("Go ahead?"); err != nil {
			return err
		}
	}
	if err := c.app.Share(ctx, plan); err != nil {
		return err
	}
	c.say("Done. Entries leave this machine with `git diary sync`.")
	return nil
}

func (c *commandLine) previewRoute(plan *app.Sharing) {
	project, route, info, members := plan.Project, plan.Route, plan.To, plan.Members
	where, what := c.settings().Shorten(project.Root), "prompts, replies, commands, files, commits and totals, masked by your rules"
	if project.CommonDir == "" {
		where += " and every folder below it"
	}
	withheld := "journals, reflections, memory, and turns that also changed files elsewhere"
	switch {
	case route.Level == diary.LevelSummary:
		what = "only files, commits, totals and a title made from those; the full entry stays personal"
	case route.Level == diary.LevelSteps, !info.Team && plan.KeepsSteps:
		what = "whole turns, with their diffs, commands' output and tool calls, masked by your rules"
	case plan.KeepsSteps:
		withheld = "steps (diffs and output), " + withheld
	}
	c.say("From now on, turns and notes in %s go to diary %s.", where, route.Diary)
	c.say("  It gets    %s", what)
	if info.Remote != "" {
		c.say("  Remote     %s", sync.Display(info.Remote))
	}
	var readers []string
	for _, member := range members {
		if member.Status == diary.Active {
			readers = append(readers, member.ID)
		}
	}
	readers = append(readers, "whoever joins later")
	if !info.Encrypted {
		readers = append(readers, "anyone who can read the remote")
	}
	if len(members) == 0 || members[0].Status == diary.Waiting {
		readers = []string{"the team, once you are let in"}
	}
	if info.Team {
		c.say("  Readers    %s", strings.Join(readers, ", "))
		c.say("  Not sent   %s", withheld)
	}
	if info.Team && route.Level == diary.LevelFull && plan.KeepsSteps {
		c.say("  You keep   each whole turn in your personal diary, and so on its remote,")
		c.say("             or on this machine alone if that would undo the team's encryption")
	}
	if route.Level == diary.LevelSteps && !plan.KeepsSteps {
		c.note("This machine keeps no steps. %s", stepsOffer)
	}
}

func (c *commandLine) previewPast(past diary.Past) error {
	c.say("%s would be copied there too.", plural(len(past.Drafts), "old entry", "old entries"))
	list := view.NewList(c.stdout, c.display())
	for _, e := range past.Shown {
		if err := list.Add(index.Item{Entry: e}); err != nil {
			return err
		}
	}
	if len(past.Folders) > 0 {
		c.say("They began in:")
	}
	for _, folder := range slices.Sorted(maps.Keys(past.Folders)) {
		c.say("  %s (%d)", term.Line(folder), past.Folders[folder])
	}
	if past.Withheld > 0 {
		c.say("%s personal, having changed files elsewhere too.", plural(past.Withheld, "more stays", "more stay"))
	}
	return nil
}

func runUnshare(ctx context.Context, c *commandLine) error {
	if err := c.app.Ready(ctx); err != nil {
		return err
	}
	dir, err := filepath.Abs(c.settings().Expand(c.Args().First()))
	if err != nil {
		return err
	}
	root, was, err := c.app.Unshare(ctx, dir, c.Bool("dry-run"))
	root = c.settings().Shorten(root)
	switch {
	case err != nil:
	case was == diary.Personal:
		c.say("%s goes to your personal diary already.", root)
	case c.Bool("dry-run"):
		c.say("%s would no longer go to diary %s.", root, was)
	default:
		c.say("%s now goes to your personal diary.", root)
		c.note("Diary %s keeps what was synced, and gets nothing more. `git diary delete --purge` takes an entry back, from every diary.", was)
	}
	return err
}
