package cli

import (
	"context"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/exchange/dump"
	"github.com/git-diary/git-diary/internal/store/index"
)

func exportCommand() *cli.Command {
	return &cli.Command{
		Name: "export", Category: groupShare, Usage: "Write entries to a file, or send them to an exporter", ArgsUsage: "[NAME]",
		Description: "git diary export --format jsonl > diary.jsonl\n" +
			"git diary export --month 2026-07 -o july.csv\n" +
			"git diary export --format markdown -o days/\n" +
			"git diary export obsidian\n" +
			"git diary export slack --digest --days 7",
		Flags: filterFlags(append(exporterFlags(),
			&cli.StringFlag{Name: "format", Usage: "write `FORMAT`: jsonl, csv, sqlite or markdown; -o's extension says so too"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write to this `PATH`"},
			privateFlag(), dryRunFlag(), yesFlag(),
		)...),
		Action: takes(0, 1, runExport),
	}
}

func runExport(ctx context.Context, c *commandLine) error {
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
	f.HandedOn = true
	if len(f.Kinds) == 0 && format == dump.JSONL && !f.Scoped() {
		f.Kinds = entry.Kinds() // it is what `import` restores a diary from, so memories belong in it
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
		return "", usageError{err}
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
