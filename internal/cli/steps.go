package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/patch"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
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

// showPatch fails if the patch is not whole, and says so in the patch too, where git ignores it.
func showPatch(ctx context.Context, c *commandLine, x *index.Index, f index.Filter) error {
	if c.Bool("json") || c.Bool("history") || c.Bool("steps") {
		return usagef("--patch prints only a patch, so it goes with none of --json, --steps and --history")
	}
	items, err := turnsToPatch(ctx, c, x, f)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(items, func(item index.Item) bool { return item.Steps != nil }) {
		c.note("%s", c.whyNoSteps(ctx, x, items[len(items)-1]))
		return errReported
	}
	made := patch.Of(lists.Map(items, func(item index.Item) *entry.Entry { return item.Entry }))
	text := made.Text
	if len(made.Gaps) > 0 && text != "" {
		text = "# This patch is not whole. It leaves out:\n#   " + strings.Join(made.Gaps, "\n#   ") + "\n" + text
	}
	if term.IsTerminal(c.stdout) {
		err = view.Patch(c.stdout, text, c.display())
	} else {
		_, err = io.WriteString(c.stdout, text)
	}
	if len(made.ByCommands) > 0 {
		c.note("What commands changed is in no patch: %s.", strings.Join(made.ByCommands, ", "))
	}
	switch {
	case err != nil:
		return err
	case len(made.Gaps) > 0:
		c.note("The patch is not whole; `git diary show --steps` has what was kept. It leaves out:")
		for _, gap := range made.Gaps {
			c.note("  %s", gap)
		}
		return errReported
	case text == "":
		c.note("No file was edited.")
	}
	return nil
}

// turnsToPatch returns one entry, or the turns of the session that --session or the id names.
func turnsToPatch(ctx context.Context, c *commandLine, x *index.Index, f index.Filter) ([]index.Item, error) {
	missing := fmt.Errorf("there is no session %q: `git diary log` shows the turns", f.Session)
	if c.NArg() > 0 || f.Session == "" {
		item, err := entryToShow(ctx, c, x, f)
		if !errors.Is(err, index.ErrNotFound) || f.Session != "" {
			return []index.Item{item}, err
		}
		f.Session, missing = strings.TrimSpace(c.Args().First()), err
	}
	f.Oldest, f.Kinds = true, []entry.Kind{entry.KindTurn}
	items, err := index.Collect(x.Entries(ctx, f))
	switch {
	case err != nil:
		return nil, err
	case len(items) == 0:
		return nil, missing
	case slices.ContainsFunc(items, func(item index.Item) bool { return item.Session != items[0].Session }):
		return nil, fmt.Errorf("%q is the start of several sessions' ids: give more of one", f.Session)
	}
	return items, nil
}
