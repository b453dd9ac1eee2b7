package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/importer"
	"github.com/git-diary/git-diary/internal/store/diary"
)

func init() {
	register(&cli.Command{
		Name: "import", Aliases: []string{"migrate"}, Category: groupSetup, ArgsUsage: "[PATH...]",
		Usage: "Bring in the entries and settings of other diary tools",
		Description: "Reads agent-diary, agentic-diaries, todo-log, nightcap, autodiary, tomldiary and git-diary's own JSONL.\n" +
			"Without PATH, it looks for them. Their files are only read. Safe to repeat; exits with 1 if a record was left.\n\n" +
			"git diary import --dry-run\ngit diary import ~/working-diary\ngit diary import diary.jsonl",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "format", Usage: "read only `TOOL`: " + strings.Join(importer.Tools, ", ")},
			&cli.StringFlag{Name: "zone", Usage: "the `ZONE` of times that are stored without one, such as Asia/Seoul or +09:00"},
			&cli.StringFlag{Name: "member", Usage: "your `NAME` in a team's clone or export"},
			&cli.BoolFlag{Name: "all", Usage: "also take the other members' entries, into your own log"},
			&cli.BoolFlag{Name: "no-settings", Usage: "leave the other tools' settings, their privacy rules too"},
			&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "remove the other tools' hooks without asking"},
			dryRunFlag(), jsonFlag(),
		},
		Action: action(runImport),
	})
	initHints = append(initHints, func(ctx context.Context, c *call, shelf *diary.Shelf) {
		if tools := importer.Discover(ctx, shelf.Config().Paths, "").Tools(); len(tools) > 0 {
			c.say("  git diary import            bring in your %s", strings.Join(tools, ", "))
		}
	})
}

// imported is what `import --json` prints.
type imported struct {
	Settings []*importer.Settings `json:"settings"`
	Sources  []importer.Result    `json:"sources"`
	Left     []importer.Problem   `json:"left,omitempty"`
}

func runImport(ctx context.Context, c *call) error {
	options, format, err := c.importOptions()
	if err != nil {
		return usageError{err}
	}
	if diary.SwitchedOff() {
		c.note("%v.", diary.ErrSwitchedOff)
		return nil
	}
	shelf, err := c.shelf()
	if err == nil && (!options.DryRun || shelf.Exists(diary.Personal)) {
		_, err = c.current(ctx)
	}
	if err != nil {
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
		if err := c.importSettings(ctx, finds, &all); err != nil {
			return err
		}
		shelf.Rules.Reread(ctx)
	}
	if err := c.importSources(ctx, finds, options, &all); err != nil {
		return err
	}
	if c.Bool("json") {
		err = c.json(all)
	}
	return errors.Join(err, c.retireOldTools(ctx, finds.Tools()), c.reportLeft(all))
}

func (c *call) importOptions() (options importer.Options, format string, err error) {
	options = importer.Options{DryRun: c.Bool("dry-run"), Member: c.String("member"), Everyone: c.Bool("all")}
	if c.IsSet("format") {
		format, err = importer.ParseFormat(c.String("format"))
	}
	if c.IsSet("zone") && err == nil {
		options.Zone, err = config.ParseZone(c.String("zone"))
	}
	if !c.Bool("json") && c.interactive() {
		options.Progress = func(done int) { fmt.Fprintf(c.stderr, "%s\r", plural(done, "entry", "entries")) }
	}
	return options, format, err
}

func (c *call) importFinds(ctx context.Context, format string) (*importer.Finds, error) {
	if c.NArg() == 0 {
		return importer.Discover(ctx, c.loaded.Paths, format), nil
	}
	var paths []string
	for _, path := range c.Args().Slice() {
		paths = append(paths, c.loaded.Expand(path))
	}
	finds, err := importer.Recognize(format, paths...)
	if err == nil {
		finds.AddUsualConfigs(c.loaded.Paths)
	}
	return finds, err
}

// importSettings comes before any entry, since the privacy rules are among them.
func (c *call) importSettings(ctx context.Context, finds *importer.Finds, all *imported) error {
	cfg := c.loaded
	for tool, file := range finds.SettingsFiles() {
		s, err := importer.ReadSettings(cfg, tool, file)
		if err != nil {
			return fmt.Errorf("no entry was imported, since privacy rules may be in %w\nMend the file, or add --no-settings", err)
		}
		if all.Settings = append(all.Settings, s); c.Bool("dry-run") {
			for _, v := range s.Values {
				cfg.Assume(v.Setting, v.Value)
			}
		} else if err := cfg.Save(ctx, s.Values...); err != nil {
			return err
		}
		if c.Bool("json") || len(s.Carried)+len(s.Left) == 0 {
			continue
		}
		c.say("Settings of %s, from %s", tool, cfg.Shorten(file))
		if len(s.Carried) > 0 {
			c.say("  %s %s", c.would("Set", "Would set"), strings.Join(s.Carried, ", "))
		}
		for _, left := range s.Left {
			c.say("  Not carried over: %s", left)
		}
	}
	return nil
}

func (c *call) would(done, dryRun string) string {
	if c.Bool("dry-run") {
		return dryRun
	}
	return done
}

func (c *call) importSources(ctx context.Context, finds *importer.Finds, options importer.Options, all *imported) error {
	collectRarely()
	im, err := importer.New(ctx, c.loaded, c.opened, diary.NewRecorder(c.opened), options)
	if err != nil {
		return err
	}
	defer im.Close()
	for _, source := range finds.Sources {
		result, err := im.Import(ctx, source)
		if all.Sources = append(all.Sources, result); !c.Bool("json") {
			c.printImport(result)
		}
		if err != nil {
			return err
		}
	}
	if !options.DryRun && slices.ContainsFunc(all.Sources, func(r importer.Result) bool { return r.Written() > 0 }) {
		c.wrote(ctx, c.opened)
	}
	return nil
}

func (c *call) printImport(r importer.Result) {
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
	c.say("Entries of %s, from %s\n  %s.", r.Tool, c.loaded.Shorten(r.Path), line)
	for _, member := range slices.Sorted(maps.Keys(r.Others)) {
		c.say("  Left %s to %s, who can import and sign them; --all takes them too.", plural(r.Others[member], "entry", "entries"), member)
	}
	for _, note := range r.Notes {
		c.say("  %s", c.loaded.ShortenIn(note))
	}
}

func (c *call) reportLeft(all imported) error {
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
func (c *call) retireOldTools(ctx context.Context, tools []string) error {
	installer, err := c.installer()
	if err != nil {
		return err
	}
	for _, old := range installer.OldHooks(tools, importer.KnownProjects(ctx, c.loaded.Paths)) {
		file := c.loaded.Shorten(old.File)
		c.note("%s still runs: %s", file, strings.Join(old.Commands, "; "))
		if c.Bool("dry-run") || c.confirm("Remove "+plural(len(old.Commands), "old hook", "old hooks")+"?") != nil {
			c.note("  `git diary import --yes` removes the old hooks.")
			continue
		}
		if err := old.Remove(); err != nil {
			return err
		}
		if c.note("  Removed."); !installer.Installed("claude") {
			c.note("  To go on recording Claude Code, run `git diary install`.")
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
