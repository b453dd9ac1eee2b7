package cli

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/git"
)

func pathCommand() *cli.Command {
	return &cli.Command{
		Name: "path", Category: groupUpkeep, Usage: "Print where a diary's repository is",
		Flags: []cli.Flag{diaryFlag(diary.Personal), jsonFlag()}, Action: noArguments(runPath),
	}
}

func gitCommand() *cli.Command {
	return &cli.Command{
		Name: "git", Category: groupUpkeep, Usage: "Run git inside a diary", ArgsUsage: "[--diary NAME] ARGS…",
		Description:     "git diary git log --show-signature",
		SkipFlagParsing: true, Action: action(runGit),
	}
}

// diaryFlag is read by [commandLine.diaryName] or [commandLine.diaryOrAll].
func diaryFlag(usual string) cli.Flag {
	return &cli.StringFlag{Name: "diary", Value: usual, Usage: "the diary's `NAME`"}
}

func (c *commandLine) diaryName() string {
	return cmp.Or(c.diaryOrAll(), diary.Personal)
}

// diaryOrAll is "" without --diary.
func (c *commandLine) diaryOrAll() string { return strings.ToLower(c.String("diary")) }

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
