package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/export"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/background"
)

// unaskedMessages is the most that are posted without a question.
const unaskedMessages = 25

// exporterFlags are those of `export` that only an exporter takes.
func exporterFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "digest", Usage: "post one message about the period, by default the last 7 days"},
		&cli.BoolFlag{Name: "waiting", Usage: "send only what waits since it was recorded"},
		&cli.BoolFlag{Name: "all", Usage: "send everyone's entries, not only yours"},
	}
}

// runExporter sends entries to the exporter of a name.
func runExporter(ctx context.Context, c *call, name string) error {
	which, err := export.Lookup(name)
	if err != nil {
		return usagef("%w; for a file, use --format jsonl, csv, sqlite or markdown", err)
	}
	f, err := c.exporterFilter()
	if err != nil {
		return err
	}
	x, err := c.index(ctx)
	if err != nil {
		return err
	}
	exporter, err := export.Open(c.opened.Config(), c.opened, which, c.pageStyle())
	if err != nil {
		return err
	} else if c.Bool("digest") && !exporter.Posts() {
		return usagef("--digest is for slack and discord")
	}
	if c.Bool("waiting") {
		return c.sendWaiting(ctx, exporter, x)
	}
	unlock, err := background.Lock(ctx, c.loaded.State, exportWork(which))
	if err != nil {
		return err
	}
	defer unlock()
	items, err := c.itemsFor(ctx, exporter, x, f)
	if err != nil || len(items) == 0 {
		return err
	}
	what := plural(len(items), "entry", "entries")
	if c.Bool("digest") {
		what = "a digest of " + what
	}
	if c.Bool("dry-run") {
		list := view.NewList(c.stdout, c.listDisplay(x))
		for _, item := range items {
			err = errors.Join(err, list.Add(item))
		}
		c.say("Would send %s to %s.", what, which.Title)
		return err
	}
	if exporter.Posts() && !c.Bool("digest") && len(items) > unaskedMessages {
		c.note("That is %d messages. --digest sends one, and --days N fewer.", len(items))
		if err := c.confirm("Post them all?"); err != nil {
			return err
		}
	}
	count, err := exporter.Send(ctx, items, c.Bool("digest"))
	if err != nil {
		return fmt.Errorf("%w\n%d of %d have arrived. Run the same command again to send the rest", err, count, len(items))
	}
	c.say("Sent %s to %s.", what, which.Title)
	c.notePlain(ctx, "what "+which.Title+" has")
	if c.loaded.Bool(which.Enabled) { // it works, so an earlier failure is over
		_, err = exporter.Drain(ctx, x, time.Now())
		background.Note(c.loaded.State, exportWork(which), err)
	}
	return err
}

func (c *call) exporterFilter() (index.Filter, error) {
	f, err := c.filter()
	chooses := func(flag cli.Flag) bool { return c.IsSet(flag.Names()[0]) }
	switch {
	case c.Bool("private"):
		return f, usagef("an exporter never gets a private reflection")
	case c.Bool("waiting") && (c.Bool("digest") || c.Bool("all") || slices.ContainsFunc(filterFlags(), chooses)):
		return f, usagef("--waiting sends all that waits, so it takes no filter")
	case c.Bool("digest") && f.From.IsZero() && f.To.IsZero():
		year, month, day := time.Now().Date()
		f.From = index.Day(year, month, day-6)
	}
	f.Own, f.Personal = !c.Bool("all") && f.Member == "", index.NoPersonal
	f.HandedOn = true
	return f, err
}

// itemsFor says why, if there is nothing to send.
func (c *call) itemsFor(ctx context.Context, exporter *export.Exporter, x *index.Index, f index.Filter) ([]index.Item, error) {
	items, err := exporter.Select(ctx, x, f)
	switch {
	case err != nil:
		return nil, err
	case len(items) == 0 && len(c.loaded.All(exporter.Projects)) > 0:
		c.note("No entries match in the projects of %s.", exporter.Projects.Key)
	case len(items) == 0:
		c.note("No entries match.")
	case !c.Bool("digest"):
		if items, err = exporter.Unsent(items); err == nil && len(items) == 0 {
			c.say("%s has them all already.", exporter.Title)
		}
	}
	return items, err
}

func (c *call) sendWaiting(ctx context.Context, exporter *export.Exporter, x *index.Index) error {
	if c.Bool("dry-run") {
		count, err := export.Waiting(ctx, c.opened, exporter.Exporter)
		c.say("Would send up to %s to %s.", plural(count, "entry", "entries"), exporter.Title)
		return err
	}
	return background.Run(ctx, c.loaded.State, exportWork(exporter.Exporter), func() error {
		count, err := exporter.Drain(ctx, x, time.Now())
		if err == nil || count > 0 {
			c.say("Sent %s to %s.", plural(count, "entry", "entries"), exporter.Title)
		}
		return err
	})
}

// exportWork names an exporter's lock and its failures.
func exportWork(which config.Exporter) string { return "export to " + which.Title }
