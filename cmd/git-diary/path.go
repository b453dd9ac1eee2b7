package main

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

func init() {
	register(&cli.Command{
		Name: "path", Category: groupUpkeep, Usage: "Print where a diary's repository is",
		Flags: []cli.Flag{diaryFlag(diary.Personal), jsonFlag()}, Action: action(runPath),
	}, &cli.Command{
		Name: "git", Category: groupUpkeep, Usage: "Run git inside a diary", ArgsUsage: "[--diary NAME] ARGS…",
		Description:     "git diary git log --show-signature",
		SkipFlagParsing: true, Action: action(runGit),
	})
}

// diaryFlag is read by [call.diary].
func diaryFlag(usual string) cli.Flag {
	return &cli.StringFlag{Name: "diary", Value: usual, Usage: "the diary's `NAME`"}
}

func (c *call) diaryName() string {
	return cmp.Or(strings.ToLower(c.String("diary")), diary.Personal)
}

// diary returns the diary that --diary names, with the waiting turns in it.
func (c *call) diary(ctx context.Context) (*diary.Diary, error) {
	shelf, err := c.current(ctx)
	if err != nil {
		return nil, err
	}
	return shelf.Diary(ctx, c.diaryName())
}

// diaries returns the diary that --diary names, or else all.
func (c *call) diaries(ctx context.Context) ([]*diary.Diary, error) {
	shelf, err := c.current(ctx)
	if err != nil {
		return nil, err
	}
	return shelf.Named(ctx, strings.ToLower(c.String("diary")))
}

func runPath(ctx context.Context, c *call) error {
	if err := c.wantArgs(0, 0); err != nil {
		return err
	}
	d, err := c.diary(ctx)
	switch {
	case err != nil:
		return err
	case c.Bool("json"):
		return c.json(map[string]string{"diary": d.Name, "path": d.Path()})
	}
	c.say("%s", d.Path())
	return nil
}

func runGit(ctx context.Context, c *call) error {
	name, args := diary.Personal, c.Args().Slice()
	if len(args) > 1 && args[0] == "--diary" {
		name, args = args[1], args[2:]
	} else if value, ok := strings.CutPrefix(c.Args().First(), "--diary="); ok {
		name, args = value, args[1:]
	}
	if len(args) == 0 || args[0] == "-h" || args[0] == "--help" {
		return cli.ShowSubcommandHelp(c.Context)
	}
	shelf, err := c.current(ctx)
	if err != nil {
		return err
	}
	d, err := shelf.Diary(ctx, strings.ToLower(name))
	if err != nil {
		return err
	}
	// It is the user's own git, with their language, pager and aliases. Naming
	// the repository satisfies safe.bareRepository.
	cmd := exec.Command("git", append([]string{"--git-dir", d.Path()}, args...)...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = git.Environ(), c.stdin, c.stdout, c.stderr
	err = cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exitStatus(max(exit.ExitCode(), 1))
	}
	return err
}
