package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/sync"
)

func init() {
	register(&cli.Command{
		Name: "remote", Category: groupShare, Usage: "Show or set where a diary is pushed", ArgsUsage: "[URL]",
		Description: "All that is in a diary goes to its remote. Use an empty, private repository.",
		Flags: []cli.Flag{
			diaryFlag(diary.Personal), jsonFlag(),
			&cli.BoolFlag{Name: "off", Aliases: []string{"unset"}, Usage: "stop syncing; the remote keeps what it has"},
		},
		Action: action(runRemote),
	})
}

func runRemote(ctx context.Context, c *call) error {
	if err := c.wantArgs(0, 1); err != nil {
		return err
	}
	url := c.Args().First()
	if c.NArg() > 0 && c.Bool("off") {
		return usagef("give a URL or --off, not both")
	}
	if err := sync.CheckURL(url); err != nil && c.NArg() > 0 {
		return usageError{err}
	}
	d, err := c.diary(ctx)
	if err != nil {
		return err
	}
	changes := url != "" || c.Bool("off")
	if changes {
		if err := d.SetRemote(ctx, diary.Remote{URL: url}); err != nil {
			return err
		}
	}
	info, err := d.Info()
	switch url = sync.Display(info.Remote); {
	case err != nil:
		return err
	case c.Bool("json"):
		return c.json(map[string]string{"diary": d.Name, "remote": url})
	case url == "":
		c.note("Diary %s has no remote. `git diary remote URL` sets one.", d.Name)
	case changes:
		c.say("Diary %s now goes to %s. Run `git diary sync`.", d.Name, url)
		if !info.Encrypted {
			c.note("Whoever can read that repository can read every entry. To prevent that, run `git diary encrypt` first.")
		}
	default:
		c.say("%s", url)
	}
	return nil
}

// connect creates a diary if need be, gives it a remote and syncs it. If that
// fails before anything has reached the remote, all is as it was.
func (c *call) connect(ctx context.Context, shelf *diary.Shelf, plan diary.Plan, remote diary.Remote) (result sync.Result, err error) {
	fresh := !shelf.Exists(plan.Name)
	d, err := c.openOrCreate(ctx, shelf, plan)
	if err != nil {
		return result, err
	}
	before, err := d.Info()
	if err != nil {
		return result, err
	}
	if err = d.SetRemote(ctx, remote); err == nil {
		result, err = d.Sync(ctx, diary.SyncOptions{})
	}
	switch undo := context.WithoutCancel(ctx); {
	case err == nil:
	case result.Touched:
		err = fmt.Errorf("%w; `git diary sync` goes on from here", err)
	case fresh:
		err = errors.Join(err, d.Discard(undo))
	default:
		err = errors.Join(err, d.SetRemote(undo, diary.Remote{URL: before.Remote}))
	}
	if err == nil {
		// The stand-in for a team's diary says nothing about the team's.
		if result.Waiting == nil || !plan.Team {
			err = c.introduce(shelf, d, fresh)
		}
		c.reportSync(d, result, false, true)
		if result.Plain {
			c.note("Diary %s is not encrypted: whoever can read %s can read every entry.%s", d.Name, sync.Display(remote.URL), encryptAdvice(plan))
		}
	}
	return result, err
}

func encryptAdvice(plan diary.Plan) string {
	if plan.Team {
		return " A team is encrypted when it is founded, with --encrypt."
	}
	return " `git diary encrypt` changes that."
}
