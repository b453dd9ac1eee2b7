package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/store/diary"
)

func init() {
	register(&cli.Command{
		Name: "backfill", Category: groupRecord, Usage: "Record past sessions of all agents",
		Description: "Safe to repeat: a turn that is recorded, deleted or skipped stays as it is.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "since", Usage: "only turns from this day on, as `YYYY-MM-DD`"},
			&cli.IntFlag{Name: "limit", Aliases: []string{"n"}, Usage: "at most `N` sessions, oldest first", DefaultText: "all"},
			&cli.StringSliceFlag{Name: "transcripts", Usage: "look in `DIR`, instead of the agents' own folders"},
			&cli.StringSliceFlag{Name: "agent", Usage: "only this `AGENT`: claude, codex or gemini"},
			&cli.BoolFlag{Name: "again", Usage: "read every transcript from its start, as after lifting a skip rule"},
			dryRunFlag(), jsonFlag(),
		},
		Action: action(runBackfill),
	})
}

func runBackfill(ctx context.Context, c *call) error {
	if err := c.wantArgs(0, 0); err != nil {
		return err
	}
	cfg, err := c.config()
	if err != nil {
		return err
	}
	b := capture.Backfill{Limit: c.Int("limit"), Agents: c.StringSlice("agent"), Again: c.Bool("again"), DryRun: c.Bool("dry-run")}
	if b.Since, err = c.filterDay("since", 0); err != nil {
		return err
	}
	if b.Limit < 0 {
		return usagef("--limit cannot be %d: give a number of sessions", b.Limit)
	}
	for _, agent := range b.Agents {
		if !slices.Contains(capture.Agents, agent) {
			return usagef("%q is not an agent: use %s", agent, strings.Join(capture.Agents, ", "))
		}
	}
	for _, dir := range c.StringSlice("transcripts") {
		if _, err := os.Stat(cfg.Expand(dir)); err != nil {
			return err
		}
		b.Dirs = append(b.Dirs, cfg.Expand(dir))
	}
	if diary.SwitchedOff() {
		c.note("%v.", diary.ErrSwitchedOff)
		return nil
	}
	shelf, err := c.current(ctx)
	if err != nil {
		return err
	}
	_, err = c.backfill(ctx, shelf, b)
	return err
}

// backfill reports what it recorded, also if it failed part way.
func (c *call) backfill(ctx context.Context, shelf *diary.Shelf, b capture.Backfill) (capture.Tally, error) {
	collectRarely()
	b.Progress = c.progress("Reading transcripts", true)
	tally, err := c.recorder(shelf).Backfill(ctx, b)
	if tally.Written() > 0 && !b.DryRun {
		c.wrote(ctx, shelf)
	}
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
