package cli

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/exchange/agenttrace"
	"github.com/git-diary/git-diary/internal/exchange/dump"
	"github.com/git-diary/git-diary/internal/exchange/export"
	"github.com/git-diary/git-diary/internal/store/index"
)

func exportCommand() *cli.Command {
	return &cli.Command{
		Name: "export", Category: groupShare, Usage: "Write entries to a file, or send them to an exporter", ArgsUsage: "[NAME | A..B]",
		Description: "git diary export --format jsonl > diary.jsonl\n" +
			"git diary export --month 2026-07 -o july.csv\n" +
			"git diary export --format markdown -o days/\n" +
			"git diary export --format agent-trace main..HEAD\n" +
			"git diary export obsidian\n" +
			"git diary export slack --digest --days 7",
		Flags: filterFlags(
			&cli.BoolFlag{Name: "digest", Usage: "post one message about the period, by default the last 7 days"},
			&cli.BoolFlag{Name: "waiting", Usage: "send only what waits since it was recorded"},
			&cli.BoolFlag{Name: "all", Usage: "send everyone's entries, not only yours"},
			&cli.StringFlag{Name: "format", Usage: "write `FORMAT`: jsonl, csv, sqlite or markdown, as -o's extension says too; or agent-trace, for this repository's commits"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write to this `PATH`"},
			&cli.BoolFlag{Name: "no-steps", Usage: "leave the turns' steps out of jsonl; no other format has them"},
			privateFlag(), dryRunFlag(), yesFlag(),
		),
		Action: takes(0, 1, runExport),
	}
}

func runExport(ctx context.Context, c *commandLine) error {
	if strings.EqualFold(strings.TrimSpace(c.String("format")), agenttrace.Format) {
		return exportTrace(ctx, c)
	}
	if c.NArg() > 0 {
		if c.IsSet("format") || c.IsSet("output") {
			return usagef("give an exporter's name, or --format and -o PATH for a file, not both")
		}
		return runExporter(ctx, c, c.Args().First())
	}
	if c.Bool("digest") || c.Bool("waiting") {
		return usagef("--digest and --waiting need an exporter's name, as in `git diary export slack --digest`")
	}
	f, err := c.filter()
	if err != nil {
		return err
	}
	format, err := c.exportFormat()
	if err != nil {
		return err
	}
	f.HandedOn, f.Steps = true, format == dump.JSONL && !c.Bool("no-steps")
	if len(f.Kinds) == 0 && format == dump.JSONL && !f.Scoped() {
		f.Kinds = append(entry.Kinds(), entry.KindClosing) // `import` restores a diary from it, so these and memories belong in it
	}
	x, err := c.index(ctx)
	if err != nil {
		return err
	}
	count, err := c.exportCount(ctx, x, f)
	if err != nil {
		return err
	}
	export := dump.Export{Index: x, Filter: f, Format: format, Style: c.app.PageStyle()}
	export.Style.ShowMember = x.Shared()
	switch path := c.outputPath(); {
	case c.Bool("dry-run"):
		c.say("Would write %s as %s.", plural(count, "entry", "entries"), format)
	case path == "":
		err = export.Write(ctx, c.stdout)
		if err == nil && count > 0 {
			c.notePlain(ctx, "this export")
		}
	default:
		err = export.Save(ctx, path)
		if err == nil {
			c.note("Wrote %s to %s.", plural(count, "entry", "entries"), path)
			c.notePlain(ctx, path)
		}
	}
	return err
}

func (c *commandLine) exportFormat() (dump.Format, error) {
	if !c.IsSet("format") {
		format, err := dump.ParseFormat(filepath.Ext(c.String("output")))
		if err != nil {
			return "", usagef("say what to export to: --format jsonl, csv, sqlite or markdown, or an exporter's name")
		}
		return format, nil
	}
	format, err := dump.ParseFormat(c.String("format"))
	if err != nil {
		return "", usagef("%w; or %s, for a repository's commits", err, agenttrace.Format)
	} else if format == dump.SQLite && c.outputPath() == "" {
		return "", usagef("a database needs a file: add -o diary.db")
	}
	return format, nil
}

// exportCount counts what will be written, and says what will not.
func (c *commandLine) exportCount(ctx context.Context, x *index.Index, f index.Filter) (int, error) {
	chosen, err := x.Summary(ctx, f)
	if err != nil {
		return 0, err
	}
	f.Private = true
	all, err := x.Summary(ctx, f)
	if err != nil {
		return 0, err
	}
	if private := all.Totals.Entries - chosen.Totals.Entries; private > 0 {
		c.note("Left out %s; --private includes them.", plural(private, "private reflection", "private reflections"))
	}
	if f.Scoped() && c.outputPath() != "" {
		c.note("With -p, what concerns other projects is left out, and so are personal entries unless --kind names them.")
	}
	if chosen.Totals.Entries == 0 {
		c.note("No entries match.")
	}
	return chosen.Totals.Entries, nil
}

// unaskedMessages is the most that are posted without a question.
const unaskedMessages = 25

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
		count, err := c.app.ExportWaiting(ctx, exporter, c.Bool("dry-run"))
		if err == nil || count > 0 {
			c.say("%s %s to %s.", c.would("Sent", "Would send up to"), plural(count, "entry", "entries"), which.Title)
		}
		return err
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
	case c.Bool("digest") && !f.HasPeriod():
		f.From, _ = c.lastDays(7)
	}
	f.Own, f.Personal = !c.Bool("all") && f.Member == "", index.NoPersonal
	f.HandedOn = true
	return f, err
}
