package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/sync"
)

func init() {
	register(&cli.Command{
		Name: "route", Category: groupShare, Usage: "Send a project to another diary", ArgsUsage: "[PATH]",
		Description: "PATH is a repository, or a folder with all below it; by default, this one. Without --diary, lists\n" +
			"the routes. --diary personal ends a route.",
		Flags: routeFlags(""), Action: action(runRoute),
	})
	teamCommand.Subcommands = append(teamCommand.Subcommands, &cli.Command{
		Name: "share", Usage: "Send a project's turns to the team", ArgsUsage: "[PATH]",
		Description: "Nothing reaches a team until its project is shared. Journals, reflections and memory never do.",
		Flags:       routeFlags(teamDiary), Action: action(runShare),
	}, &cli.Command{
		Name: "unshare", Usage: "Stop sending a project's turns", ArgsUsage: "[PATH]",
		Flags: []cli.Flag{yesFlag(), diaryFlag("")}, Action: action(runUnshare),
	})
}

func routeFlags(usual string) []cli.Flag {
	return []cli.Flag{
		diaryFlag(usual),
		&cli.BoolFlag{Name: "past", Usage: "also copy the project's old entries"},
		&cli.StringFlag{Name: "level", Usage: "`LEVEL` full, or summary: only title, files, commits and totals", DefaultText: "full"},
		dryRunFlag(), yesFlag(), jsonFlag(),
	}
}

func runRoute(ctx context.Context, c *call) error {
	if err := c.wantArgs(0, 1); err != nil {
		return err
	}
	if !c.IsSet("diary") && (c.NArg() > 0 || c.Bool("past") || c.IsSet("level")) {
		return usagef("say where the project goes, with --diary NAME")
	}
	d, err := c.diary(ctx)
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
	return c.route(ctx, d)
}

func runShare(ctx context.Context, c *call) error {
	if err := c.wantArgs(0, 1); err != nil {
		return err
	}
	d, err := c.team(ctx)
	if err != nil {
		return err
	}
	return c.route(ctx, d)
}

func (c *call) listRoutes(ctx context.Context) (err error) {
	routes := c.opened.Rules.Routes(ctx)
	if len(routes) == 0 {
		c.note("Everything goes to your personal diary.")
	}
	for _, route := range routes {
		if c.Bool("json") {
			err = cmp.Or(err, c.json(route))
		} else {
			c.say("%s → %s", describeRoute(c.opened, route), route.Diary)
		}
	}
	return err
}

// routed returns the project that the argument names.
func (c *call) routed(ctx context.Context, mustExist bool) (coderepo.Project, error) {
	dir, err := filepath.Abs(c.loaded.Expand(c.Args().First()))
	if info, missing := os.Stat(dir); mustExist && (missing != nil || !info.IsDir()) {
		err = fmt.Errorf("%s is not a folder", dir)
	}
	if err != nil {
		return coderepo.Project{}, err
	}
	return coderepo.NewFinder(c.loaded.Home).Project(ctx, dir), nil
}

func (c *call) route(ctx context.Context, d *diary.Diary) error {
	level, shelf := strings.ToLower(c.String("level")), c.opened
	if !slices.Contains([]string{"", "full", "summary"}, level) {
		return usagef("--level cannot be %q: use full or summary", level)
	}
	project, err := c.routed(ctx, true)
	if err != nil {
		return err
	}
	route := diary.Route{Path: diary.RoutePath(project), Diary: d.Name, Summary: level == "summary", Since: time.Now()}
	if old := shelf.Rules.RouteOf(ctx, project); old.Diary == d.Name {
		// Repeating the command must not give away more than before.
		route.Since, route.Summary = old.Since, route.Summary || level == "" && old.Summary
	}
	if err := c.previewRoute(ctx, d, project, route); err != nil {
		return err
	}
	var past diary.Past
	if c.Bool("past") {
		if past, err = shelf.Rules.Past(ctx, route); err != nil {
			return err
		}
		if err := c.previewPast(past); err != nil {
			return err
		}
	}
	if c.Bool("dry-run") {
		return nil
	}
	if len(past.Drafts) > 0 || c.interactive() {
		if err := c.confirm("Go ahead?"); err != nil {
			return err
		}
	}
	if err := shelf.Rules.SetRoute(ctx, route); err != nil {
		return err
	}
	if _, err := diary.NewRecorder(shelf).Record(ctx, past.Drafts...); err != nil {
		return err
	}
	c.wrote(ctx, shelf)
	c.say("Done. Entries leave this machine with `git diary sync`.")
	return nil
}

func (c *call) previewRoute(ctx context.Context, d *diary.Diary, project coderepo.Project, route diary.Route) error {
	info, err := d.Info()
	if err != nil {
		return err
	}
	members, err := d.Members(ctx)
	if err != nil {
		return err
	}
	where, what := c.loaded.Shorten(project.Root), "prompts, replies, commands, files, commits and totals, masked by your rules"
	if project.CommonDir == "" {
		where += " and every folder below it"
	}
	if route.Summary {
		what = "only files, commits, totals and a title made from those; the full entry stays personal"
	}
	c.say("From now on, turns and notes in %s go to diary %s.", where, d.Name)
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
	if readers = append(readers, "whoever joins later"); !info.Encrypted {
		readers = append(readers, "anyone who can read the remote")
	}
	if len(members) == 0 || members[0].Status == diary.Waiting {
		readers = []string{"the team, once you are let in"}
	}
	if info.Team {
		c.say("  Readers    %s", strings.Join(readers, ", "))
		c.say("  Not sent   journals, reflections, memory, and turns that also changed files elsewhere")
	}
	return nil
}

func (c *call) previewPast(past diary.Past) error {
	c.say("%s would be copied there too.", plural(len(past.Drafts), "old entry", "old entries"))
	list := view.NewList(c.stdout, c.display(c.loaded))
	for _, e := range past.Shown {
		if err := list.Add(index.Item{Entry: e}); err != nil {
			return err
		}
	}
	if past.Withheld > 0 {
		c.say("%s personal, having changed files elsewhere too.", plural(past.Withheld, "more stays", "more stay"))
	}
	return nil
}

func runUnshare(ctx context.Context, c *call) error {
	if err := c.wantArgs(0, 1); err != nil {
		return err
	}
	shelf, err := c.current(ctx)
	if err != nil {
		return err
	}
	project, err := c.routed(ctx, false)
	if err != nil {
		return err
	}
	old, path := shelf.Rules.RouteOf(ctx, project), diary.RoutePath(project)
	if old.Diary == diary.Personal {
		c.say("%s goes to your personal diary already.", c.loaded.Shorten(project.Root))
		return nil
	}
	was := old.Diary
	if c.Bool("dry-run") {
		c.say("%s would no longer go to diary %s.", c.loaded.Shorten(project.Root), was)
		return nil
	}
	err = shelf.Rules.SetRoute(ctx, diary.Route{Path: path})
	// A folder above it may still have a route.
	if err == nil && shelf.Rules.RouteOf(ctx, project).Diary != diary.Personal {
		err = shelf.Rules.SetRoute(ctx, diary.Route{Path: path, Diary: diary.Personal, Since: time.Now()})
	}
	if err == nil {
		c.say("%s now goes to your personal diary.", c.loaded.Shorten(project.Root))
		c.note("Diary %s keeps what was synced, and gets nothing more. `git diary delete --purge` takes an entry back, from every diary.", was)
		c.wrote(ctx, shelf)
	}
	return err
}
