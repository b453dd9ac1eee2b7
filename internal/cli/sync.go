package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/schedule"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/sync"
)

func syncCommand() *cli.Command {
	return &cli.Command{
		Name: "sync", Category: groupShare, Usage: "Fetch, verify and push every diary that has a remote",
		Description: "It goes through your own git, so SSH aliases, credential helpers and proxies work.\n" +
			"sync.auto syncs after each recording, and sync.hold keeps young entries back.",
		Flags: []cli.Flag{
			diaryFlag(""), dryRunFlag(), jsonFlag(),
			&cli.BoolFlag{Name: "repair", Usage: "merge a forked roster, and push this clone's verified copy over what is refused on the remote"},
			&cli.BoolFlag{Name: "schedule", Usage: "have the system sync regularly"},
			&cli.DurationFlag{Name: "every", Value: 15 * time.Minute, Usage: "with --schedule, the `TIME` between two syncs"},
			&cli.BoolFlag{Name: "unschedule", Usage: "end the regular sync"},
			&cli.BoolFlag{Name: "background", Hidden: true},
		},
		Action: noArguments(runSync),
	}
}

func runSync(ctx context.Context, c *commandLine) error {
	switch {
	case c.Bool("unschedule"):
		return c.unschedule(ctx, app.SyncJob)
	case c.Bool("schedule"):
		return scheduleSync(ctx, c)
	}
	synced, copies, err := c.app.Sync(ctx, app.SyncRequest{
		Diary: c.diaryOrAll(), DryRun: c.Bool("dry-run"), Repair: c.Bool("repair"), Unattended: c.Bool("background"),
	})
	if c.Bool("json") {
		err = errors.Join(err, printJSON(c, synced))
	} else {
		for _, one := range synced {
			c.reportSync(one)
		}
	}
	c.notes(copies)
	return err
}

func scheduleSync(ctx context.Context, c *commandLine) error {
	if err := c.app.CanSync(ctx, c.diaryOrAll()); err != nil {
		return err
	}
	job := schedule.Job{Name: app.SyncJob, Args: []string{"sync", "--background"}, Every: c.Duration("every")}
	if c.IsSet("diary") {
		job.Args = append(job.Args, "--diary", c.diaryName())
	}
	return c.schedule(ctx, job, "every "+lang.English.Duration(job.Every))
}

func (c *commandLine) reportSync(result app.Synced) {
	if result.Waiting != nil {
		if result.OK {
			c.explainWaiting(result.Diary, result.Waiting)
		}
		return
	}
	var parts, sources []string
	add := func(happened bool, did, would string, args ...any) {
		if happened {
			parts = append(parts, fmt.Sprintf(c.would(did, "would "+would), args...))
		}
	}
	for _, member := range slices.Sorted(maps.Keys(result.Received)) {
		sources = append(sources, fmt.Sprintf("%d from %s", result.Received[member], member))
	}
	add(result.Founded, "started the diary on its remote", "start the diary on its remote")
	add(result.Joined, "joined the diary on its remote", "join the diary on its remote")
	add(len(sources) > 0, "received %s", "receive %s", strings.Join(sources, ", "))
	add(result.Sent > 0, "sent %s", "send %s", plural(result.Sent, "commit", "commits"))
	add(result.Held > 0, "held back %d (sync.hold)", "hold back %d (sync.hold)", result.Held)
	add(len(parts) == 0 && result.Orders, "sent your rules and erasures", "")
	if len(parts) == 0 && result.OK {
		parts = []string{"up to date"}
	}
	if len(parts) > 0 {
		c.say("%s: %s.", result.Diary, strings.Join(parts, "; "))
	}
	for _, note := range result.Notes {
		c.note("%s: %s", result.Diary, note)
	}
	if result.YetToScrub != nil {
		c.note("%s: %v.", result.Diary, result.YetToScrub)
	}
	for _, request := range result.Requests {
		if id := request.Member.ID; id == result.Member {
			c.note("%s: a machine asks to join as you. If `git diary key` prints %s there, run: git diary key add %[2]s", result.Diary, request.Fingerprint())
		} else {
			c.note("%s: %s asks to join. Check the key with them, and run: git diary team add-member --name %[2]s --key %s", result.Diary, id, request.Fingerprint())
		}
	}
}

func (c *commandLine) explainWaiting(name string, waiting *sync.Waiting) {
	c.say("%s: this machine has asked to join as %s, with key %s.", name, waiting.Member, waiting.Fingerprint)
	if waiting.Known {
		c.say("On a machine of %s that is in the diary already, run:", waiting.Member)
		c.say("  git diary key add %s", waiting.Fingerprint)
	} else {
		c.say("Ask an admin (%s) to run:", strings.Join(waiting.Admins, ", "))
		c.say("  git diary team add-member --name %s --key %s", waiting.Member, waiting.Fingerprint)
	}
	c.say("Then run `git diary sync` here. What you record meanwhile is kept, and sent then.")
}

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
	case err != nil || d.Damage != nil:
		return cmp.Or(err, d.Damage)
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
