package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/store/orders"
)

func init() {
	register(&cli.Command{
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
	})
}

func runDelete(ctx context.Context, c *call) error {
	ways := slices.DeleteFunc([]bool{c.NArg() > 0, c.Bool("last"), c.IsSet("session")}, func(given bool) bool { return !given })
	if len(ways) != 1 {
		return usagef("say what to delete in one way: ids, --last or --session ID")
	}
	shelf, err := c.current(ctx)
	if err != nil {
		return err
	}
	kind, question := orders.Delete, "Delete %s?"
	if c.Bool("purge") {
		kind, question = orders.Purge, "Erase %s and their history for good?"
	}
	session, prefixes, err := deletePrefixes(ctx, c, shelf)
	if err != nil {
		return err
	}
	chosen, err := shelf.Eraser.Resolve(ctx, prefixes...)
	if err != nil {
		return err
	}
	list := shelf.Eraser.OrdersFor(ctx, kind, chosen)
	followers, err := followersOf(ctx, shelf, list)
	if err != nil {
		return err
	}
	list = append(list, shelf.Eraser.OrdersFor(ctx, kind, followers)...)
	if session != "" {
		list = append(list, orders.AboutSession(kind, session))
	}
	targets := slices.DeleteFunc(slices.Concat(chosen, followers), func(r diary.Removal) bool { return r.Deleted && kind == orders.Delete })
	if len(targets) == 0 {
		c.note("That was deleted before. To erase it from the history too, add --purge.")
		return nil
	}
	if err := previewDelete(ctx, c, shelf, targets, followers); err != nil || c.Bool("dry-run") {
		return err
	}
	if err := c.confirm(fmt.Sprintf(question, plural(len(idsOf(targets)), "entry", "entries"))); err != nil {
		return err
	}
	if err := c.erase(ctx, shelf, list); err != nil {
		return err
	}
	deleteReport(c, idsOf(targets))
	if kind == orders.Purge {
		err = c.eraseRemotes(ctx, shelf, targets, nil)
	}
	defer c.wrote(ctx, shelf)
	return errors.Join(err, c.reconcileCopies(ctx, shelf))
}

// followersOf finds what must go with some entries: imported copies, which
// would come to light, and what the journal and the memory have made from them.
func followersOf(ctx context.Context, shelf *diary.Shelf, list []orders.Order) ([]diary.Removal, error) {
	x, locked := index.Open(ctx, shelf.Config(), shelf, nil)
	if locked != nil { // an entry can be deleted without the key that reads it
		return nil, nil
	}
	defer x.Close()
	var chosen []string
	for _, order := range list {
		chosen = append(chosen, order.ID)
	}
	ids, err := x.EchoesOf(ctx, chosen)
	if err != nil {
		return nil, err
	}
	book := orders.New("").With(orders.Lines(list...)...)
	for item, err := range x.Entries(ctx, index.Filter{Kinds: []entry.Kind{entry.KindJournal, entry.KindMemory}, Own: true}) {
		if err != nil {
			return nil, err
		}
		if book.Against(item.Entry) != nil {
			ids = append(ids, item.ID)
		}
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return slices.Contains(chosen, id) })
	if len(ids) == 0 {
		return nil, nil
	}
	return shelf.Eraser.Resolve(ctx, ids...)
}

func previewDelete(ctx context.Context, c *call, shelf *diary.Shelf, targets, followers []diary.Removal) error {
	if c.Bool("dry-run") || !c.Bool("yes") {
		eraseList(ctx, c, targets)
	}
	if ids := idsOf(followers); len(ids) > 0 {
		c.note("Journal entries, memories and imported copies go with their turns: %s.", strings.Join(ids, ", "))
	}
	if !c.Bool("purge") {
		return nil
	}
	return c.nameStrays(ctx, shelf, targets)
}

func deleteReport(c *call, ids []string) {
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

func deletePrefixes(ctx context.Context, c *call, shelf *diary.Shelf) (session string, prefixes []string, err error) {
	if c.NArg() > 0 {
		prefixes = c.Args().Slice()
		for i, arg := range prefixes {
			if prefixes[i] = strings.ToLower(strings.TrimSpace(arg)); len(prefixes[i]) < diary.MinPrefix {
				return "", nil, usagef("%q is too short to delete by: give at least %d characters of the id", arg, diary.MinPrefix)
			}
		}
		return "", prefixes, nil
	}
	if c.IsSet("session") {
		session = strings.TrimSpace(c.String("session"))
		if session == "" {
			return "", nil, usagef("--session is empty: `git diary show ID` names an entry's session")
		}
		return shelf.Eraser.OfSession(ctx, session)
	}
	x, err := c.index(ctx)
	if err != nil {
		return "", nil, err
	}
	// What cannot be read may be the newest, and the wrong entry must not go in its place.
	if len(x.Problems()) > 0 {
		return "", nil, errors.New("some entries cannot be read, so it is not sure which is the last: give its id")
	}
	for row, err := range x.Rows(ctx, index.Filter{Own: true, Limit: 1}) {
		return "", []string{row.ID}, err
	}
	return "", nil, errors.New("you have no entry to delete")
}

// eraseList shows the entries that a command is about to change. Titles are a
// courtesy: an entry can be deleted without the key that reads it.
func eraseList(ctx context.Context, c *call, entries []diary.Removal) {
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
		c.say("%s  %s  %s  %s", e.ID, e.Began.Local().Format(time.DateOnly+" 15:04"), e.Diary, title)
	}
}
