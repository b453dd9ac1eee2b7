package cli

import (
	"context"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/index"
)

func mirrorCommand() *cli.Command {
	return &cli.Command{
		Name: "mirror", Category: groupShare, Usage: "Keep a folder of plain Markdown, a file a day", ArgsUsage: "[DIR]",
		Description: "The files follow the diary, deletes and purges included, so edits to them are lost.\n" +
			"Other files in the folder are left alone. Without DIR, brings the folder up to date now.\n\n" +
			"git diary mirror ~/vault/diary\ngit diary mirror --off",
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "off", Usage: "stop, and leave the files"}, dryRunFlag()},
		Action: takes(0, 1, runMirror),
	}
}

func runMirror(ctx context.Context, c *commandLine) error {
	cfg, err := c.app.Config()
	if err != nil {
		return err
	}
	old := app.MirrorDir(cfg)
	dir := old
	switch {
	case c.Bool("off"):
		return stopMirror(ctx, c, cfg)
	case c.Args().First() != "":
		if dir, err = filepath.Abs(cfg.Expand(c.Args().First())); err != nil {
			return err
		}
	case old == "":
		return usagef("there is no mirror yet: start one with `git diary mirror DIR`")
	}
	x, err := c.index(ctx)
	if err != nil {
		return err
	}
	if c.Bool("dry-run") {
		summary, err := x.Summary(ctx, index.Filter{})
		if err == nil {
			c.say("Would mirror %s to %s.", plural(summary.Totals.Days, "day", "days"), dir)
		}
		return err
	}
	days, err := c.app.StartMirror(ctx, dir)
	if err != nil {
		return err
	}
	c.say("%s holds %s, and follows the diary.", dir, plural(days, "day", "days"))
	if old != "" && old != dir {
		c.note("The files in %s stay, and no longer follow it.", old)
	}
	c.notePlain(ctx, dir)
	return nil
}

func stopMirror(ctx context.Context, c *commandLine, cfg *config.Config) error {
	switch dir := app.MirrorDir(cfg); {
	case dir == "":
		c.note("There is no mirror.")
	case c.Bool("dry-run"):
		c.say("Would stop mirroring to %s.", dir)
	default:
		if err := c.app.StopMirror(ctx); err != nil {
			return err
		}
		c.say("The files in %s stay, and no longer follow the diary.", dir)
	}
	return nil
}
