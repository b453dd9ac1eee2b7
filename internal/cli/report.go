package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/answer/report"
	"github.com/git-diary/git-diary/internal/answer/work"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/sheet"
)

func reportCommand() *cli.Command {
	return &cli.Command{
		Name: "report", Category: groupRead, Usage: "Write a report, timesheet or invoice of your work",
		Description: "Covers the last 7 days, unless you give a period.\n\n" +
			"git diary report --month 2026-07 -o july.html\n" +
			"git diary report --month 2026-07 -p shop --hours --client-safe -o july.csv\n" +
			"git diary report --month 2026-07 --hours --by ticket --rate 95 --round 15m",
		Flags:  reportFlags(allMembersFlag(), clientSafeFlag()),
		Action: noArguments(document(runReport)),
	}
}

func allMembersFlag() cli.Flag {
	return &cli.BoolFlag{Name: "all", Usage: "the work of all members, not only yours"}
}

func clientSafeFlag() cli.Flag {
	return &cli.BoolFlag{Name: "client-safe", Usage: "one project, without prompts, replies or commands"}
}

// documentFlags are read by [document].
func documentFlags(own ...cli.Flag) []cli.Flag {
	return filterFlags(append(own,
		&cli.StringFlag{Name: "format", Usage: "write `FORMAT`: md, csv, html or json; -o's extension says so too"},
		&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Usage: "write to this `FILE`"},
		&cli.StringFlag{Name: "lang", Usage: "write in `LANG`: en or ko"},
		jsonFlag(),
	)...)
}

func reportFlags(own ...cli.Flag) []cli.Flag {
	return documentFlags(writeFlags(append(own,
		&cli.BoolFlag{Name: "detail", Usage: "the turns of each piece of work, with their prompts"},
		&cli.BoolFlag{Name: "hours", Usage: "add the active time of each project and day"},
		&cli.StringFlag{Name: "by", Usage: "give the hours by `KEY`: " + work.KeyNames()},
		&cli.StringFlag{Name: "rate", Usage: "add amounts, at this `PRICE` for an hour, such as 95 or '€87.50'"},
		&cli.StringFlag{Name: "round", Usage: "round each row of the hours up to this `STEP`, such as 15m"},
		&cli.StringFlag{Name: "idle", Usage: "the longest `PAUSE` that counts as work, such as 30m, instead of report.idle"},
	)...)...)
}

// documentRequest is what the flags of a report or of statistics ask for.
type documentRequest struct {
	filter  index.Filter
	options report.Options
	format  report.Format // "" if nothing chose one
	output  string        // "" is standard output
}

// ownFilter is [commandLine.filter] for the user's own work, unless --all or --member widens it.
func (c *commandLine) ownFilter() (index.Filter, error) {
	f, err := c.filter()
	f.Own = !c.Bool("all") && f.Member == ""
	return f, err
}

func (c *commandLine) documentRequest() (r documentRequest, err error) {
	if r.filter, err = c.ownFilter(); err != nil {
		return r, err
	}
	display := c.display()
	r.options = report.Options{
		Lang: display.Lang, Gitmoji: display.Gitmoji, Detail: c.Bool("detail"), ClientSafe: c.Bool("client-safe"),
	}
	if c.IsSet("lang") {
		if r.options.Lang, err = lang.Parse(c.String("lang")); err != nil {
			return r, usageError{err}
		}
	}
	r.output = c.outputPath()
	r.format, err = c.documentFormat()
	return r, err
}

func (c *commandLine) outputPath() string {
	if path := c.String("output"); path != "-" {
		return c.settings().Expand(path)
	}
	return ""
}

// outputFile returns the path of -o, or if that is a folder, of a file in it. It makes what folders are missing.
func (c *commandLine) outputFile(name string) (string, error) {
	given, path := c.String("output"), c.outputPath()
	if info, err := os.Stat(path); err == nil && info.IsDir() || os.IsPathSeparator(given[len(given)-1]) {
		path = filepath.Join(path, name)
	}
	return path, os.MkdirAll(filepath.Dir(path), 0o777)
}

func (c *commandLine) documentFormat() (format report.Format, err error) {
	if c.IsSet("format") {
		if format, err = report.ParseFormat(c.String("format")); err != nil {
			return "", usageError{err}
		}
	}
	switch {
	case c.Bool("json") && format != "" && format != report.JSON:
		return "", usagef("give --json or --format %s, not both", format)
	case c.Bool("json"):
		return report.JSON, nil
	case format == "":
		format, _ = report.ParseFormat(filepath.Ext(c.String("output"))) // any other extension chooses nothing
	}
	return format, nil
}

// document reads [documentFlags] for a command that writes one.
func document(write func(context.Context, *commandLine, documentRequest) error) func(context.Context, *commandLine) error {
	return func(ctx context.Context, c *commandLine) error {
		r, err := c.documentRequest()
		if err != nil {
			return err
		}
		return write(ctx, c, r)
	}
}

func runReport(ctx context.Context, c *commandLine, r documentRequest) error {
	if !r.filter.HasPeriod() {
		r.filter.From, r.filter.To = c.lastDays(report.UsualDays)
	}
	return c.writeReport(ctx, r, "report")
}

// writeReport gives the file the name, with its format's extension, if -o is a folder.
func (c *commandLine) writeReport(ctx context.Context, r documentRequest, name string) error {
	return c.writeBuilt(ctx, r, name, report.Build)
}

type reportBuilder func(context.Context, work.Sources, index.Filter, report.Options) (*report.Report, error)

func (c *commandLine) writeBuilt(ctx context.Context, r documentRequest, name string, build reportBuilder) error {
	if err := c.checkReportWrite(r); err != nil {
		return err
	}
	idle, err := c.readHoursFlags(&r.options)
	if err != nil {
		return err
	}
	debug.SetGCPercent(800) // nearly all that a report reads is in use until it ends
	sources, err := c.workSources(ctx)
	if err != nil {
		return err
	}
	defer sources.Close()
	if c.IsSet("idle") {
		sources.Idle = idle
	}
	if r.options.ClientSafe && r.filter.Project == "" {
		if r.filter.Project, err = c.clientProject(ctx, sources.Index, r.filter); err != nil {
			return err
		}
	}
	r.filter.Own = r.filter.Own && r.options.By != work.ByMember
	built, err := build(ctx, sources, r.filter, r.options)
	if errors.Is(err, report.ErrWhichProject) {
		return c.whichProject(ctx, sources.Index, r.filter.Project)
	} else if err != nil {
		return err
	}
	if err := c.addProse(ctx, sources.Index, r, built); err != nil {
		return err
	}
	r.format = cmp.Or(r.format, report.Markdown)
	if built.IsEmpty() && (r.format != report.Markdown || r.output != "") {
		c.note("No entries match.")
	}
	return c.deliver(ctx, r, name, func(w io.Writer) error { return built.Write(w, r.format) })
}

// clientProject is the project of the current folder, or else the only one that the filter leaves.
func (c *commandLine) clientProject(ctx context.Context, x *index.Index, f index.Filter) (string, error) {
	dir, _ := os.Getwd() // a folder that is gone belongs to no project
	if origin := c.app.ProjectAt(ctx, dir).Origin; origin != "" {
		if here, err := x.Projects(ctx, origin); err != nil || len(here) == 1 {
			return origin, err
		}
	}
	f.Personal = index.NoPersonal
	summary, err := x.Summary(ctx, f)
	if err != nil || len(summary.Projects) != 1 {
		return "", err
	}
	return summary.Projects[0].Name, nil
}

func (c *commandLine) whichProject(ctx context.Context, x *index.Index, given string) error {
	const most = 10
	projects, err := x.Projects(ctx, given)
	if err != nil {
		return err
	}
	names := lists.Map(projects[:min(len(projects), most)], func(project index.Project) string { return project.Name })
	return usagef("--client-safe covers one project: name it with -p (%s)", strings.Join(names, ", "))
}

// deliver writes a document to standard output, or to the file that was asked for.
func (c *commandLine) deliver(ctx context.Context, r documentRequest, name string, write func(io.Writer) error) error {
	if r.output == "" {
		if r.format == report.Markdown {
			c.page(ctx)
		}
		return write(c.stdout)
	}
	var file bytes.Buffer
	if r.format == report.CSV {
		file.WriteString(sheet.ByteOrderMark)
	}
	path, noFolder := c.outputFile(name + "." + string(r.format))
	if err := errors.Join(write(&file), noFolder); err != nil {
		return err
	}
	if err := os.WriteFile(path, file.Bytes(), 0o666); err != nil {
		return err
	}
	c.note("Wrote %s.", path)
	c.notePlain(ctx, path)
	return nil
}

// notePlain says when what an encrypted diary holds has been written in the clear.
func (c *commandLine) notePlain(ctx context.Context, path string) {
	if c.app.Encrypted(ctx) {
		c.warn("the diary is encrypted, but %s is not", path)
	}
}
