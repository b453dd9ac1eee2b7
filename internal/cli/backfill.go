package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
)

func backfillCommand() *cli.Command {
	return &cli.Command{
		Name: "backfill", Category: groupRecord, Usage: "Record past sessions of all agents, or your own past commits",
		Description: "Safe to repeat: a turn that is recorded, deleted or skipped stays as it is. With record.steps, it adds\n" +
			"the steps that a recorded turn lacks.\n\n" +
			"With --agent git it records the commits that you authored: in this repository or, outside any, in each in\n" +
			"which you have entries.\n\n" +
			"git diary backfill\ngit diary backfill --agent git --since 2026-07-01 --dry-run",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "since", Usage: "only turns or commits from this day on, as `YYYY-MM-DD`"},
			&cli.IntFlag{Name: "limit", Aliases: []string{"n"}, Usage: "at most `N` sessions or commits, oldest first", DefaultText: "all"},
			&cli.StringSliceFlag{Name: "transcripts", Usage: "look in `DIR`, instead of the agents' own folders"},
			&cli.StringSliceFlag{Name: "agent", Usage: "only this `AGENT`: " + agent.Or(all.Agents().Names(agent.Git))},
			&cli.BoolFlag{Name: "again", Usage: "read every transcript from its start, as after lifting a skip rule"},
			dryRunFlag(), jsonFlag(),
		},
		Action: noArguments(runBackfill),
	}
}

func runBackfill(ctx context.Context, c *commandLine) error {
	cfg, err := c.app.Config()
	if err != nil {
		return err
	}
	b := capture.Backfill{Limit: c.Int("limit"), Agents: c.StringSlice("agent"), Again: c.Bool("again"), DryRun: c.Bool("dry-run")}
	if b.Since, err = c.filterDay("since", 0); err != nil {
		return err
	}
	if b.Limit < 0 {
		return usagef("--limit cannot be %d: give a number of sessions or commits", b.Limit)
	}
	b.Agents = slices.DeleteFunc(slices.Clone(b.Agents), func(name string) bool { return name == agent.Git })
	for _, name := range b.Agents {
		if c.app.Agents().Named(name) == nil {
			return usagef("%q is not an agent: use %s", name, strings.Join(c.app.Agents().Names(agent.Git), ", "))
		}
	}
	for _, dir := range c.StringSlice("transcripts") {
		if _, err := os.Stat(cfg.Expand(dir)); err != nil {
			return err
		}
		b.Dirs = append(b.Dirs, cfg.Expand(dir))
	}
	if diary.SwitchedOff() {
		return diary.ErrSwitchedOff
	}
	if err := c.app.Ready(ctx); err != nil {
		return err
	}
	if slices.Contains(c.StringSlice("agent"), agent.Git) {
		return c.backfillCommits(ctx, b)
	}
	_, err = c.backfill(ctx, b)
	return err
}

// backfill reports what it recorded, also if it failed part way.
func (c *commandLine) backfill(ctx context.Context, b capture.Backfill) (capture.Tally, error) {
	tally, err := c.app.Backfill(ctx, b)
	switch {
	case c.Bool("json"):
		if err := c.json(tally); err != nil {
			return tally, err
		}
	case err == nil || tally.Written() > 0:
		c.say("%s", describeTally(tally, b.DryRun))
	}
	if tally.BadLines > 0 {
		c.warn("%s of the transcripts could not be read", plural(tally.BadLines, "line", "lines"))
	}
	return tally, err
}

func describeTally(tally capture.Tally, dryRun bool) string {
	line := "Nothing new to record"
	if tally.Written() > 0 {
		verb := "Recorded"
		if dryRun {
			verb = "Would record"
		}
		line = fmt.Sprintf("%s %s from %s", verb, plural(tally.Written(), "turn", "turns"), plural(tally.Sessions, "session", "sessions"))
	}
	return line + asides(
		aside{tally.Unchanged, "was recorded before", "were recorded before"},
		aside{tally.Skipped, "is skipped by your rules", "are skipped by your rules"},
		aside{tally.Deleted, "stays deleted", "stay deleted"},
		aside{tally.Masked, "place masked", "places masked"},
	) + "."
}

func tryCommand() *cli.Command {
	return &cli.Command{
		Name: "try", Category: groupRecord, Usage: "Print what would be recorded, under your own rules", ArgsUsage: "[TRANSCRIPT]",
		Description: "Without a transcript, takes this project's newest session. It needs no diary, and writes nothing.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "cwd", Usage: "take the newest session of the project in `DIR`"},
			&cli.StringFlag{Name: "session-id", Hidden: true}, // agent-diary needs one; a transcript has its own
			stepsFlag("show each turn's steps, as they would be kept"),
			jsonFlag(),
		},
		Action: takes(0, 1, runTry),
	}
}

func runTry(ctx context.Context, c *commandLine) error {
	if _, err := c.app.Config(); err != nil {
		return err
	}
	path := c.Args().First()
	if path == "" {
		dir, err := filepath.Abs(c.String("cwd"))
		if err != nil {
			return err
		}
		if path, err = c.app.NewestTranscript(ctx, dir); err != nil {
			return fmt.Errorf("%w: name a transcript, as in `git diary try FILE`", err)
		}
	}
	c.page(ctx)
	var shown, skipped int
	badLines, err := c.app.Try(ctx, path, func(e *entry.Entry) error {
		if e == nil {
			skipped++
			return nil
		}
		shown++
		if !c.Bool("steps") {
			e = e.WithoutSteps()
		}
		if c.Bool("json") {
			return c.json(e)
		}
		if shown > 1 {
			c.say("")
		}
		return printEntry(c, index.Item{Entry: e}, c.display())
	})
	if err != nil {
		return err
	}
	c.note("%s would be recorded, and %d skipped. Nothing was written.", plural(shown, "turn", "turns"), skipped)
	if badLines > 0 {
		c.warn("%s of the transcript could not be read", plural(badLines, "line", "lines"))
	}
	return nil
}
