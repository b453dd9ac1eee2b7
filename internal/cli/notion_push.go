package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/exchange/notion"
	"github.com/git-diary/git-diary/internal/exchange/notion/ops"
	"github.com/git-diary/git-diary/internal/exchange/notion/task"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/term"
	"github.com/git-diary/git-diary/internal/text/when"
)

func notionPushCommand() *cli.Command {
	return &cli.Command{
		Name: "push", Usage: "Add a row for each entry of a period, or each task of a file",
		Description: "Without --input, pushes your own entries: today's, unless a period or session is given.\n" +
			"A row that is there is left alone, so a push that failed is simply repeated.\n\n" +
			"git diary notion push --days 7 --dry-run\ngit diary notion push --input tasks.json",
		Flags: filterFlags(
			&cli.StringFlag{Name: "input", Usage: "a `FILE` of tasks, deleted once all are pushed; - reads standard input"},
			&cli.BoolFlag{Name: "keep-input", Usage: "do not delete the task file"},
			&cli.BoolFlag{Name: "force", Usage: "replace the rows that these tasks or entries have; edits made in Notion go to its trash"},
			dryRunFlag(),
			&cli.StringFlag{Name: "preview-file", Usage: "with --dry-run, also write the preview to `FILE`"},
			&cli.StringFlag{Name: "artifact-dir", Usage: "keep the run's artifacts below `DIR`, even in a dry run", DefaultText: ".git-diary/runs"},
			&cli.BoolFlag{Name: "no-artifacts", Usage: "keep no artifacts"},
			&cli.BoolFlag{Name: "all", Usage: "everyone's entries, not only yours"},
			jsonFlag(),
		),
		Action: action(runNotionPush),
	}
}

func checkNotionPushFlags(c *commandLine) error {
	switch {
	case c.NArg() > 0:
		return usagef("give a task file with --input: git diary notion push --input %s", c.Args().First())
	case c.IsSet("preview-file") && !c.Bool("dry-run"):
		return usagef("--preview-file needs --dry-run")
	case c.IsSet("artifact-dir") && c.Bool("no-artifacts"):
		return usagef("give --artifact-dir or --no-artifacts, not both")
	case c.IsSet("artifact-dir") && !c.IsSet("input"):
		return usagef("--artifact-dir needs --input: only the push of a task file has artifacts")
	case c.IsSet("input") && c.String("input") == "":
		return usagef("--input needs a file, or - for standard input")
	}
	for _, flag := range filterFlags(&cli.BoolFlag{Name: "all"}) {
		if name := flag.Names()[0]; c.IsSet("input") && c.IsSet(name) {
			return usagef("--%s chooses entries of the diary, so it cannot be combined with --input", name)
		}
	}
	return nil
}

func runNotionPush(ctx context.Context, c *commandLine) error {
	if err := checkNotionPushFlags(c); err != nil {
		return err
	}
	w, err := c.app.Notion()
	if err != nil {
		return err
	}
	options := notion.PushOptions{Force: c.Bool("force"), DryRun: c.Bool("dry-run"), Progress: c.progress("Pushing", false)}
	if c.IsSet("input") {
		return pushNotionTasks(ctx, c, w, options)
	}
	f, err := c.filter()
	if err != nil {
		return err
	}
	if !w.Configured() && !options.DryRun {
		return notion.ErrNotConfigured
	}
	f.Own, f.Personal, f.Oldest = !c.Bool("all") && f.Member == "", index.NoPersonal, true
	f.HandedOn, f.Alone = true, true
	none := "No entries match."
	if !f.HasPeriod() && f.Session == "" {
		f.From, none = when.Day(time.Now().Date()), "No entries of today match. For earlier ones, add --days N."
	}
	x, err := c.index(ctx)
	if err != nil {
		return err
	}
	items, err := index.Collect(x.Entries(ctx, f))
	if err != nil {
		return err
	}
	if len(items) == 0 && !c.Bool("json") {
		c.note("%s", none)
		return nil
	}
	result, err := c.app.PushNotionEntries(ctx, w, items, options)
	return errors.Join(c.showNotionPush(result), notionPushFailure(result, err, options.DryRun))
}

func (c *commandLine) readNotionTasks() (*task.File, error) {
	name := c.String("input")
	text, err := c.readText(name)
	if err != nil {
		return nil, err
	}
	file, err := task.Read(text)
	if err != nil {
		if name == "-" {
			name = "standard input"
		}
		return nil, fmt.Errorf("nothing was pushed from %s: %w", name, err)
	}
	for _, warning := range file.Warnings {
		c.warn("%s", warning)
	}
	return file, nil
}

func pushNotionTasks(ctx context.Context, c *commandLine, w notion.Workspace, options notion.PushOptions) error {
	if diary.SwitchedOff() {
		c.note("Nothing was pushed and %v.", diary.ErrSwitchedOff)
		return nil
	}
	file, err := c.readNotionTasks()
	switch {
	case err != nil:
		return err
	case !w.Configured() && !options.DryRun:
		return notion.ErrNotConfigured
	}
	tasks := notion.Tasks{
		File:      file,
		Artifacts: c.IsSet("artifact-dir") || !c.Bool("no-artifacts") && !options.DryRun, ArtifactDir: c.settings().Expand(c.String("artifact-dir")),
	}
	if tasks.Scene.Dir, err = os.Getwd(); err != nil {
		return err
	}
	tasks.Scene.Input, _ = filepath.Abs(c.String("input")) // it fails only where Getwd does
	result, err := c.app.PushNotionTasks(ctx, w, tasks, options)
	if err != nil && len(result.Rows) == 0 {
		return err
	}
	err = errors.Join(c.showNotionPush(result), notionPushFailure(result, err, options.DryRun))
	if options.DryRun {
		return err
	}
	if err == nil && result.Count(notion.Changed) > 0 {
		err = errors.New("not every task is in Notion as the file has it: add --force to replace its row, or give it a new title for a row of its own")
	}
	if err == nil {
		c.notionDigest(ctx, w, result)
	}
	return c.settleNotionInput(result, err)
}

// settleNotionInput deletes a task file only once all of it is in the diary and in Notion.
func (c *commandLine) settleNotionInput(result notion.Result, failure error) error {
	name := c.String("input")
	if info, err := os.Lstat(name); name == "-" || err != nil || !info.Mode().IsRegular() || c.Bool("keep-input") {
		return failure
	}
	if failure != nil || result.Withheld > 0 {
		c.note("%s is kept.", name)
	} else if err := os.Remove(name); err != nil {
		c.warn("all is pushed, but the task file is still there: %v", err)
	}
	return failure
}

func notionPushFailure(result notion.Result, err error, dryRun bool) error {
	switch {
	case err != nil && !dryRun:
		return fmt.Errorf("%w\nThe diary has every entry. Run the same command again; it doubles no row", err)
	case result.Count(notion.Unlinked) > 0:
		return errors.New("every row is there, but not each is under its parent")
	}
	return err
}

func (c *commandLine) showNotionPush(result notion.Result) error {
	for _, warning := range result.Warnings {
		c.warn("%s", warning)
	}
	if path := c.String("preview-file"); path != "" {
		if err := os.WriteFile(path, []byte(result.Preview), 0o600); err != nil {
			return err
		}
	}
	if c.Bool("json") {
		return c.json(result)
	}
	if result.Preview != "" && c.Bool("dry-run") {
		c.say("%s", result.Preview)
	}
	table := term.Table{Columns: []term.Column{{}, {}, {Paint: c.style().Dim}}}
	for _, row := range result.Rows {
		// A long period has many rows that were there, and a dry run has shown its rows.
		if row.Outcome != notion.Skipped && !c.Bool("dry-run") || c.IsSet("input") || row.Outcome == notion.Changed {
			table.Row(string(row.Outcome), term.Truncate(row.Title, 60), cmp.Or(row.Error, row.URL))
		}
	}
	if err := table.Write(c.stdout); err != nil {
		return err
	}
	c.say("%s", notionTally(result, c.Bool("dry-run")))
	if result.Count(notion.Changed) > 0 && !c.IsSet("input") {
		c.note("A changed entry has grown since its row was made; --force replaces the rows of the period.")
	}
	if result.RunDir != "" {
		c.note("Artifacts: %s", c.settings().Shorten(result.RunDir))
	}
	return nil
}

func notionTally(result notion.Result, dryRun bool) string {
	tally := fmt.Sprintf("%d pushed, %d skipped, %d failed",
		result.Count(notion.Pushed, notion.Replaced), result.Count(notion.Skipped), result.Count(notion.Failed, notion.Unlinked))
	if changed := result.Count(notion.Changed); changed > 0 {
		tally += fmt.Sprintf(", %d changed but not replaced", changed)
	}
	if result.Withheld > 0 {
		tally += fmt.Sprintf(", %d withheld by a skip rule or deleted", result.Withheld)
	}
	if dryRun {
		return "Dry run; a push would end with " + tally + "."
	}
	return tally + "."
}

// notionDigest says how the projects with new rows stand. The push is done, whatever becomes of this.
func (c *commandLine) notionDigest(ctx context.Context, w notion.Workspace, result notion.Result) {
	var projects []string
	for _, row := range result.Rows {
		if (row.Outcome == notion.Pushed || row.Outcome == notion.Replaced) && !slices.Contains(projects, row.Project) {
			projects = append(projects, row.Project)
		}
	}
	if len(projects) == 0 || c.Bool("json") {
		return
	}
	rows, err := w.CurrentRows(ctx, time.Now().Year(), projects...)
	if err != nil {
		c.warn("no summary of the projects: %v", err)
	}
	for _, line := range ops.Digest(rows, time.Now()) {
		c.say("%s", line)
	}
}
