package cli

import (
	"context"
	"errors"
	"os/exec"
	"runtime"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/git"
	"github.com/git-diary/git-diary/internal/system/schedule"
	"github.com/git-diary/git-diary/team"
)

func upkeepCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "gc", Category: groupUpkeep, Usage: "Pack the diaries as tightly as git can",
		Description: "Light packing happens by itself. This one drops nothing either, and is safe beside running agents.",
		Flags:       []cli.Flag{diaryFlag("")}, Action: noArguments(runGC),
	}, {
		Name: "reindex", Category: groupUpkeep, Usage: "Build the index anew from the diaries",
		Description: "The index is a cache. Every query keeps it up to date, and rebuilds it when it is missing or damaged.",
		Action:      noArguments(runReindex),
	}, {
		Name: "path", Category: groupUpkeep, Usage: "Print where a diary's repository is",
		Flags: []cli.Flag{diaryFlag(diary.Personal), jsonFlag()}, Action: noArguments(runPath),
	}, {
		Name: "git", Category: groupUpkeep, Usage: "Run git inside a diary", ArgsUsage: "[--diary NAME] ARGS…",
		Description:     "git diary git log --show-signature",
		SkipFlagParsing: true, Action: action(runGit),
	}, {
		Name: "version", Category: groupUpkeep, Usage: "Print the version",
		Flags: []cli.Flag{jsonFlag()}, Action: action(runVersion),
	}}
}

func runGC(ctx context.Context, c *commandLine) error {
	packed, err := c.app.Pack(ctx, c.diaryOrAll())
	for _, name := range packed {
		c.say("Packed diary %s.", name)
	}
	return err
}

func runReindex(ctx context.Context, c *commandLine) error {
	x, err := c.app.Reindex(ctx)
	if err != nil {
		return err
	}
	summary, err := x.Summary(ctx, index.Filter{Kinds: entry.Kinds(), Private: true})
	if err != nil {
		return err
	}
	c.say("Indexed %s.", plural(summary.Totals.Entries, "entry", "entries"))
	for _, problem := range x.Problems() {
		c.warn("%v", problem)
	}
	if len(x.Problems()) > 0 {
		return errReported
	}
	return nil
}

func runPath(ctx context.Context, c *commandLine) error {
	d, err := c.app.Diary(ctx, c.diaryName())
	switch {
	case err != nil:
		return err
	case c.Bool("json"):
		return c.json(map[string]string{"diary": d.Name, "path": d.Path})
	}
	c.say("%s", d.Path)
	return nil
}

func runGit(ctx context.Context, c *commandLine) error {
	name, args := diary.Personal, c.Args().Slice()
	if len(args) > 1 && args[0] == "--diary" {
		name, args = args[1], args[2:]
	} else if value, ok := strings.CutPrefix(c.Args().First(), "--diary="); ok {
		name, args = value, args[1:]
	}
	if len(args) == 0 || args[0] == "-h" || args[0] == "--help" {
		return cli.ShowSubcommandHelp(c.Context)
	}
	d, err := c.app.Diary(ctx, strings.ToLower(name))
	if err != nil {
		return err
	}
	// It is the user's own git, with their language, pager and aliases. Naming
	// the repository satisfies safe.bareRepository.
	cmd := exec.Command("git", append([]string{"--git-dir", d.Path}, args...)...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = git.Environ(), c.stdin, c.stdout, c.stderr
	err = cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exitStatus(max(exit.ExitCode(), 1))
	}
	return err
}

func runVersion(_ context.Context, c *commandLine) error {
	if c.Bool("json") {
		return c.json(map[string]any{"version": c.app.Version, "format": team.Format, "os": runtime.GOOS, "arch": runtime.GOARCH})
	}
	c.say("git-diary %s", c.app.Version)
	return nil
}

// schedule has the system run a job. when completes "It runs …".
func (c *commandLine) schedule(ctx context.Context, job schedule.Job, when string) error {
	files, preview, err := c.app.Schedule(ctx, job, c.Bool("dry-run"))
	if c.Bool("dry-run") {
		c.say("%s", preview)
	} else if err == nil {
		c.say("The %s now runs %s. `git diary %[1]s --unschedule` ends that.", job.Name, when)
		for _, file := range files {
			c.say("  wrote %s", c.settings().Shorten(file))
		}
	}
	return err
}

func (c *commandLine) unschedule(ctx context.Context, name string) error {
	found, err := c.app.Unschedule(ctx, name, c.Bool("dry-run"))
	switch {
	case err != nil:
	case !found:
		c.say("The %s is not scheduled.", name)
	default:
		c.say("The %s %s scheduled.", name, c.would("is no longer", "would no longer be"))
	}
	return err
}
