package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/system/schedule"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/sync"
	"github.com/git-diary/git-diary/team"
)

const (
	syncJob = "sync"
	// With sync.auto, a diary that has nothing to send still fetches this often.
	autoFetch = 10 * time.Minute
)

func init() {
	register(&cli.Command{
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
		Action: action(runSync),
	})
	followUps = append(followUps, followUp{name: syncJob, run: syncInBackground, enabled: func(_ context.Context, shelf *diary.Shelf) bool {
		return shelf.Config().Bool(config.SyncAuto)
	}})
}

func runSync(ctx context.Context, c *call) error {
	if err := c.wantArgs(0, 0); err != nil {
		return err
	}
	if c.Bool("unschedule") {
		return c.unschedule(ctx, syncJob)
	}
	if c.Bool("background") {
		c.goUnattended()
	}
	diaries, err := c.diaries(ctx)
	if err != nil {
		return err
	}
	if diaries = withRemote(diaries); len(diaries) == 0 {
		return errors.New("there is no remote to sync with: set one with `git diary remote URL`, or start a team with `git diary team init`")
	}
	if c.Bool("schedule") {
		job := schedule.Job{Name: syncJob, Args: []string{"sync", "--background"}, Every: c.Duration("every")}
		if c.IsSet("diary") {
			job.Args = append(job.Args, "--diary", c.diaryName())
		}
		return c.schedule(ctx, job, "every "+lang.English.Duration(job.Every))
	}
	options := diary.SyncOptions{DryRun: c.Bool("dry-run"), Repair: c.Bool("repair")}
	each := func(d *diary.Diary) (sync.Result, error) { return c.sync(ctx, d, options) }
	if err = syncDiaries(ctx, diaries, each, !options.DryRun); options.DryRun {
		return err
	}
	if err != nil || !c.IsSet("diary") {
		background.Note(c.loaded.State, syncJob, err)
	}
	return errors.Join(err, c.reconcileCopies(ctx, c.opened))
}

// syncDiaries syncs each diary. With handOn, it syncs one again if a later diary has left it orders or entries.
func syncDiaries(ctx context.Context, diaries []*diary.Diary, each func(*diary.Diary) (sync.Result, error), handOn bool) (err error) {
	held := map[*diary.Diary]int{} // of those that were synced
	fail := func(d *diary.Diary, failure error) {
		err = errors.Join(err, fmt.Errorf("diary %s: %w", d.Name, failure))
	}
	for _, d := range diaries {
		if result, failure := each(d); failure != nil {
			fail(d, failure)
		} else if result.Waiting == nil {
			held[d] = result.Held
		}
	}
	for _, d := range diaries {
		if _, synced := held[d]; !synced || !handOn || len(diaries) == 1 {
			continue
		}
		if standing, _ := d.Standing(ctx); standing != nil && (standing.Orders || standing.Erasing || standing.Unsent > held[d]) {
			if _, failure := d.Sync(ctx, diary.SyncOptions{}); failure != nil {
				fail(d, failure)
			}
		}
	}
	return err
}

// goUnattended is for work that the user did not start: an editor's password dialog must not open for it.
func (s *session) goUnattended() {
	s.unattended = true
	_ = os.Setenv("GIT_ASKPASS", "") // fails only on a bad name
	_ = os.Setenv("SSH_ASKPASS_REQUIRE", "never")
}

func withRemote(diaries []*diary.Diary) []*diary.Diary {
	return slices.DeleteFunc(diaries, func(d *diary.Diary) bool {
		info, err := d.Info()
		return err == nil && info.Remote == ""
	})
}

// sync syncs one diary, and says what came and went.
func (c *call) sync(ctx context.Context, d *diary.Diary, options diary.SyncOptions) (sync.Result, error) {
	result, err := d.Sync(ctx, options)
	if !options.DryRun && (len(result.Received) > 0 || result.Joined) {
		c.wrote(ctx, c.opened)
	}
	if c.Bool("json") {
		err = errors.Join(err, c.json(struct {
			Diary string `json:"diary"`
			OK    bool   `json:"ok"`
			sync.Result
		}{d.Name, err == nil, result}))
	} else {
		c.reportSync(d, result, options.DryRun, err == nil)
	}
	return result, err
}

func (c *call) reportSync(d *diary.Diary, result sync.Result, dryRun, complete bool) {
	if result.Waiting != nil {
		if complete {
			c.explainWaiting(d, result.Waiting)
		}
		return
	}
	var parts, sources []string
	add := func(happened bool, did, would string, args ...any) {
		if dryRun {
			did = "would " + would
		}
		if happened {
			parts = append(parts, fmt.Sprintf(did, args...))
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
	if len(parts) == 0 && complete {
		parts = []string{"up to date"}
	}
	if len(parts) > 0 {
		c.say("%s: %s.", d.Name, strings.Join(parts, "; "))
	}
	for _, note := range result.Notes {
		c.tell("%s: %s", d.Name, note)
	}
	if note := describeYetToScrub(d); note != "" {
		c.note("%s: %s.", d.Name, note)
	}
	if complete {
		c.announceRequests(d)
	}
}

func (c *call) explainWaiting(d *diary.Diary, waiting *sync.Waiting) {
	c.say("%s: this machine has asked to join as %s, with key %s.", d.Name, waiting.Member, waiting.Fingerprint)
	if waiting.Known {
		c.say("On a machine of %s that is in the diary already, run:", waiting.Member)
		c.say("  git diary key add %s", waiting.Fingerprint)
	} else {
		c.say("Ask an admin (%s) to run:", strings.Join(waiting.Admins, ", "))
		c.say("  git diary team add-member --name %s --key %s", waiting.Member, waiting.Fingerprint)
	}
	c.say("Then run `git diary sync` here. What you record meanwhile is kept, and sent then.")
}

// announceRequests names the requests that the user can answer.
func (c *call) announceRequests(d *diary.Diary) {
	info, _ := d.Info() // a courtesy, after a sync that has just read all three
	roster, _ := d.Roster()
	requests, _ := d.Requests()
	for _, request := range requests {
		id, me := request.Member.ID, roster.Member(info.Member)
		if id == info.Member {
			c.note("%s: a machine asks to join as you. If `git diary key` prints %s there, run: git diary key add %[2]s", d.Name, request.Fingerprint())
		} else if me != nil && me.Role == team.RoleAdmin {
			c.note("%s: %s asks to join. Check the key with them, and run: git diary team add-member --name %[2]s --key %s", d.Name, id, request.Fingerprint())
		}
	}
}

// syncInBackground syncs all diaries or none, since any remote may hold an order against what another is to get.
func syncInBackground(ctx context.Context, c *call, shelf *diary.Shelf) error {
	diaries, err := shelf.Diaries(ctx)
	diaries = withRemote(diaries)
	isDue := func(d *diary.Diary) bool {
		standing, err := d.Standing(ctx)
		return err != nil || standing.Unsent > 0 || standing.Orders || standing.Erasing || time.Since(standing.Synced).Abs() > autoFetch
	}
	if !slices.ContainsFunc(diaries, isDue) {
		return err
	}
	return errors.Join(err, syncDiaries(ctx, diaries, func(d *diary.Diary) (sync.Result, error) {
		result, err := d.Sync(ctx, diary.SyncOptions{})
		for _, note := range result.Notes {
			c.tell("%s: %s", d.Name, note)
		}
		return result, err
	}, true))
}
