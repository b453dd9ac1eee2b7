package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/exchange/importer"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/when"
)

func importCommand() *cli.Command {
	return &cli.Command{
		Name: "import", Aliases: []string{"migrate"}, Category: groupSetup, ArgsUsage: "[PATH...]",
		Usage: "Bring in the entries and settings of other diary tools",
		Description: "Reads agent-diary, agentic-diaries, todo-log, nightcap, autodiary, tomldiary and git-diary's own JSONL.\n" +
			"Without PATH, it looks for them. Their files are only read. Safe to repeat; exits with 1 if a record was left.\n" +
			"With --format entire, it takes your sessions from Entire's checkpoints in a code repository, by default this one.\n\n" +
			"git diary import --dry-run\ngit diary import ~/working-diary\ngit diary import diary.jsonl\ngit diary import --format entire ~/shop",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "format", Usage: "read only `TOOL`: " + strings.Join(importer.Formats(), ", ")},
			&cli.StringFlag{Name: "zone", Usage: "the `ZONE` of times that are stored without one, such as Asia/Seoul or +09:00"},
			&cli.StringFlag{Name: "member", Usage: "your `NAME` in a team's clone or export, or among the authors of checkpoints"},
			&cli.BoolFlag{Name: "all", Usage: "also take the other members' entries, into your own log"},
			&cli.BoolFlag{Name: "no-settings", Usage: "leave the other tools' settings, their privacy rules too"},
			&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "remove the other tools' hooks without asking"},
			dryRunFlag(), jsonFlag(),
		},
		Action: action(runImport),
	}
}

// imported is what `import --json` prints.
type imported struct {
	Settings []*importer.Settings `json:"settings"`
	Sources  []importer.Result    `json:"sources"`
	Left     []importer.Problem   `json:"left,omitempty"`
}

func runImport(ctx context.Context, c *commandLine) error {
	options, format, err := c.importOptions()
	if err != nil {
		return usageError{err}
	}
	if diary.SwitchedOff() {
		return diary.ErrSwitchedOff
	}
	_, err = c.app.Config()
	if err == nil && (!options.DryRun || c.app.HasDiary(diary.Personal)) {
		err = c.app.Ready(ctx)
	}
	if err != nil {
		return err
	}
	if format == importer.Entire {
		return c.importEntire(ctx, options)
	}
	if err := c.app.ZoneFault(); err != nil && options.Zone == nil { // times without a zone would be wrong for good
		return err
	}
	finds, err := c.importFinds(ctx, format)
	if err != nil {
		return err
	}
	if len(finds.Tools())+len(finds.Left) == 0 && !c.Bool("json") {
		c.say("Found nothing of %s. If it is elsewhere: git diary import PATH", strings.Join(importer.Tools[1:], ", "))
		return nil
	}
	all := imported{Settings: []*importer.Settings{}, Sources: []importer.Result{}, Left: finds.Left}
	if !c.Bool("no-settings") {
		err := c.app.ImportSettings(ctx, finds, options.DryRun, func(s *importer.Settings) {
			all.Settings = append(all.Settings, s)
			c.printSettings(s)
		})
		if err != nil {
			return err
		}
	}
	err = c.app.Import(ctx, finds, options, func(result importer.Result) {
		all.Sources = append(all.Sources, result)
		if !c.Bool("json") {
			c.printImport(result)
		}
	})
	if err != nil {
		return err
	}
	if c.Bool("json") {
		err = c.json(all)
	}
	return errors.Join(err, c.retireOldTools(ctx, finds.Tools()), c.reportLeft(all))
}

func (c *commandLine) importEntire(ctx context.Context, options importer.Options) (err error) {
	dirs := lists.Map(c.Args().Slice(), c.settings().Expand)
	if len(dirs) == 0 {
		dirs = []string{"."}
	}
	all := imported{Settings: []*importer.Settings{}}
	for _, dir := range dirs {
		if dir, err = filepath.Abs(dir); err == nil {
			_, err = os.Stat(dir)
		}
		if err != nil {
			return err
		}
		result, err := c.app.ImportEntire(ctx, dir, options)
		if err != nil {
			return err
		}
		all.Sources = append(all.Sources, result)
		if !c.Bool("json") {
			c.printImport(result)
		}
	}
	if c.Bool("json") {
		err = c.json(all)
	}
	if c.reportLeft(all) != nil {
		return errors.Join(err, errors.New("those checkpoints could not be read whole; all else was"))
	}
	return err
}

func (c *commandLine) importOptions() (options importer.Options, format string, err error) {
	options = importer.Options{DryRun: c.Bool("dry-run"), Member: c.String("member"), Everyone: c.Bool("all")}
	if c.IsSet("format") {
		format, err = importer.ParseFormat(c.String("format"))
	}
	if c.IsSet("zone") && err == nil {
		if options.Zone, err = when.ParseZone(strings.TrimSpace(c.String("zone"))); err != nil {
			err = fmt.Errorf("--zone cannot be %q: %w", c.String("zone"), err)
		}
	}
	if !c.Bool("json") && c.interactive() {
		options.Progress = func(done int) { fmt.Fprintf(c.stderr, "%s\r", plural(done, "entry", "entries")) }
	}
	return options, format, err
}

func (c *commandLine) importFinds(ctx context.Context, format string) (*importer.Finds, error) {
	if c.NArg() == 0 {
		return importer.Discover(ctx, c.settings().Paths, format), nil
	}
	paths := lists.Map(c.Args().Slice(), c.settings().Expand)
	finds, err := importer.Recognize(format, paths...)
	if err == nil {
		finds.AddUsualConfigs(c.settings().Paths)
	}
	return finds, err
}

func (c *commandLine) printSettings(s *importer.Settings) {
	if c.Bool("json") || len(s.Carried)+len(s.Left) == 0 {
		return
	}
	c.say("Settings of %s, from %s", s.Tool, c.settings().Shorten(s.File))
	if len(s.Carried) > 0 {
		c.say("  %s %s", c.would("Set", "Would set"), strings.Join(s.Carried, ", "))
	}
	for _, left := range s.Left {
		c.say("  Not carried over: %s", left)
	}
}

func (c *commandLine) printImport(r importer.Result) {
	line := "Nothing new"
	if r.Written() > 0 {
		line = c.would("Imported ", "Would import ") + plural(r.Written(), "entry", "entries")
	}
	line += asides(
		aside{r.Unchanged, "was there already", "were there already"},
		aside{r.Superseded, "is there from its transcript", "are there from their transcripts"},
		aside{r.Repeats, "only repeats the one before it", "only repeat the one before them"},
		aside{r.Skipped, "is skipped by your rules", "are skipped by your rules"},
		aside{r.Deleted, "stays deleted", "stay deleted"},
		aside{r.Masked, "more place masked", "more places masked"},
	)
	c.say("Entries of %s, from %s\n  %s.", r.Tool, c.settings().Shorten(r.Path), line)
	for _, member := range slices.Sorted(maps.Keys(r.Others)) {
		c.say("  Left %s to %s, who can import and sign them; --all takes them too.", plural(r.Others[member], "entry", "entries"), member)
	}
	for _, note := range r.Notes {
		c.say("  %s", c.settings().ShortenIn(note))
	}
}

func (c *commandLine) reportLeft(all imported) error {
	const most = 50
	left := all.Left
	for _, result := range all.Sources {
		left = append(left, result.Left...)
	}
	for _, problem := range left[:min(len(left), most)] {
		c.note("%s", problem)
	}
	if len(left) > most {
		c.note("%d more; --json lists them all.", len(left)-most)
	}
	if len(left) > 0 {
		return fmt.Errorf("%s left out: mend the source and import it again, which doubles nothing", plural(len(left), "record was", "records were"))
	}
	return nil
}

// retireOldTools offers to remove their hooks, and says how to end what has none.
func (c *commandLine) retireOldTools(ctx context.Context, tools []string) error {
	hooks, unrecorded, err := c.app.OldHooks(ctx, tools)
	if err != nil {
		return err
	}
	for _, old := range hooks {
		file := c.settings().Shorten(old.File)
		c.note("%s still runs: %s", file, strings.Join(old.Commands, "; "))
		if c.Bool("dry-run") || c.confirm("Remove "+plural(len(old.Commands), "old hook", "old hooks")+"?") != nil {
			c.note("  `git diary import --yes` removes the old hooks.")
			continue
		}
		if err := old.Remove(); err != nil {
			return err
		}
		c.note("  Removed.")
		if unrecorded != "" {
			c.note("  To go on recording %s, run `git diary install`.", unrecorded)
		}
	}
	for _, tool := range tools {
		if advice := importAdvice[tool]; advice != "" && c.NArg() == 0 {
			c.note("%s", advice)
		}
	}
	return nil
}

var importAdvice = map[string]string{
	importer.AgenticDiaries: "`git diary install --tools recall,reflection` gives the agent the tools of agentic-diaries; then remove that server.",
	importer.TodoLog:        "Tasks are now recorded with each turn, so the plugin todo-log can go. `git diary tasks --todo-log` keeps its file up to date.",
	importer.Nightcap:       "`git diary journal --schedule` takes over from nightcap; end its own nightly job.",
}
