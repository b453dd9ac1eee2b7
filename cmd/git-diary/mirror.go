package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/mirror"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/background"
)

const mirrorWork = "mirror"

func init() {
	register(&cli.Command{
		Name: "mirror", Category: groupShare, Usage: "Keep a folder of plain Markdown, a file a day", ArgsUsage: "[DIR]",
		Description: "The files follow the diary, deletes and purges included, so edits to them are lost.\n" +
			"Other files in the folder are left alone. Without DIR, brings the folder up to date now.\n\n" +
			"git diary mirror ~/vault/diary\ngit diary mirror --off",
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "off", Usage: "stop, and leave the files"}, dryRunFlag()},
		Action: action(runMirror),
	})
	followUps = append(followUps, mirrorFollowUp())
}

func mirrorFollowUp() followUp {
	return followUp{
		name:    mirrorWork,
		enabled: func(_ context.Context, shelf *diary.Shelf) bool { return mirrorDir(shelf.Config()) != "" },
		run:     followMirror,
	}
}

func mirrorDir(cfg *config.Config) string {
	return cfg.Expand(cfg.Get(config.MirrorDir))
}

func (c *call) pageStyle() mirror.Style {
	display := c.display(c.loaded)
	return mirror.Style{Lang: display.Lang, Gitmoji: display.Gitmoji}
}

func runMirror(ctx context.Context, c *call) error {
	if err := c.wantArgs(0, 1); err != nil {
		return err
	}
	cfg, err := c.config()
	if err != nil {
		return err
	}
	old := mirrorDir(cfg)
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
	days, err := startMirror(ctx, c, x, dir)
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

func startMirror(ctx context.Context, c *call, x *index.Index, dir string) (days int, err error) {
	cfg := c.loaded
	unlock, err := background.Lock(ctx, cfg.State, mirrorWork)
	if err != nil {
		return 0, err
	}
	defer unlock()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return 0, err
	}
	if err := mirror.Forget(cfg.Paths); err != nil {
		return 0, err
	}
	// The setting comes first, so that no file is ever there without following a purge.
	if err := cfg.Set(ctx, config.MirrorDir, dir); err != nil {
		return 0, err
	}
	days, err = mirror.Update(ctx, cfg.Paths, c.opened.Reader, x, dir, c.pageStyle())
	background.Note(cfg.State, mirrorWork, err)
	return days, err
}

func stopMirror(ctx context.Context, c *call, cfg *config.Config) error {
	switch dir := mirrorDir(cfg); {
	case dir == "":
		c.note("There is no mirror.")
	case c.Bool("dry-run"):
		c.say("Would stop mirroring to %s.", dir)
	default:
		if err := cfg.Unset(ctx, config.MirrorDir); err != nil {
			return err
		}
		background.Note(cfg.State, mirrorWork, nil)
		c.say("The files in %s stay, and no longer follow the diary.", dir)
	}
	return nil
}

func followMirror(ctx context.Context, c *call, shelf *diary.Shelf) error {
	// A worker that waited for the lock may have read the settings before the mirror moved or stopped.
	cfg, err := config.Load(shelf.Config().Paths)
	if err != nil || mirrorDir(cfg) == "" {
		return err
	}
	x, err := index.Open(ctx, shelf.Config(), shelf, nil)
	if err != nil {
		return err
	}
	defer x.Close()
	_, err = mirror.Update(ctx, cfg.Paths, shelf.Reader, x, mirrorDir(cfg), c.pageStyle())
	return err
}
