package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/term"
)

func deleteCommand() *cli.Command {
	return &cli.Command{
		Name: "delete", Category: groupTrust, Usage: "Remove entries; with --purge, from the history too", ArgsUsage: "[ID...]",
		Description: "No hook, backfill or import brings a deleted entry back, on any of your machines. Journal and memory\n" +
			"entries that were made from it go too. What was synced of its text stays in the history unless you add\n" +
			"--purge, which also works on an entry that was deleted before. The start of an id is enough.\n\n" +
			"git diary delete 3f9c2a7b\ngit diary delete --last --purge\ngit diary delete --session 3faf477b --yes",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "last", Usage: "your newest entry"},
			&cli.StringFlag{Name: "session", Usage: "your entries of the session whose id starts with `ID`"},
			&cli.BoolFlag{Name: "purge", Usage: "erase the text from the history, for good"},
			yesFlag(), dryRunFlag(),
		},
		Action: action(runDelete),
	}
}

func runDelete(ctx context.Context, c *commandLine) error {
	deletion, err := c.deletion()
	if err != nil {
		return err
	}
	plan, err := c.app.PlanDelete(ctx, deletion)
	if err != nil {
		return err
	}
	if len(plan.Entries) == 0 {
		c.note("That was deleted before. To erase it from the history too, add --purge.")
		return nil
	}
	if c.Bool("dry-run") || !c.Bool("yes") {
		eraseList(ctx, c, plan.Entries)
	}
	if len(plan.Followers) > 0 {
		c.note("Journal entries, memories, closings of tasks and imported copies go with their turns: %s.", strings.Join(plan.Followers, ", "))
	}
	question := "Delete %s?"
	if deletion.Purge {
		question = "Erase %s and their history for good?"
	}
	return c.erase(ctx, plan, fmt.Sprintf(question, plural(len(plan.IDs()), "entry", "entries")), func() { deleteReport(c, plan.IDs()) })
}

func (c *commandLine) deletion() (app.Deletion, error) {
	d := app.Deletion{Session: strings.TrimSpace(c.String("session")), Purge: c.Bool("purge")}
	ways := slices.DeleteFunc([]bool{c.NArg() > 0, c.Bool("last"), c.IsSet("session")}, func(given bool) bool { return !given })
	if len(ways) != 1 {
		return d, usagef("say what to delete in one way: ids, --last or --session ID")
	}
	if c.IsSet("session") && d.Session == "" {
		return d, usagef("--session is empty: `git diary show ID` names an entry's session")
	}
	for _, arg := range c.Args().Slice() {
		prefix := strings.ToLower(strings.TrimSpace(arg))
		if len(prefix) < diary.MinPrefix {
			return d, usagef("%q is too short to delete by: give at least %d characters of the id", arg, diary.MinPrefix)
		}
		d.IDs = append(d.IDs, prefix)
	}
	return d, nil
}

func deleteReport(c *commandLine, ids []string) {
	name := plural(len(ids), "entry", "entries")
	if len(ids) == 1 {
		name = "entry " + ids[0]
	}
	if c.Bool("purge") {
		c.say("Purged %s: the text is gone from the history on this machine.", name)
		c.note("%s, and the agent's own transcript is untouched.", beyondRecall)
		return
	}
	c.say("Deleted %s.", name)
	if len(ids) > 1 {
		ids = []string{"ID..."}
	}
	c.note("What was never synced is not sent. The rest stays in the history: `git diary delete --purge %s` erases it.", ids[0])
}

// eraseList shows the entries that a command is about to change. Titles are a
// courtesy: an entry can be deleted without the key that reads it.
func eraseList(ctx context.Context, c *commandLine, entries []diary.Removal) {
	x, locked := c.index(ctx)
	for _, e := range entries {
		title := ""
		if e.Deleted {
			title = "(deleted)"
		} else if locked == nil {
			if item, err := x.Get(ctx, e.ID, index.Filter{Own: true, Kinds: append(entry.Kinds(), entry.KindClosing)}); err == nil {
				title = item.Title
			}
		}
		c.say("%s  %s  %s  %s", e.ID, e.Began.Local().Format(minute), e.Diary, title)
	}
}

const beyondRecall = "Copies that a git host, a backup or a person has kept cannot be recalled"

func (c *commandLine) nameStrays(strays []string) {
	if len(strays) > 0 {
		c.note("Erasing also removes these, since they could keep the text alive:")
	}
	for _, stray := range strays {
		c.note("  %s", stray)
	}
}

// erase asks the question, erases, and says how far that has got. sayDone speaks of this machine.
func (c *commandLine) erase(ctx context.Context, plan *app.Erasure, question string, sayDone func()) error {
	c.nameStrays(plan.Strays)
	if c.Bool("dry-run") {
		return nil
	}
	if err := c.confirm(question); err != nil {
		return err
	}
	done, err := c.app.Erase(ctx, plan)
	if done.Here {
		sayDone()
	}
	c.notes(done.SyncNotes)
	for _, name := range done.Remotes {
		if slices.ContainsFunc(plan.Teammates, func(h diary.Holder) bool { return h.Diary == name }) {
			c.say("It is gone from your log on the remote of diary %s.", name)
		} else {
			c.say("It is gone from the remote of diary %s. Other clones drop it when they sync.", name)
		}
	}
	c.notes(done.Copies)
	return err
}

func scrubCommand() *cli.Command {
	return &cli.Command{
		Name: "scrub", Category: groupTrust, Usage: "Mask a leaked text in all your entries and their history",
		Description: "Asks for the text, or reads it from standard input, so that it stays out of your shell's history.\n" +
			"The rest of each entry is kept. Your other machines mask it too from their next sync on.\n\n" +
			"git diary scrub\ngit diary scrub --yes < leaked.txt",
		Flags:  []cli.Flag{yesFlag(), dryRunFlag()},
		Action: action(runScrub),
	}
}

func teamScrubCommand() *cli.Command {
	return &cli.Command{
		Name: "scrub", Usage: "Mask a leaked text in every member's entries",
		Description: "As `git diary scrub`, and each member's next sync masks the text in their own log. It is for a lead or an\n" +
			"admin. It exits with 1, and `git diary status` names them, while some members have yet to.",
		Flags:  []cli.Flag{diaryFlag(teamDiary), yesFlag(), dryRunFlag()},
		Action: action(runTeamScrub),
	}
}

func runScrub(ctx context.Context, c *commandLine) error {
	plan, err := c.planScrub(ctx, "")
	if err != nil {
		return err
	}
	question := "No entry of yours holds that text. Mask it from now on?"
	if len(plan.Entries) > 0 {
		question = fmt.Sprintf("Mask it in %s and their history, for good?", plural(len(plan.IDs()), "entry", "entries"))
	}
	err = c.erase(ctx, plan, question, func() { scrubReport(c, plan) })
	if len(plan.Teammates) > 0 {
		c.note("Your teammates' entries keep it: a lead or an admin masks it in those with `git diary team scrub`.")
	}
	return err
}

func runTeamScrub(ctx context.Context, c *commandLine) error {
	name, err := c.team(ctx)
	if err != nil {
		return err
	}
	plan, err := c.planScrub(ctx, name)
	if err != nil {
		return err
	}
	err = c.erase(ctx, plan, "Mask it in every member's entries and their history, for good?", func() { scrubReport(c, plan) })
	if err != nil || c.Bool("dry-run") {
		return err
	}
	return c.app.Scrubbed(ctx, name)
}

// planScrub reads the text, and says where it is.
func (c *commandLine) planScrub(ctx context.Context, team string) (*app.Erasure, error) {
	if c.NArg() > 0 {
		return nil, usagef("give the text on standard input, so that it stays out of your shell's history")
	}
	if err := c.app.Ready(ctx); err != nil {
		return nil, err
	}
	text, err := scrubText(c)
	if err != nil {
		return nil, err
	}
	plan, err := c.app.PlanScrub(ctx, app.Scrub{Text: text, Team: team, Offline: c.Bool("dry-run")})
	if err != nil {
		return nil, err
	}
	if plan.RaisesFormat {
		c.note("This raises the team's format: a member with an earlier release must upgrade before they can sync again.")
	}
	if c.Bool("dry-run") || !c.Bool("yes") {
		// Without titles, which could show the text again.
		c.say("The text is in %s of yours.", plural(len(plan.IDs()), "entry", "entries"))
		for _, held := range plan.Entries {
			c.say("%s  %s", held.ID, held.Diary)
		}
	}
	for _, holder := range plan.Teammates {
		c.say("It is in %s of %s, in diary %s.", plural(holder.Entries, "entry", "entries"), holder.Member, holder.Diary)
	}
	return plan, nil
}

func scrubReport(c *commandLine, plan *app.Erasure) {
	if len(plan.Entries) == 0 {
		c.say("No entry of yours on this machine holds that text. It will be masked from now on.")
		return
	}
	c.say("Masked the text in %s on this machine, history included. It stays masked from now on.", plural(len(plan.IDs()), "entry", "entries"))
	c.note("%s, and the agent's own transcript is untouched. If it is a credential, revoke it.", beyondRecall)
}

func scrubText(c *commandLine) (string, error) {
	if term.IsTerminal(c.stdin) {
		text, err := c.askSecret("The text to mask (not shown)")
		return strings.TrimSpace(string(text)), err
	}
	text, err := c.readText("-")
	return strings.TrimSpace(text), err
}
