package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/git"
	"github.com/git-diary/git-diary/sync"
	"github.com/git-diary/git-diary/team"
)

func init() {
	register(&cli.Command{
		Name: "init", Category: groupSetup, Usage: "Create your diary, and connect the agents",
		Description: "Safe to repeat.\n\n" +
			"git diary init --backfill\n" +
			"git diary init --encrypt --repo git@example.com:me/diary.git\n" +
			"git diary init --diary acme",
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "name", Usage: "your `NAME` in commits", DefaultText: "git's user.name"},
			&cli.StringFlag{Name: "email", Usage: "your `ADDRESS` in commits", DefaultText: "git's user.email"},
			&cli.BoolFlag{Name: "encrypt", Usage: "encrypt every entry"},
			&cli.BoolFlag{Name: "no-sign", Usage: "do not sign commits"},
			&cli.StringFlag{Name: "repo", Usage: "sync with this `URL`; a diary that is there already is joined"},
			&cli.StringFlag{Name: "team", Hidden: true},
			keyFlag(), diaryFlag(diary.Personal), noInstallFlag(),
			&cli.BoolFlag{Name: "backfill", Usage: "record past sessions without asking"},
			yesFlag(),
		}, agentFlags()...),
		Action: action(runInit),
	})
}

// initHints are told once a diary is ready. Other commands' files add theirs.
var initHints []func(context.Context, *call, *diary.Shelf)

func keyFlag() cli.Flag {
	return &cli.StringFlag{Name: "key", Usage: "use this `KEY`: a file, or a key in GnuPG", DefaultText: "a new one"}
}

func noInstallFlag() cli.Flag {
	return &cli.BoolFlag{Name: "no-install", Usage: "leave the agents' settings alone"}
}

func runInit(ctx context.Context, c *call) error {
	if err := c.wantArgs(0, 0); err != nil {
		return err
	}
	if c.IsSet("team") {
		return c.initTeam(ctx, c.String("team"), teamDiary, "")
	}
	_, err := c.agents(nil)
	if err = errors.Join(err, team.CheckID(c.diaryName())); c.IsSet("repo") && err == nil {
		err = sync.CheckURL(c.String("repo"))
	}
	if err != nil {
		return usageError{err}
	}
	shelf, err := c.identify(ctx, c.String("name"), "")
	if err != nil {
		return err
	}
	plan := diary.Plan{Name: diary.Personal, Settings: team.Settings{Signed: !c.Bool("no-sign"), Encrypted: c.Bool("encrypt")}}
	first := !shelf.Exists(diary.Personal)
	if first && c.diaryName() != diary.Personal {
		if err := c.setUp(ctx, shelf, plan); err != nil {
			return err
		}
	}
	if plan.Name = c.diaryName(); c.IsSet("repo") {
		_, err = c.connect(ctx, shelf, plan, diary.Remote{URL: c.String("repo")})
	} else {
		err = c.setUp(ctx, shelf, plan)
	}
	if err != nil {
		return err
	}
	if plan.Name != diary.Personal {
		c.say("To send a project there, run in it: git diary route --diary %s", plan.Name)
		if !first {
			return nil
		}
	}
	return c.startRecording(ctx, shelf, first)
}

// identify stores who the user is: by the given name, else git's, else the last resort. It takes in --key.
func (c *call) identify(ctx context.Context, name, lastResort string) (*diary.Shelf, error) {
	shelf, err := c.shelf()
	if err != nil {
		return nil, err
	}
	set := func(setting config.Setting, value, lastResort string) error {
		if value == "" && shelf.Config().Get(setting) == "" {
			value, _ = git.Client{}.Output(ctx, "config", "--get", setting.Key) // it need not be set
			value = cmp.Or(value, lastResort)
		}
		if value = strings.TrimSpace(value); value == "" {
			return nil
		}
		return shelf.Config().Set(ctx, setting, value)
	}
	if err = errors.Join(set(config.UserName, name, lastResort), set(config.UserEmail, c.String("email"), "")); err == nil && c.IsSet("key") {
		err = c.useKey(ctx, shelf)
	}
	return shelf, err
}

// setUp makes a diary unless it is there, and describes it.
func (c *call) setUp(ctx context.Context, shelf *diary.Shelf, plan diary.Plan) error {
	fresh := !shelf.Exists(plan.Name)
	d, err := c.openOrCreate(ctx, shelf, plan)
	if err != nil {
		return err
	}
	return c.introduce(shelf, d, fresh)
}

func (c *call) openOrCreate(ctx context.Context, shelf *diary.Shelf, plan diary.Plan) (*diary.Diary, error) {
	if !shelf.Exists(plan.Name) {
		if plan.Name == diary.Personal {
			if err := capture.Start(shelf.Config().Paths); err != nil {
				return nil, err
			}
		}
		return shelf.Create(ctx, plan)
	}
	d, err := shelf.Diary(ctx, plan.Name)
	if err != nil {
		return nil, err
	}
	switch info, err := d.Info(); {
	case err != nil:
		return nil, err
	case plan.Team && !info.Team:
		return nil, fmt.Errorf("diary %s is your own, not a team's: choose another name with --diary", plan.Name)
	case plan.Encrypted && !info.Encrypted:
		return nil, fmt.Errorf("diary %s exists and is not encrypted: run `git diary encrypt --diary %[1]s`", plan.Name)
	}
	return d, nil
}

const backupCommand = "git diary key export --secret > diary-key.asc"

func (c *call) introduce(shelf *diary.Shelf, d *diary.Diary, fresh bool) error {
	roster, err := d.Roster()
	if err != nil {
		return err
	}
	cfg := shelf.Config()
	if !fresh {
		c.say("Diary %s is at %s.", d.Name, cfg.Shorten(d.Path()))
		return nil
	}
	c.say("Created diary %s at %s.", d.Name, cfg.Shorten(d.Path()))
	if c.advised && roster.Signed && roster.Encrypted {
		return nil
	}
	if c.advised = roster.Encrypted; roster.Signed {
		c.say("  Entries are signed with key %s.", cfg.Get(config.UserKey))
	} else {
		c.say("  Entries are not signed, so an audit cannot show who wrote them.")
	}
	if reader := cfg.Get(config.UserReads); reader != "" && roster.Encrypted {
		c.say("  Key %s cannot sign unattended, so it is the one that reads.", reader)
	} else if reader != "" {
		c.say("  Key %s cannot sign unattended, so it is kept to admit new machines.", reader)
	}
	if roster.Encrypted {
		c.adviseBackup()
	}
	return nil
}

func (c *call) adviseBackup() {
	c.say("  Entries are encrypted. A lost key is a lost diary: nobody can recover it.")
	c.say("  Back it up now, and keep the file on another device: %s", backupCommand)
}

// startRecording connects the agents, records the past if the user wishes, and shows an entry.
func (c *call) startRecording(ctx context.Context, shelf *diary.Shelf, first bool) (err error) {
	var connected []string
	if !c.Bool("no-install") {
		connected, err = c.install(ctx)
	}
	tally, waiting, badBackfill := c.offerBackfill(ctx, shelf)
	err = errors.Join(err, badBackfill)
	switch {
	case tally.Last != nil:
		c.say("\nThe newest entry:\n")
		err = errors.Join(err, view.Entry(c.stdout, index.Item{Entry: tally.Last.Entry}, c.display(shelf.Config())))
	case first && !c.Bool("no-install"):
		err = errors.Join(err, c.showSample(ctx, shelf))
	}
	c.say("\nNext:")
	if len(connected) > 0 {
		c.say("  Start a new session with your agent: each turn is recorded by itself.")
	}
	if waiting > 0 {
		c.say("  git diary backfill          record your %s", plural(waiting, "past session", "past sessions"))
	}
	c.say("  git diary write -m TEXT     write a note")
	c.say("  git diary log               read the diary")
	for _, hint := range initHints {
		hint(ctx, c, shelf)
	}
	return err
}

// offerBackfill returns how many sessions still wait, if the user declines or cannot be asked.
func (c *call) offerBackfill(ctx context.Context, shelf *diary.Shelf) (tally capture.Tally, waiting int, err error) {
	backlogs, err := c.recorder(shelf).Backlogs()
	for _, backlog := range backlogs {
		waiting += backlog.Sessions
	}
	if err != nil || waiting == 0 || diary.SwitchedOff() {
		return tally, waiting, err
	}
	if !c.Bool("backfill") && !c.Bool("yes") {
		question := fmt.Sprintf("Record your %s now? [Y/n]", plural(waiting, "past session", "past sessions"))
		if !c.interactive() || strings.HasPrefix(strings.ToLower(c.ask(question)), "n") {
			return tally, waiting, nil
		}
	}
	tally, err = c.backfill(ctx, shelf, capture.Backfill{})
	return tally, 0, err
}

// showSample shows what recording makes of a sample turn, and stores nothing.
func (c *call) showSample(ctx context.Context, shelf *diary.Shelf) error {
	return c.recorder(shelf).Sample(ctx, func(e *entry.Entry) error {
		c.say("\nAn entry looks like this. It is made from a sample transcript, and is not in your diary:\n")
		return view.Entry(c.stdout, index.Item{Entry: e}, c.display(shelf.Config()))
	})
}
