package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/exchange/export"
	"github.com/git-diary/git-diary/internal/store/index"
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
func runExporter(ctx context.Context, c *commandLine, name string) error {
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
	exporter, err := c.app.Exporter(which)
	if err != nil {
		return err
	} else if c.Bool("digest") && !exporter.Posts {
		chats := slices.DeleteFunc(export.All(), func(d *export.Destination) bool { return !d.Posts })
		return usagef("--digest is for %s", agent.And(export.Names(chats)))
	}
	if c.Bool("waiting") {
		return c.sendWaiting(ctx, exporter)
	}
	sent, err := c.app.Export(ctx, exporter, f, c.Bool("digest"), func(matching int, items []index.Item) (bool, error) {
		return c.approveExport(x, exporter, matching, items)
	})
	if sent > 0 {
		c.say("Sent %s to %s.", c.describeExport(sent), which.Title)
		c.notePlain(ctx, "what "+which.Title+" has")
	}
	return err
}

func (c *commandLine) describeExport(entries int) string {
	if c.Bool("digest") {
		return "a digest of " + plural(entries, "entry", "entries")
	}
	return plural(entries, "entry", "entries")
}

// approveExport says why, if nothing is to be sent.
func (c *commandLine) approveExport(x *index.Index, exporter *export.Exporter, matching int, items []index.Item) (yes bool, err error) {
	switch {
	case matching == 0 && len(c.settings().All(exporter.Projects)) > 0:
		c.note("No entries match in the projects of %s.", exporter.Projects.Key)
	case matching == 0:
		c.note("No entries match.")
	case len(items) == 0:
		c.say("%s has them all already.", exporter.Title)
	case c.Bool("dry-run"):
		list := view.NewList(c.stdout, c.listDisplay(x))
		for _, item := range items {
			err = errors.Join(err, list.Add(item))
		}
		c.say("Would send %s to %s.", c.describeExport(len(items)), exporter.Title)
	case exporter.Posts && !c.Bool("digest") && len(items) > unaskedMessages:
		c.note("That is %d messages. --digest sends one, and --days N fewer.", len(items))
		return true, c.confirm("Post them all?")
	default:
		return true, nil
	}
	return false, err
}

func (c *commandLine) exporterFilter() (index.Filter, error) {
	f, err := c.filter()
	chooses := func(flag cli.Flag) bool { return c.IsSet(flag.Names()[0]) }
	switch {
	case c.Bool("private"):
		return f, usagef("an exporter never gets a private reflection")
	case c.Bool("waiting") && (c.Bool("digest") || c.Bool("all") || slices.ContainsFunc(filterFlags(), chooses)):
		return f, usagef("--waiting sends all that waits, so it takes no filter")
	case c.Bool("digest") && f.From.IsZero() && f.To.IsZero():
		year, month, day := c.app.Now().Date()
		f.From = index.Day(year, month, day-6)
	}
	f.Own, f.Personal = !c.Bool("all") && f.Member == "", index.NoPersonal
	f.HandedOn = true
	return f, err
}

func (c *commandLine) sendWaiting(ctx context.Context, exporter *export.Exporter) error {
	count, err := c.app.ExportWaiting(ctx, exporter, c.Bool("dry-run"))
	if err == nil || count > 0 {
		c.say("%s %s to %s.", c.would("Sent", "Would send up to"), plural(count, "entry", "entries"), exporter.Title)
	}
	return err
}
