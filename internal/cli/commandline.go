package cli

import (
	"errors"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/term"
)

// commandLine is what the user typed, with the console to answer on and the app to ask.
type commandLine struct {
	*cli.Context
	*console
	app *app.App
}

// settings returns the config, once something has read it.
func (c *commandLine) settings() *config.Config {
	cfg, _ := c.app.Config()
	return cfg
}

// wantArgs refuses fewer than least arguments, or more than most.
func (c *commandLine) wantArgs(least, most int) error {
	switch {
	case c.NArg() < least:
		return usagef("an argument is missing: %s", c.Command.UsageText)
	case c.NArg() > most:
		return usagef("%q is one argument too many: %s", c.Args().Get(most), c.Command.UsageText)
	}
	return nil
}

// display returns the user's choices for showing entries.
func (c *commandLine) display() view.Options {
	cfg := c.settings()
	return view.Options{
		Lang: lang.Language(cfg.Get(config.Language)), Gitmoji: cfg.Bool(config.Gitmoji),
		Style: c.style(), Width: term.Width(c.stdout),
	}
}

// confirm returns nil if the user agrees, on the terminal or with --yes.
func (c *commandLine) confirm(question string) error {
	switch {
	case c.Bool("yes"):
		return nil
	case !c.interactive():
		return errors.New("nothing was changed: add --yes to confirm")
	case !strings.HasPrefix(strings.ToLower(c.ask(question+" [y/N]")), "y"):
		return errors.New("nothing was changed")
	}
	return nil
}

// would chooses the words for what was done, or in a dry run is not.
func (c *commandLine) would(done, dryRun string) string {
	if c.Bool("dry-run") {
		return dryRun
	}
	return done
}

// printJSON prints each of a list as a line of JSON.
func printJSON[T any](c *commandLine, list []T) error {
	for _, one := range list {
		if err := c.json(one); err != nil {
			return err
		}
	}
	return nil
}

// printTable prints a list as JSON, or else with a row of the table for each.
func printTable[T any](c *commandLine, list []T, table term.Table, row func(T) []string) error {
	if c.Bool("json") {
		return printJSON(c, list)
	}
	for _, one := range list {
		table.Row(row(one)...)
	}
	return table.Write(c.stdout)
}

// atMost keeps as many of a list as --limit allows.
func atMost[T any](c *commandLine, list []T) []T {
	if limit := c.Int("limit"); limit > 0 {
		return list[:min(limit, len(list))]
	}
	return list
}

// plural counts in the English of messages.
func plural(n int, one, many string) string {
	return lang.English.Count(n, one, many, "")
}

// aside is a count that a message mentions unless it is zero.
type aside struct {
	count     int
	one, many string
}

func asides(all ...aside) string {
	var said []string
	for _, a := range all {
		if a.count > 0 {
			said = append(said, plural(a.count, a.one, a.many))
		}
	}
	if len(said) == 0 {
		return ""
	}
	return " (" + strings.Join(said, ", ") + ")"
}

// minute is how a time is shown.
const minute = "2006-01-02 15:04"
