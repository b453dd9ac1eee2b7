package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/assist/remember"
	"github.com/git-diary/git-diary/internal/text/term"
	"github.com/git-diary/git-diary/memory"
)

func memoryCommand() *cli.Command {
	flags := func(own ...cli.Flag) []cli.Flag {
		return append(own, &cli.StringFlag{Name: "user", Aliases: []string{"u"}, Usage: "whose memory, by `ID`", DefaultText: "yours"}, jsonFlag())
	}
	category := func(usage string) cli.Flag {
		return &cli.StringFlag{Name: "category", Aliases: []string{"c"}, Usage: usage}
	}
	return &cli.Command{
		Name: "memory", Category: groupAgent, Usage: "Keep your preferences, and summaries of your sessions",
		Flags: flags(category("only this category `NAME`")), Action: action(runMemoryList),
		Subcommands: []*cli.Command{{
			Name: "list", Usage: "List the preferences", Flags: flags(category("only this category `NAME`")), Action: action(runMemoryList),
		}, {
			Name: "add", Usage: "Add, confirm or reword a preference", ArgsUsage: "[CATEGORY] TEXT",
			Description: "git diary memory add likes 'table-driven tests' --context go\ngit diary memory add --id likes/pref001",
			Flags: flags(
				category("the category `NAME`, if not "+remember.General),
				&cli.StringSliceFlag{Name: "context", Usage: "a `SITUATION` in which it applies"},
				&cli.BoolFlag{Name: "force", Aliases: []string{"f"}, Usage: "add it although a similar one is stored"},
				&cli.StringFlag{Name: "id", Usage: "confirm the stored preference `NAME`, and reword it if there is a text"},
				&cli.BoolFlag{Name: "replace-contexts", Usage: "with --id, drop its earlier contexts"},
			),
			Action: action(runMemoryAdd),
		}, {
			Name: "forget", Usage: "Remove a preference, or the summary of a session", ArgsUsage: "CATEGORY/ID",
			Flags:  flags(category("the category `NAME` of a bare id"), &cli.StringFlag{Name: "session", Usage: "the summary of session `ID` instead"}, yesFlag()),
			Action: action(runMemoryForget),
		}, {
			Name: "conversations", Usage: "List the summaries of sessions, latest first", Flags: flags(limitFlag(10)), Action: noArguments(runMemoryConversations),
		}, {
			Name: "learn", Usage: "Have a model draw preferences and summaries from your recorded turns",
			Description: "Sends your masked prompts, and the start of each last reply, to your model. A turn is learnt once.\n" +
				"Without a period or --session, it takes the sessions of the last 7 days, and those that failed before.",
			Flags: filterFlags(modelFlags(flags(
				&cli.IntFlag{Name: "limit", Aliases: []string{"n"}, Usage: "stop after `N` sessions", DefaultText: "all"}, dryRunFlag())...)...),
			Action: noArguments(runMemoryLearn),
		}},
	}
}

// memory returns the memory that --user names.
func (c *commandLine) memory(ctx context.Context) (*remember.Memory, error) {
	if err := memory.CheckUser(c.String("user")); c.IsSet("user") && err != nil {
		return nil, usageError{err}
	}
	if _, err := c.index(ctx); err != nil {
		return nil, err
	}
	return c.app.Memory(ctx, c.String("user"))
}

func runMemoryList(ctx context.Context, c *commandLine) error {
	if c.NArg() > 0 && c.Command.Subcommands != nil {
		return unknownCommand(c.Command.HelpName, c.Args().First(), c.Command.Subcommands)
	}
	if err := c.wantArgs(0, 0); err != nil {
		return err
	}
	m, err := c.memory(ctx)
	if err != nil {
		return err
	}
	preferences, err := m.Preferences(ctx, m.User)
	if err != nil {
		return err
	}
	table := term.Table{Width: term.Width(c.stdout), Columns: []term.Column{{Paint: c.style().Yellow}, {Right: true, Paint: c.style().Dim}}}
	if len(preferences) == 0 {
		c.note("No preferences of %s are stored. `git diary memory add TEXT` and `git diary memory learn` add some.", m.User)
		c.noteOtherUsers(ctx, m)
	}
	if c.IsSet("category") {
		preferences = slices.DeleteFunc(preferences, func(p memory.Preference) bool { return !strings.EqualFold(p.Category, c.String("category")) })
	}
	return printTable(c, preferences, table, func(p memory.Preference) []string {
		return []string{p.Name(), strconv.Itoa(p.Count) + "×", withContexts(p)}
	})
}

func withContexts(p memory.Preference) string {
	if len(p.Contexts) == 0 {
		return p.Text
	}
	return p.Text + " (" + strings.Join(p.Contexts, ", ") + ")"
}

func (c *commandLine) noteOtherUsers(ctx context.Context, m *remember.Memory) {
	if m.Diary == nil {
		return
	}
	users, _ := m.Diary.Users(ctx) // only a hint
	users = slices.DeleteFunc(users, func(user string) bool { return user == m.User })
	if len(users) > 0 {
		c.note("There are memories for --user %s.", strings.Join(users, ", "))
	}
}

func runMemoryAdd(ctx context.Context, c *commandLine) error {
	change := memory.Change{
		Category: c.String("category"), ID: c.String("id"), Contexts: c.StringSlice("context"),
		Force: c.Bool("force"), ReplaceContexts: c.Bool("replace-contexts"),
	}
	switch {
	case c.NArg() == 2 && change.Category == "":
		change.Category, change.Text = c.Args().Get(0), c.Args().Get(1)
	case c.NArg() == 1, c.NArg() == 0 && change.ID != "":
		change.Text = c.Args().First()
	default:
		return usagef("give the text as one argument, as in: git diary memory add likes 'short commit messages'")
	}
	m, err := c.memory(ctx)
	if err != nil {
		return err
	}
	saved, err := m.Add(ctx, change)
	if duplicate, ok := errors.AsType[*memory.DuplicateError](err); ok {
		return fmt.Errorf("%w. If it is the same, confirm it with --id %s; if not, add --force", err, duplicate.Matches[0].Name())
	}
	switch {
	case errors.Is(err, memory.ErrCategory):
		return usagef("%w; `git diary config --add memory.category NAME` adds another", err)
	case err != nil:
		return withListHint(err)
	}
	if c.Bool("json") {
		return c.json(saved)
	}
	c.say("Saved %s (%d×): %s", saved.Name(), saved.Count, withContexts(saved.Preference))
	for _, match := range saved.Similar {
		c.note("It resembles %s: %s", match.Name(), match.Text)
	}
	if saved.NearlyFull() {
		c.note("%s holds %d of %d preferences.", saved.Category, saved.Used, saved.Max)
	}
	return nil
}

func withListHint(err error) error {
	if errors.Is(err, memory.ErrNotFound) {
		return fmt.Errorf("%w: `git diary memory list` and `git diary memory conversations` show what there is", err)
	}
	return err
}

func runMemoryForget(ctx context.Context, c *commandLine) error {
	if c.IsSet("session") == (c.NArg() > 0) || c.NArg() > 2 {
		return usagef("name one preference, as in `git diary memory forget likes/pref001`, or a summary with --session ID")
	}
	m, err := c.memory(ctx)
	if err != nil {
		return err
	}
	if session := c.String("session"); c.IsSet("session") {
		if err := c.app.ForgetConversation(ctx, m, session); err != nil {
			return withListHint(err)
		}
		if c.Bool("json") {
			return c.json(map[string]string{"session": session})
		}
		c.say("Forgot the summary of session %s.", session)
		return nil
	}
	name := strings.Join(c.Args().Slice(), "/")
	if c.IsSet("category") && !strings.Contains(name, "/") {
		name = c.String("category") + "/" + name
	}
	p, err := c.app.Forget(ctx, m, name)
	if err != nil {
		return withListHint(err)
	}
	if c.Bool("json") {
		return c.json(p)
	}
	c.say("Forgot %s: %s", p.Name(), p.Text)
	if m.Diary != nil {
		if id, _ := m.Diary.EntryID(ctx, m.User, p.Name()); id != "" { // only a hint
			c.note("The text stays in the history: `git diary delete --purge %s` erases it.", id)
		}
	}
	return nil
}

func runMemoryConversations(ctx context.Context, c *commandLine) error {
	if c.Int("limit") < 0 {
		return usagef("-n cannot be %d: give a number of summaries, or 0 for all", c.Int("limit"))
	}
	m, err := c.memory(ctx)
	if err != nil {
		return err
	}
	conversations, err := m.Conversations(ctx, m.User, c.Int("limit"))
	if err == nil && len(conversations) == 0 {
		c.note("No conversations of %s are stored. `git diary memory learn` sums up your sessions.", m.User)
		c.noteOtherUsers(ctx, m)
	}
	if c.Bool("json") {
		return errors.Join(err, printJSON(c, conversations))
	}
	style, width := c.style(), max(term.Width(c.stdout)-2, 0)
	for _, one := range conversations {
		facts := append([]string{one.Updated.Local().Format(minute), plural(one.Turns, "turn", "turns")}, one.Keywords...)
		fmt.Fprintf(c.stdout, "%s  %s\n", style.Yellow(term.Line(one.Session)), style.Dim(term.Line(strings.Join(facts, " · "))))
		for _, line := range term.Wrap(term.Line(one.Summary), width) {
			if line != "" {
				fmt.Fprintln(c.stdout, "  "+line)
			}
		}
	}
	return err
}
