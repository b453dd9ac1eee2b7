package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/notion"
)

func notionCommand() *cli.Command {
	return &cli.Command{
		Name: "notion", Aliases: []string{"diary-notion"}, Category: groupShare, Usage: "Keep a work log in Notion",
		Description: "git diary notion init\ngit diary notion ensure\ngit diary notion push --days 7",
		Subcommands: []*cli.Command{
			{
				Name: "init", Usage: "Check and save the token and the page",
				Description: "Create an internal integration in Notion, and add it to a page under Connections.\n" +
					"On a terminal, init asks for what is missing.\n\n" +
					"git diary notion init --page LINK --token - < token.txt",
				Flags: []cli.Flag{
					&cli.StringFlag{Name: "token", Usage: "the integration's `TOKEN`; - reads standard input"},
					&cli.StringFlag{Name: "page", Usage: "the `LINK` or id of the page that holds the log"},
				},
				Action: action(runNotionInit),
			},
			{
				Name: "ensure", Usage: "Create or repair a year's page, database and views",
				Flags:  []cli.Flag{notionYearFlag(), dryRunFlag(), jsonFlag()},
				Action: action(runNotionEnsure),
			},
			notionPushCommand(), notionOpsCommand(), notionReviewCommand(),
		},
	}
}

func notionYearFlag() cli.Flag {
	return &cli.IntFlag{Name: "year", Usage: "the database of year `N`", DefaultText: "this year"}
}

// notionYear returns the work log and the year that a command without arguments is about.
func (c *commandLine) notionYear() (w notion.Workspace, year int, err error) {
	if err := c.wantArgs(0, 0); err != nil {
		return w, 0, err
	}
	year = c.Int("year")
	if c.IsSet("year") && (year < 1000 || year > 9999) {
		return w, 0, usagef("--year cannot be %d: give four digits, as in --year %d", year, time.Now().Year())
	}
	w, err = c.app.Notion() // first, since the settings hold the time zone
	return w, cmp.Or(year, time.Now().Year()), err
}

// runNotionInit checks and saves a token and a page. It asks for one that is not
// given, or keeps the one that is set. A token from the environment stays there.
func runNotionInit(ctx context.Context, c *commandLine) error {
	if c.NArg() > 0 { // not shown: it may be the token
		return usagef("init takes no argument: use --page LINK and --token TOKEN")
	}
	cfg, err := c.app.Config()
	if err != nil {
		return err
	}
	token, err := c.notionToken(cfg, c.String("token"))
	if err != nil {
		return err
	}
	page := c.String("page")
	if page == "" && c.interactive() {
		page = c.ask("Link of the Notion page" + keepHint(cfg, notion.PageSetting) + ":")
	}
	w, err := c.app.Notion()
	if err != nil {
		return err
	}
	w.Client.Token, w.Page = cmp.Or(token, w.Client.Token), cmp.Or(page, w.Page)
	if !w.Configured() {
		return usagef("a token and a page are needed: git diary notion init --page LINK --token -")
	}
	access, err := w.Check(ctx)
	if err != nil {
		return fmt.Errorf("nothing was saved: %w", err)
	}
	page, _ = notion.PageID(w.Page) // Check has read it
	if err := c.saveNotionSetting(ctx, notion.TokenSetting, token); err != nil {
		return err
	}
	if err := c.saveNotionSetting(ctx, notion.PageSetting, page); err != nil {
		return err
	}
	c.say("Connected to the page %q in %s.", access.PageTitle, access.Workspace)
	added, err := c.app.AddNotionCommand()
	for _, path := range added.Changed {
		c.note("Added the command diary-notion: %s", cfg.Shorten(path))
	}
	c.notes(added.Notes)
	c.note("Next, `git diary notion ensure` creates this year's database and views.")
	return err
}

func (c *commandLine) notionToken(cfg *config.Config, token string) (_ string, err error) {
	switch {
	case token == "-":
		token, err = c.readText("-")
		if err == nil && strings.TrimSpace(token) == "" {
			err = usagef("standard input holds no token")
		}
	case token == "" && c.interactive():
		var typed []byte
		typed, err = c.askSecret("Token of the Notion integration" + keepHint(cfg, notion.TokenSetting))
		token = string(typed)
	}
	if err != nil {
		return "", err
	}
	return notion.TokenSetting.Clean(token)
}

func keepHint(cfg *config.Config, setting config.Setting) string {
	if cfg.Get(setting) != "" {
		return " (Enter keeps the present one)"
	}
	return ""
}

func (c *commandLine) saveNotionSetting(ctx context.Context, setting config.Setting, value string) error {
	if value == "" {
		return nil
	}
	err := c.settings().Set(ctx, setting, value)
	effective := c.settings().Get(setting)
	if id, _ := notion.PageID(effective); err == nil && effective != value && id != value {
		c.warn("%s is saved, but %s overrides it", setting.Key, strings.Join(setting.Env, " or "))
	}
	return err
}

func runNotionEnsure(ctx context.Context, c *commandLine) error {
	w, year, err := c.notionYear()
	if err != nil {
		return err
	}
	repairs, err := w.Ensure(ctx, year, c.Bool("dry-run"))
	if err == nil && repairs.Failed() {
		err = errReported
	}
	if c.Bool("json") {
		if failure := c.json(repairs); failure != nil {
			return failure
		}
		return err
	}
	for _, change := range repairs.Changes {
		c.say("%s %s", c.would("Done:", "Would"), change)
	}
	for _, problem := range repairs.Problems {
		if problem.Failed {
			c.note("Failed: %s [%s]", problem.What, problem.Class)
		} else {
			c.note("Note: %s [%s]", problem.What, problem.Class)
		}
	}
	if err == nil && (!c.Bool("dry-run") || len(repairs.Changes) == 0) {
		c.say("The database of %d is up to date: %s", year, repairs.URL)
	}
	return err
}
