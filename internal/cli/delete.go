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
		c.note("Journal entries, memories and imported copies go with their turns: %s.", strings.Join(plan.Followers, ", "))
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
			if item, err := x.Get(ctx, e.ID, index.Filter{Own: true, Kinds: entry.Kinds()}); err == nil {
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
