package cli

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/assist/reflection"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

func reflectCommand() *cli.Command {
	listFlags := func(limit int) []cli.Flag { return filterFlags(limitFlag(limit), privateFlag(), jsonFlag()) }
	return &cli.Command{
		Name: "reflect", Category: groupAgent, Usage: "Read what agents wrote about their work, and leave them notes", ArgsUsage: "[TYPE]",
		Description: "Lists reflections, oldest first. Agents write them once you run `git diary install --tools recall,reflection`.\n\n" +
			"git diary reflect -p shop\ngit diary reflect noticed_loop\ngit diary reflect note Coupons never stack.",
		Flags: listFlags(0), Action: takes(0, 1, runReflect),
		Subcommands: []*cli.Command{
			{Name: "review", Usage: "Show the last few of the past 7 days, or DAYS", ArgsUsage: "[DAYS]", Flags: listFlags(5), Action: takes(0, 1, runReflectReview)},
			{Name: "live", Usage: "Show the last few, then each new one as it comes", Flags: listFlags(3), Action: noArguments(runReflectLive)},
			{Name: "note", Usage: "Leave a note for this project's agents", ArgsUsage: "TEXT...", Flags: []cli.Flag{jsonFlag()}, Action: takes(1, math.MaxInt, runReflectNote)},
			{Name: "notes", Usage: "List your notes", Flags: filterFlags(limitFlag(0), jsonFlag()), Action: noArguments(runReflectNotes)},
			{
				Name: "export", Usage: "Write JSON Lines in the schema of agentic-diaries", Action: noArguments(runReflectExport),
				Flags: filterFlags(privateFlag(),
					&cli.BoolFlag{Name: "notes", Usage: "your notes, instead of the reflections"},
					&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write to `FILE`"}),
			},
		},
	}
}

func runReflect(ctx context.Context, c *commandLine) error {
	kind := "all"
	if c.NArg() > 0 {
		kind = strings.ReplaceAll(strings.ToLower(c.Args().First()), "-", "_")
	}
	if kind != "all" && !slices.Contains(reflection.Types, kind) {
		return usagef("%q is neither review, live, note, notes or export, nor a type: %s", c.Args().First(), strings.Join(reflection.Types, ", "))
	}
	none := "No reflections match. Agents can write them once you run `git diary install --tools recall,reflection`."
	if c.NArg()+c.NumFlags() > 0 {
		none = "No reflections match."
	}
	return c.listReflections(ctx, kind, none)
}

func runReflectNotes(ctx context.Context, c *commandLine) error {
	return c.listReflections(ctx, reflection.UserNote, "No notes match. Leave one with `git diary reflect note TEXT`.")
}

func (c *commandLine) listReflections(ctx context.Context, kind, none string) error {
	list, err := c.reflections(ctx, kind)
	if err != nil {
		return err
	}
	if len(list) == 0 {
		c.note("%s", none)
		return nil
	}
	if !c.Bool("json") {
		c.page(ctx)
	}
	return c.printReflections(list.Last(c.Int("limit")))
}

func (c *commandLine) printReflections(list reflection.List) error {
	if c.Bool("json") {
		return printJSON(c, lists.Map(list, func(r reflection.Reflection) index.Item { return r.Item }))
	}
	for _, r := range list {
		if _, err := fmt.Fprintln(c.stdout, r.Display(c.display())); err != nil {
			return err
		}
	}
	return nil
}

// runReflectReview gives no figures about the entries, so that none becomes a target.
func runReflectReview(ctx context.Context, c *commandLine) error {
	days := 7
	if c.IsSet("days") {
		days = c.Int("days")
	}
	if c.NArg() > 0 {
		n, err := strconv.ParseUint(c.Args().First(), 10, 20)
		days = int(n)
		if err != nil || n == 0 {
			return usagef("%q is not a number of days: give 1 or more, as in `git diary reflect review 30`", c.Args().First())
		}
	}
	all, err := c.reflections(ctx, "all")
	if err != nil {
		return err
	}
	recent, span := all, "that period"
	if !c.IsSet("month") && !c.IsSet("from") && !c.IsSet("to") {
		since := c.app.Now().AddDate(0, 0, -days)
		recent = all.Where(func(r reflection.Reflection) bool { return r.Timestamp.After(since) })
		span = "the past " + plural(days, "day", "days")
	}
	shown := recent.Last(c.Int("limit"))
	switch {
	case len(recent) == 0 && len(all) > 0:
		c.note("No reflections in %s. Try `git diary reflect review %d`.", span, max(4*days, 30))
	case len(recent) == 0:
		c.note("No reflections in %s.", span)
	case c.Bool("json"):
		return c.printReflections(shown)
	default:
		c.say("The last %d of %s in %s.\n", len(shown), plural(len(recent), "reflection", "reflections"), span)
		err = c.printReflections(shown)
		c.say("Does any of it change how you would work together? `git diary reflect note TEXT` answers.")
	}
	return err
}

func runReflectLive(ctx context.Context, c *commandLine) error {
	x, f, err := c.query(ctx)
	if err != nil {
		return err
	}
	met := map[string]bool{}
	return follow(ctx, x, func(first bool) error {
		list, err := reflection.Load(ctx, x, c.openEnded(f))
		if err != nil {
			return err
		}
		fresh := list.Of("all").Where(func(r reflection.Reflection) bool { return !met[r.Item.ID] })
		for _, r := range fresh {
			met[r.Item.ID] = true
		}
		if first {
			c.note("%s so far. Waiting for more; Ctrl-C ends it.\n", plural(len(fresh), "reflection", "reflections"))
			fresh = fresh.Last(f.Limit)
		}
		return c.printReflections(fresh)
	})
}

// reflections returns those of a type that the filter flags choose, whatever their limit.
func (c *commandLine) reflections(ctx context.Context, kind string) (reflection.List, error) {
	x, f, err := c.query(ctx)
	if err != nil {
		return nil, err
	}
	list, err := reflection.Load(ctx, x, f)
	return list.Of(kind), err
}

func runReflectNote(ctx context.Context, c *commandLine) error {
	text, err := c.textOrInput(strings.Join(c.Args().Slice(), " "))
	if err != nil {
		return err
	}
	text = tidyNote(text)
	if text == "" {
		return fmt.Errorf("the note is empty, so nothing was recorded: %s", c.Command.UsageText)
	}
	if diary.SwitchedOff() {
		return diary.ErrSwitchedOff
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	outcome, err := c.app.LeaveNote(ctx, dir, text)
	if err != nil {
		return err
	}
	if outcome.Written() && !c.Bool("json") {
		c.say("Left note %s. Agents in %s read it with read_user_notes.", outcome.Entry.ID, term.Line(outcome.Entry.Project))
		return nil
	}
	return c.reportWritten(ctx, outcome)
}

func runReflectExport(ctx context.Context, c *commandLine) error {
	kind, one := "all", "reflection"
	if c.Bool("notes") {
		kind, one = reflection.UserNote, "note"
	}
	list, err := c.reflections(ctx, kind)
	if err != nil {
		return err
	}
	if !c.IsSet("output") || c.String("output") == "-" {
		return list.Export(c.stdout)
	}
	var lines bytes.Buffer
	if err := list.Export(&lines); err != nil {
		return err
	}
	if err := os.WriteFile(c.String("output"), lines.Bytes(), 0o600); err != nil {
		return err
	}
	c.note("Wrote %s to %s. Read it before you pass it on: it may name your projects and folders.", plural(len(list), one, one+"s"), c.String("output"))
	return nil
}
