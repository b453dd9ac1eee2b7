package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/assist/journal"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/llm"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/schedule"
	"github.com/git-diary/git-diary/internal/text/term"
)

func journalCommand() *cli.Command {
	return &cli.Command{
		Name: "journal", Category: groupAgent, Usage: "Have a model write up each substantial session, in your voice",
		Description: "Sends a masked, shortened copy of each session to your model. `git diary log --kind journal` lists the entries.\n\n" +
			"git diary journal --dry-run\ngit diary journal --days 30 --limit 5\ngit diary journal --schedule --at 23:30",
		Flags: modelFlags(
			&cli.Float64Flag{Name: "days", Value: 3, Usage: "sessions that were active in the last `N` days; pending ones are always taken"},
			&cli.IntFlag{Name: "limit", Aliases: []string{"n"}, Usage: "stop after `N` entries", DefaultText: "all"},
			dryRunFlag(), jsonFlag(),
			&cli.BoolFlag{Name: "schedule", Usage: "run every night, by systemd, cron, launchd or Task Scheduler"},
			&cli.StringFlag{Name: "at", Value: "23:30", Usage: "the `TIME` for --schedule"},
			&cli.BoolFlag{Name: "unschedule", Aliases: []string{"off"}, Usage: "end the nightly run"},
			&cli.StringFlag{Name: "config", Usage: "take the settings of nightcap's `FILE`", EnvVars: []string{"NIGHTCAP_CONFIG"}},
		),
		Action: action(runJournal),
	}
}

// modelFlags returns a command's own flags, followed by those that [commandLine.chooseModel] reads.
func modelFlags(own ...cli.Flag) []cli.Flag {
	return append(own,
		&cli.StringFlag{Name: "provider", Usage: "ask through `NAME`: " + strings.Join(llm.Providers(), ", ")},
		&cli.StringFlag{Name: "model", Usage: "the model's alias or `ID`"},
	)
}

func (c *commandLine) chooseModel(settings llm.Settings) (llm.Settings, error) {
	if _, err := config.ModelProvider.Clean(c.String("provider")); c.IsSet("provider") && err != nil {
		return settings, usagef("%q is not a provider: use %s", c.String("provider"), strings.Join(llm.Providers(), ", "))
	}
	settings = settings.Through(c.String("provider"))
	settings.Model = cmp.Or(c.String("model"), settings.Model)
	return settings, nil
}

func runJournal(ctx context.Context, c *commandLine) error {
	const longest = 100_000 // days, which a Duration can hold
	switch days := c.Float64("days"); {
	case c.NArg() > 0:
		return usagef("journal takes no argument; to read it, use `git diary log --kind journal`")
	case !(days > 0):
		return usagef("--days cannot be %v: give a number above 0, as in --days 7 or --days 0.5", days)
	case c.Int("limit") < 0:
		return usagef("--limit cannot be %d: give a number of entries, or 0 for all", c.Int("limit"))
	case c.IsSet("at") && !c.Bool("schedule"):
		return usagef("--at goes with --schedule")
	case c.Bool("unschedule"):
		return c.unschedule(ctx, app.JournalJob)
	}
	var window time.Duration
	if c.IsSet("days") {
		window = max(time.Duration(min(c.Float64("days"), longest)*float64(24*time.Hour)), 1)
	}
	settings, err := c.journalSettings()
	if err != nil {
		return err
	}
	if c.Bool("schedule") {
		return scheduleJournal(ctx, c, settings)
	}
	request := app.JournalRequest{Settings: settings, Window: window, Limit: c.Int("limit")}
	if c.Bool("dry-run") {
		return listDue(ctx, c, request)
	}
	return writeJournal(ctx, c, request)
}

func (c *commandLine) journalSettings() (settings journal.Settings, err error) {
	cfg, err := c.app.Config()
	if err != nil {
		return settings, err
	}
	if settings, err = journal.SettingsOf(cfg); err != nil {
		return settings, err
	}
	if path := cfg.Expand(c.String("config")); path != "" {
		text, err := c.readText(path)
		if err == nil {
			settings, err = settings.WithNightcap(cfg.Paths, text)
		}
		if errors.Is(err, fs.ErrNotExist) {
			c.warn("there is no %s, so your usual settings hold", path)
		} else if err != nil {
			return settings, fmt.Errorf("%s: %w", path, err)
		}
	}
	settings.Model, err = c.chooseModel(settings.Model)
	return settings, err
}

func listDue(ctx context.Context, c *commandLine, request app.JournalRequest) error {
	due, err := c.app.JournalDue(ctx, request)
	if err != nil {
		return err
	}
	defer c.note("%s pending.", plural(len(due), "session is", "sessions are"))
	return printTable(c, atMost(c, due), term.Table{Width: term.Width(c.stdout)}, func(s journal.Session) []string {
		if s.Update {
			s.Title = "(went on) " + s.Title
		}
		return []string{s.Time.Format(minute), s.Agent, s.Project, plural(s.Messages, "message", "messages"), s.Session, s.Title}
	})
}

func writeJournal(ctx context.Context, c *commandLine, request app.JournalRequest) error {
	var unprinted error
	tally, err := c.app.WriteJournal(ctx, request, func(s journal.Session, e *entry.Entry, failure error) {
		switch {
		case failure != nil:
			c.warn("session %s (%s, %s) stays pending: %v", s.Session, s.Project, s.Time.Format(minute), failure)
		case c.Bool("json"):
			x, _ := c.app.Index(ctx) // it is open
			unprinted = errors.Join(unprinted, c.json(index.Item{Entry: e, Diary: diary.Personal, Member: x.Me()}))
		default:
			c.say("%s  %s  %s  %s", e.ID, s.Time.Format(minute), term.Line(s.Project), term.Line(e.Title))
		}
	})
	if tally.Written > 0 {
		c.note("Wrote %d of %s. `git diary show ID` prints an entry.", tally.Written, plural(tally.Due, "session", "sessions"))
	} else if tally.Due == 0 && err == nil {
		c.note("No substantial session is waiting for an entry. --days N looks further back.")
	}
	return errors.Join(err, unprinted)
}

func scheduleJournal(ctx context.Context, c *commandLine, settings journal.Settings) error {
	if err := c.app.Ready(ctx); err != nil {
		return err
	}
	model, err := c.app.Model(settings.Model)
	if err != nil {
		return fmt.Errorf("nothing was scheduled: %w", err)
	}
	job := schedule.Job{Name: app.JournalJob, Args: []string{"journal"}, At: c.String("at")}
	for _, name := range []string{"days", "limit", "provider", "model"} {
		if c.IsSet(name) {
			job.Args = append(job.Args, fmt.Sprintf("--%s=%v", name, c.Value(name)))
		}
	}
	if path := c.String("config"); path != "" {
		if path, err = filepath.Abs(c.settings().Expand(path)); err != nil {
			return err
		}
		job.Args = append(job.Args, "--config="+path)
	}
	if variable := settings.Model.KeyVariable(); variable != "" {
		c.warn("the job will not see %s: store the key with `git diary config model.key KEY`", variable)
	}
	return c.schedule(ctx, job, "every day at "+job.At+", through "+model.Name())
}
