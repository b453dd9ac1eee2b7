package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/orders"
	"github.com/git-diary/git-diary/internal/text/term"
	"github.com/git-diary/git-diary/team"
)

func init() {
	register(&cli.Command{
		Name: "scrub", Category: groupTrust, Usage: "Mask a leaked text in all your entries and their history",
		Description: "Asks for the text, or reads it from standard input, so that it stays out of your shell's history.\n" +
			"The rest of each entry is kept. Your other machines mask it too from their next sync on.\n\n" +
			"git diary scrub\ngit diary scrub --yes < leaked.txt",
		Flags:  []cli.Flag{yesFlag(), dryRunFlag()},
		Action: action(runScrub),
	})
	teamCommand.Subcommands = append(teamCommand.Subcommands, &cli.Command{
		Name: "scrub", Usage: "Mask a leaked text in every member's entries",
		Description: "As `git diary scrub`, and each member's next sync masks the text in their own log. It is for a lead or an\n" +
			"admin. It exits with 1, and `git diary status` names them, while some members have yet to.",
		Flags:  []cli.Flag{diaryFlag(teamDiary), yesFlag(), dryRunFlag()},
		Action: action(runTeamScrub),
	})
}

func runScrub(ctx context.Context, c *call) error {
	plan, err := c.planScrub(ctx)
	if err != nil {
		return err
	}
	err = c.scrub(ctx, plan)
	if len(plan.Teammates) > 0 {
		c.note("Your teammates' entries keep it: a lead or an admin masks it in those with `git diary team scrub`.")
	}
	return err
}

func runTeamScrub(ctx context.Context, c *call) error {
	d, err := c.team(ctx)
	if err != nil {
		return err
	}
	plan, err := c.planScrub(ctx)
	if err != nil {
		return err
	}
	if plan.Order, err = d.ForTeam(ctx, plan.Order); err != nil {
		return err
	}
	if roster, err := d.Roster(); err == nil && roster.Format < team.Format {
		c.note("This raises the team's format: a member with an earlier release must upgrade before they can sync again.")
	}
	if err := c.scrub(ctx, plan); err != nil || c.Bool("dry-run") {
		return err
	}
	if note := describeYetToScrub(d); note != "" {
		return errors.New(note)
	}
	return nil
}

func describeYetToScrub(d *diary.Diary) string {
	members := d.YetToScrub()
	if len(members) == 0 {
		return ""
	}
	note := fmt.Sprintf("the text that team %s has scrubbed is not yet gone from the log of %s: "+
		"a member's next sync with this release masks it", d.Name, strings.Join(members, ", "))
	roster, _ := d.Roster()
	for _, id := range members {
		if roster != nil && roster.Member(id) != nil && roster.Member(id).Removed != nil {
			note += fmt.Sprintf("; %s was removed, so only `git diary team remove-member %[1]s --drop-log` erases theirs", id)
		}
	}
	return note
}

// planScrub first fetches, so that it finds the text in what other machines and members have pushed.
func (c *call) planScrub(ctx context.Context) (*diary.Scrub, error) {
	if c.NArg() > 0 {
		return nil, usagef("give the text on standard input, so that it stays out of your shell's history")
	}
	shelf, err := c.current(ctx)
	if err != nil {
		return nil, err
	}
	secret, err := scrubText(c)
	if err != nil {
		return nil, err
	}
	diaries, err := shelf.Diaries(ctx)
	if err != nil {
		return nil, err
	}
	for _, d := range withRemote(diaries) {
		if !c.Bool("dry-run") {
			_, _ = d.Sync(ctx, diary.SyncOptions{FetchOnly: true}) // the sync that follows the scrub says what is wrong
		}
	}
	return shelf.Eraser.PlanScrub(ctx, secret, func(texts []string) (diary.Traces, error) { return c.recorder(shelf).Traces(ctx, texts) })
}

func (c *call) scrub(ctx context.Context, plan *diary.Scrub) error {
	shelf, entries := c.opened, plural(len(idsOf(plan.Entries)), "entry", "entries")
	question := "No entry of yours holds that text. Mask it from now on?"
	if len(plan.Entries) > 0 {
		question = fmt.Sprintf("Mask it in %s and their history, for good?", entries)
	}
	if c.Bool("dry-run") || !c.Bool("yes") {
		// Without titles, which could show the text again.
		c.say("The text is in %s of yours.", entries)
		for _, held := range plan.Entries {
			c.say("%s  %s", held.ID, held.Diary)
		}
	}
	for _, holder := range plan.Teammates {
		c.say("It is in %s of %s, in diary %s.", plural(holder.Entries, "entry", "entries"), holder.Member, holder.Diary)
	}
	if err := c.nameStrays(ctx, shelf, plan.Entries); err != nil || c.Bool("dry-run") {
		return err
	}
	if plan.Order.For != "" {
		question = "Mask it in every member's entries and their history, for good?"
	}
	if err := c.confirm(question); err != nil {
		return err
	}
	if err := c.erase(ctx, shelf, []orders.Order{plan.Order}); err != nil {
		return err
	}
	if len(plan.Entries) > 0 {
		c.say("Masked the text in %s on this machine, history included. It stays masked from now on.", entries)
		c.note("%s, and the agent's own transcript is untouched. If it is a credential, revoke it.", beyondRecall)
	} else {
		c.say("No entry of yours on this machine holds that text. It will be masked from now on.")
	}
	defer c.wrote(ctx, shelf)
	return errors.Join(c.eraseRemotes(ctx, shelf, plan.Entries, plan.Teammates), c.reconcileCopies(ctx, shelf))
}

func scrubText(c *call) (string, error) {
	if term.IsTerminal(c.stdin) {
		text, err := c.askSecret("The text to mask (not shown)")
		return strings.TrimSpace(string(text)), err
	}
	text, err := c.readText("-")
	return strings.TrimSpace(text), err
}
