package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/importer"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/sync"
	"github.com/git-diary/git-diary/team"
)

func initCommand() *cli.Command {
	return &cli.Command{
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
			keyFlag(), diaryFlag(diary.Personal), noInstallFlag(), noStepsFlag(),
			&cli.BoolFlag{Name: "backfill", Usage: "record past sessions without asking"},
			yesFlag(),
		}, agentFlags()...),
		Action: noArguments(runInit),
	}
}

func keyFlag() cli.Flag {
	return &cli.StringFlag{Name: "key", Usage: "use this `KEY`: a file, or a key in GnuPG", DefaultText: "a new one"}
}

func noInstallFlag() cli.Flag {
	return &cli.BoolFlag{Name: "no-install", Usage: "leave the agents' settings alone"}
}

func runInit(ctx context.Context, c *commandLine) error {
	if c.IsSet("team") {
		return c.initTeam(ctx, c.String("team"), teamDiary, "")
	}
	_, err := c.agents()
	err = errors.Join(err, team.CheckID(c.diaryName()))
	if c.IsSet("repo") && err == nil {
		err = sync.CheckURL(c.String("repo"))
	}
	if err != nil {
		return usageError{err}
	}
	if err := c.identify(ctx, c.String("name"), ""); err != nil {
		return err
	}
	plan := diary.Plan{Name: diary.Personal, Settings: team.Settings{Signed: !c.Bool("no-sign"), Encrypted: c.Bool("encrypt")}}
	first := !c.app.HasDiary(diary.Personal)
	if first && c.diaryName() != diary.Personal {
		if err := c.setUp(ctx, plan); err != nil {
			return err
		}
	}
	plan.Name = c.diaryName()
	if c.IsSet("repo") {
		_, err = c.connect(ctx, plan, diary.Remote{URL: c.String("repo")})
	} else {
		err = c.setUp(ctx, plan)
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
	return c.startRecording(ctx, first)
}

// identify stores who the user is, and takes in --no-steps and --key.
func (c *commandLine) identify(ctx context.Context, name, lastResort string) error {
	if err := c.app.Identify(ctx, name, c.String("email"), lastResort); err != nil {
		return err
	}
	if err := c.refuseSteps(ctx); err != nil || !c.IsSet("key") {
		return err
	}
	return c.useKey(ctx)
}

func (c *commandLine) setUp(ctx context.Context, plan diary.Plan) error {
	made, err := c.app.SetUp(ctx, plan)
	if err == nil {
		c.introduce(made)
	}
	return err
}

func (c *commandLine) introduce(d app.SetUp) {
	cfg := c.settings()
	if !d.Fresh {
		c.say("Diary %s is at %s.", d.Name, cfg.Shorten(d.Path))
		return
	}
	c.say("Created diary %s at %s.", d.Name, cfg.Shorten(d.Path))
	if c.advised && d.Signed && d.Encrypted {
		return
	}
	c.advised = d.Encrypted
	if d.Signed {
		c.say("  Entries are signed with key %s.", cfg.Get(config.UserKey))
	} else {
		c.say("  Entries are not signed, so an audit cannot show who wrote them.")
	}
	if reader := cfg.Get(config.UserReads); reader != "" && d.Encrypted {
		c.say("  Key %s cannot sign unattended, so it is the one that reads.", reader)
	} else if reader != "" {
		c.say("  Key %s cannot sign unattended, so it is kept to admit new machines.", reader)
	}
	if d.Encrypted {
		c.adviseBackup()
	}
}

func (c *commandLine) adviseBackup() {
	c.say("  Entries are encrypted. A lost key is a lost diary: nobody can recover it.")
	c.say("  Back it up now, and keep the file on another device: %s", app.BackupCommand)
}

// startRecording connects the agents, records the past if the user wishes, and shows an entry.
func (c *commandLine) startRecording(ctx context.Context, first bool) (err error) {
	if err := c.offerSteps(ctx, first); err != nil {
		return err
	}
	var connected int
	if !c.Bool("no-install") {
		connected, err = c.offerInstall(ctx)
	}
	tally, waiting, badBackfill := c.offerBackfill(ctx)
	err = errors.Join(err, badBackfill)
	switch {
	case tally.Last != nil:
		c.say("\nThe newest entry:\n")
		err = errors.Join(err, view.Entry(c.stdout, index.Item{Entry: tally.Last.Entry.WithoutSteps()}, c.display()))
	case first && !c.Bool("no-install"):
		err = errors.Join(err, c.app.Sample(ctx, func(e *entry.Entry) error {
			c.say("\nAn entry looks like this. It is made from a sample transcript, and is not in your diary:\n")
			return view.Entry(c.stdout, index.Item{Entry: e}, c.display())
		}))
	}
	c.say("\nNext:")
	if connected > 0 {
		c.say("  Start a new session with your agent: each turn is recorded by itself.")
	}
	if waiting > 0 {
		c.say("  git diary backfill          record your %s", plural(waiting, "past session", "past sessions"))
	}
	c.say("  git diary write -m TEXT     write a note")
	c.say("  git diary log               read the diary")
	if tools := importer.Discover(ctx, c.settings().Paths, "").Tools(); len(tools) > 0 {
		c.say("  git diary import            bring in your %s", strings.Join(tools, ", "))
	}
	return err
}

// offerBackfill returns how many sessions still wait, if the user declines or cannot be asked.
func (c *commandLine) offerBackfill(ctx context.Context) (tally capture.Tally, waiting int, err error) {
	waiting, _ = c.app.Unrecorded() // a backfill reports what cannot be listed, and so does doctor
	if waiting == 0 || diary.SwitchedOff() {
		return tally, waiting, nil
	}
	if !c.Bool("backfill") && !c.Bool("yes") {
		question := fmt.Sprintf("Record your %s now?", plural(waiting, "past session", "past sessions"))
		if !c.interactive() || !c.agrees(question) {
			return tally, waiting, nil
		}
	}
	tally, err = c.backfill(ctx, capture.Backfill{})
	return tally, 0, err
}

func encryptCommand() *cli.Command {
	return &cli.Command{
		Name: "encrypt", Category: groupTrust, Usage: "Rebuild a plain diary as an encrypted one",
		Description: "Keeps every entry with its history, and destroys the plain copies on this machine. The result is a\n" +
			"new diary: it has only this machine's keys, no remote and new checkpoints. A lost key is a lost diary.",
		Flags:  []cli.Flag{diaryFlag(diary.Personal), yesFlag()},
		Action: noArguments(runEncrypt),
	}
}

func runEncrypt(ctx context.Context, c *commandLine) error {
	name := c.diaryName()
	plan, err := c.app.PlanEncryption(ctx, name)
	if err != nil {
		return err
	}
	if plan == nil {
		c.note("Diary %s is encrypted already.", name)
		return nil
	}
	// Only a remote makes this cost anything but a backup of the key.
	if plan.HasRemote {
		c.note("Diary %s has a remote, which it will leave. Your other machines then send nothing more to that.", name)
	}
	c.nameStrays(plan.Strays)
	if plan.HasRemote || c.interactive() {
		if err := c.confirm("Encrypt diary " + name + "? Without its key, nobody can read it again."); err != nil {
			return err
		}
	}
	leftOut, err := c.app.Encrypt(ctx, plan)
	if err != nil {
		return err
	}
	c.say("Diary %s is now encrypted, and its plain copies on this machine are destroyed.", name)
	c.adviseBackup()
	for _, fingerprint := range leftOut {
		c.note("Key %s is not in the new diary. Admit it again with `git diary key add`.", fingerprint)
	}
	if plan.HasRemote {
		c.note("The old remote still holds the plain diary: delete it there, and set an empty one with `git diary remote URL`.")
	}
	c.note("%s. Earlier checkpoints no longer apply.", beyondRecall)
	return nil
}
