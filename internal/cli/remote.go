package cli

import (
	"context"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/sync"
)

func remoteCommand() *cli.Command {
	return &cli.Command{
		Name: "remote", Category: groupShare, Usage: "Show or set where a diary is pushed", ArgsUsage: "[URL]",
		Description: "All that is in a diary goes to its remote. Use an empty, private repository.",
		Flags: []cli.Flag{
			diaryFlag(diary.Personal), jsonFlag(),
			&cli.BoolFlag{Name: "off", Aliases: []string{"unset"}, Usage: "stop syncing; the remote keeps what it has"},
		},
		Action: takes(0, 1, runRemote),
	}
}

func runRemote(ctx context.Context, c *commandLine) error {
	url := c.Args().First()
	if c.NArg() > 0 && c.Bool("off") {
		return usagef("give a URL or --off, not both")
	}
	if err := sync.CheckURL(url); err != nil && c.NArg() > 0 {
		return usageError{err}
	}
	changes := url != "" || c.Bool("off")
	if changes {
		if err := c.app.SetRemote(ctx, c.diaryName(), url); err != nil {
			return err
		}
	}
	d, err := c.app.Diary(ctx, c.diaryName())
	url = sync.Display(d.Remote)
	switch {
	case err != nil:
		return err
	case c.Bool("json"):
		return c.json(map[string]string{"diary": d.Name, "remote": url})
	case url == "":
		c.note("Diary %s has no remote. `git diary remote URL` sets one.", d.Name)
	case changes:
		c.say("Diary %s now goes to %s. Run `git diary sync`.", d.Name, url)
		if !d.Encrypted {
			c.note("Whoever can read that repository can read every entry. To prevent that, run `git diary encrypt` first.")
		}
	default:
		c.say("%s", url)
	}
	return nil
}

func (c *commandLine) connect(ctx context.Context, plan diary.Plan, remote diary.Remote) (app.Synced, error) {
	made, synced, err := c.app.Connect(ctx, plan, remote)
	if err != nil {
		return synced, err
	}
	// The stand-in for a team's diary says nothing about the team's.
	if synced.Waiting == nil || !plan.Team {
		c.introduce(made)
	}
	c.reportSync(synced)
	if synced.Plain {
		c.note("Diary %s is not encrypted: whoever can read %s can read every entry.%s", plan.Name, sync.Display(remote.URL), encryptAdvice(plan))
	}
	return synced, nil
}

func encryptAdvice(plan diary.Plan) string {
	if plan.Team {
		return " A team is encrypted when it is founded, with --encrypt."
	}
	return " `git diary encrypt` changes that."
}
