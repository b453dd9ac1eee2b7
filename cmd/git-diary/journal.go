package main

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
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/claude"
	"github.com/git-diary/git-diary/internal/agent/codex"
	"github.com/git-diary/git-diary/internal/agent/gemini"
	"github.com/git-diary/git-diary/internal/assist/journal"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/llm"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/system/health"
	"github.com/git-diary/git-diary/internal/system/schedule"
	"github.com/git-diary/git-diary/internal/text/term"
)

const (
	journalJob    = "journal"
	journalFolder = "journal folder"
)

func init() {
	register(&cli.Command{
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
	})
	checks = append(checks, checkJournal)
	followUps = append(followUps, journalFolderFollowUp())
}

func journalFolderFollowUp() followUp {
	return followUp{
		name:    journalFolder,
		enabled: func(_ context.Context, shelf *diary.Shelf) bool { return shelf.Config().Get(config.JournalDir) != "" },
		run: func(ctx context.Context, _ *call, shelf *diary.Shelf) error {
			x, err := index.Open(ctx, shelf.Config(), shelf, nil)
			if err != nil {
				return err
			}
			defer x.Close()
			return journal.Mirror(ctx, x, shelf.Config().Expand(shelf.Config().Get(config.JournalDir)))
		},
	}
}

// modelFlags returns a command's own flags, followed by those that [call.chooseModel] reads.
func modelFlags(own ...cli.Flag) []cli.Flag {
	return append(own,
		&cli.StringFlag{Name: "provider", Usage: "ask through `NAME`: " + strings.Join(llm.Providers(), ", ")},
		&cli.StringFlag{Name: "model", Usage: "the model's alias or `ID`"},
	)
}

func (c *call) chooseModel(settings llm.Settings) (llm.Settings, error) {
	if _, err := config.ModelProvider.Clean(c.String("provider")); c.IsSet("provider") && err != nil {
		return settings, usagef("%q is not a provider: use %s", c.String("provider"), strings.Join(llm.Providers(), ", "))
	}
	settings = settings.Through(c.String("provider"))
	settings.Model = cmp.Or(c.String("model"), settings.Model)
	return settings, nil
}

func runJournal(ctx context.Context, c *call) error {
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
		return c.unschedule(ctx, journalJob)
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
	home := c.loaded.Home
	j := &journal.Journal{Settings: settings, Now: time.Now, Readers: []agent.Reader{claude.New(home), codex.New(home), gemini.New(home)}}
	if j.Index, err = c.index(ctx); err != nil {
		if !errors.Is(err, diary.ErrNoDiary) && !c.Bool("dry-run") {
			background.Note(c.loaded.State, journalJob, err)
		}
		return err
	}
	j.Config, j.Shelf, j.Recorder = c.loaded, c.opened, diary.NewRecorder(c.opened)
	switch {
	case c.Bool("dry-run"):
		return listDue(ctx, c, j, window)
	case diary.SwitchedOff():
		c.note("%v.", diary.ErrSwitchedOff)
		return nil
	}
	return background.Run(ctx, c.loaded.State, journalJob, func() error { return sweepJournal(ctx, c, j, window) })
}

func (c *call) journalSettings() (settings journal.Settings, err error) {
	cfg, err := c.config()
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

func listDue(ctx context.Context, c *call, j *journal.Journal, window time.Duration) error {
	due, err := j.Due(ctx, window)
	if err != nil {
		return err
	}
	total := len(due)
	if limit := c.Int("limit"); limit > 0 {
		due = due[:min(limit, total)]
	}
	table := term.Table{Width: term.Width(c.stdout)}
	for _, s := range due {
		if c.Bool("json") {
			err = errors.Join(err, c.json(s))
			continue
		}
		title := s.Title
		if s.Update {
			title = "(went on) " + title
		}
		table.Row(s.Time.Format("2006-01-02 15:04"), s.Agent, s.Project, plural(s.Messages, "message", "messages"), s.Session, title)
	}
	err = errors.Join(err, table.Write(c.stdout))
	c.note("%s pending.", plural(total, "session is", "sessions are"))
	return err
}

func sweepJournal(ctx context.Context, c *call, j *journal.Journal, window time.Duration) error {
	var unprinted error
	tally, err := j.Sweep(ctx, window, c.Int("limit"), func(s journal.Session, e *entry.Entry, failure error) {
		switch {
		case failure != nil:
			c.warn("session %s (%s, %s) stays pending: %v", s.Session, s.Project, s.Time.Format("2006-01-02 15:04"), failure)
		case c.Bool("json"):
			unprinted = errors.Join(unprinted, c.json(index.Item{Entry: e, Diary: diary.Personal, Member: j.Index.Me()}))
		default:
			c.say("%s  %s  %s  %s", e.ID, s.Time.Format("2006-01-02 15:04"), term.Line(s.Project), term.Line(e.Title))
		}
	})
	if j.Dir != "" && ctx.Err() == nil {
		err = errors.Join(err, background.Run(ctx, c.loaded.State, journalFolder, func() error {
			if _, err := j.Index.Refresh(ctx); err != nil {
				return err
			}
			return journal.Mirror(ctx, j.Index, j.Dir)
		}))
	}
	if tally.Written > 0 {
		c.wrote(ctx, j.Shelf)
		c.note("Wrote %d of %s. `git diary show ID` prints an entry.", tally.Written, plural(tally.Due, "session", "sessions"))
	} else if tally.Due == 0 && err == nil {
		c.note("No substantial session is waiting for an entry. --days N looks further back.")
	}
	if tally.Failed > 0 {
		// The causes are left out, since this is kept in the clear and a model may quote an entry.
		err = errors.Join(err, fmt.Errorf("%s could not be written up: `git diary journal` tries again, and says why",
			plural(tally.Failed, "session", "sessions")))
	}
	return errors.Join(err, unprinted)
}

func scheduleJournal(ctx context.Context, c *call, settings journal.Settings) error {
	shelf, err := c.current(ctx)
	if err != nil {
		return err
	}
	model, err := journalModel(shelf, settings)
	if err != nil {
		return fmt.Errorf("nothing was scheduled: %w", err)
	}
	job := schedule.Job{Name: journalJob, Args: []string{"journal"}, At: c.String("at")}
	for _, name := range []string{"days", "limit", "provider", "model"} {
		if c.IsSet(name) {
			job.Args = append(job.Args, fmt.Sprintf("--%s=%v", name, c.Value(name)))
		}
	}
	if path := c.String("config"); path != "" {
		if path, err = filepath.Abs(c.loaded.Expand(path)); err != nil {
			return err
		}
		job.Args = append(job.Args, "--config="+path)
	}
	if variable := settings.Model.KeyVariable(); variable != "" {
		c.warn("the job will not see %s: store the key with `git diary config model.key KEY`", variable)
	}
	return c.schedule(ctx, job, "every day at "+job.At+", through "+model.Name())
}

func journalModel(shelf *diary.Shelf, settings journal.Settings) (*llm.Client, error) {
	return (&journal.Journal{Settings: settings, Shelf: shelf}).Writer()
}

func checkJournal(_ context.Context, _ *call, shelf *diary.Shelf) []health.Finding {
	if !(schedule.Scheduler{Home: shelf.Config().Home}).Installed(journalJob) {
		return nil
	}
	settings, badSettings := journal.SettingsOf(shelf.Config())
	model, err := journalModel(shelf, settings)
	if err = cmp.Or(badSettings, err); err != nil {
		return []health.Finding{{
			Level: health.Warn, What: "The journal is scheduled, but " + err.Error(),
			Remedy: "Set model.provider or model.program with `git diary config`, or run `git diary journal --unschedule`.",
		}}
	}
	return []health.Finding{{Level: health.OK, What: "The journal is scheduled, and " + model.Name() + " is at hand"}}
}
