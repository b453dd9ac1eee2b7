package main

import (
	"context"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/store/diary"
)

func init() {
	register(&cli.Command{
		Name: "gc", Category: groupUpkeep, Usage: "Pack the diaries as tightly as git can",
		Description: "Light packing happens by itself. This one drops nothing either, and is safe beside running agents.",
		Flags:       []cli.Flag{diaryFlag("")}, Action: action(runGC),
	})
	followUps = append(followUps, followUp{name: "packing", enabled: needsPacking, run: packLightly})
}

func runGC(ctx context.Context, c *call) error {
	if err := c.wantArgs(0, 0); err != nil {
		return err
	}
	diaries, err := c.diaries(ctx)
	if err != nil {
		return err
	}
	for _, d := range diaries {
		if _, err := d.Roster(); err != nil { // such as a newer format
			return err
		}
		if err := d.Pack(ctx, true); err != nil {
			return err
		}
		c.say("Packed diary %s.", d.Name)
	}
	return nil
}

func needsPacking(ctx context.Context, shelf *diary.Shelf) bool {
	diaries, _ := shelf.Diaries(ctx)
	return slices.ContainsFunc(diaries, func(d *diary.Diary) bool { return d.NeedsPacking() })
}

func packLightly(ctx context.Context, _ *call, shelf *diary.Shelf) error {
	diaries, err := shelf.Diaries(ctx)
	for _, d := range diaries {
		if d.NeedsPacking() {
			err = errors.Join(err, d.Pack(ctx, false))
		}
	}
	return err
}
