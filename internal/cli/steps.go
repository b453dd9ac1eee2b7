package cli

import (
	"context"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
)

const stepsOffer = "`git diary config record.steps true` keeps each turn's diffs and output too, and `git diary backfill` then adds them to old turns. " +
	"Upgrade your other machines first."

func stepsFlag(usage string) cli.Flag { return &cli.BoolFlag{Name: "steps", Usage: usage} }

func noStepsFlag() cli.Flag {
	return &cli.BoolFlag{Name: "no-steps", Usage: "keep a summary of each turn, without its diffs and output"}
}

// offerSteps switches steps on for a new user, and asks any other who has not chosen yet.
func (c *commandLine) offerSteps(ctx context.Context, first bool) error {
	switch {
	case c.Bool("no-steps"):
		c.say("Turns are kept without their steps: no diffs and no output.")
		return nil
	case c.app.StepsChosen(ctx):
		return nil
	case first && c.app.IsUsedToSteps(ctx):
	case !c.interactive() || c.Bool("yes"):
		c.say("Turns are kept without their steps. %s", stepsOffer)
		return nil
	case !strings.HasPrefix(strings.ToLower(c.ask("Keep each turn's steps too: its diffs and output, masked? [y/N]")), "y"):
		return nil
	}
	if err := c.app.SetSteps(ctx, true); err != nil {
		return err
	}
	c.say("Each turn is kept with its steps: diffs and output, masked. A team gets them only if you say so.")
	c.say("  To keep less: git diary config record.steps false")
	return nil
}

// refuseSteps obeys --no-steps. It comes before all that could record a turn.
func (c *commandLine) refuseSteps(ctx context.Context) error {
	if !c.Bool("no-steps") {
		return nil
	}
	return c.app.SetSteps(ctx, false)
}

func printEntry(c *commandLine, item index.Item, opts view.Options) error {
	if item.Steps != nil {
		return view.Steps(c.stdout, item, opts)
	}
	return view.Entry(c.stdout, item, opts)
}

func (c *commandLine) whyNoSteps(ctx context.Context, x *index.Index, item index.Item) string {
	switch {
	case item.Kind != entry.KindTurn || item.Source != "":
		return "Only a turn from a transcript has steps."
	case item.Member != x.Me():
		return "This turn came without steps: its author shares them with `git diary team share --level steps`."
	case c.IsSet("diary"):
		return "This diary has no steps of the turn. Without --diary, your other diaries are looked at too."
	case !c.app.KeepsSteps(ctx):
		return "This turn has no steps. " + stepsOffer
	}
	return "This turn has no steps. `git diary backfill --again` adds them while its transcript is there, unless skip.steps covers its project."
}
