package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/export"
)

func exporterSetupFlags() []cli.Flag {
	flag := func(name, usage string, aliases ...string) cli.Flag {
		return &cli.StringFlag{Name: name, Aliases: aliases, Usage: usage}
	}
	return []cli.Flag{
		flag("add-exporter", "set up, check and switch on the exporter `NAME`: slack, discord, obsidian, github or notion"),
		flag("webhook", "slack, discord: the webhook's `URL`; - reads standard input", "webhook-url", "url"),
		flag("digest", "slack, discord: one message for each `PERIOD`, daily or weekly"),
		flag("token", "notion: the integration's `TOKEN`; slack, discord: that of a bot that reads the channel"),
		flag("channel", "slack: the channel's `ID`, for --token"),
		flag("vault", "obsidian: the vault's `DIR`", "vault-path"),
		flag("folder", "obsidian: the `DIR` of the notes, inside the vault", "subfolder"),
		flag("repo", "github: the repository's `URL`, or the path of a clone", "local-path"),
		flag("branch", "github: the `NAME` of the branch"),
		flag("member", "github: the `NAME` of your folder", "member-name"),
		flag("page", "notion: the `LINK` of the page"),
		&cli.StringSliceFlag{Name: "project", Usage: "send only the project of this `NAME` or origin"},
	}
}

// exporterOption is a setting of an exporter, with its flag and, if it is needed, its question.
type exporterOption struct {
	flag string
	config.Setting
	question string
}

func exporterOptions(which config.Exporter) []exporterOption {
	chat := func(keys config.Chat) []exporterOption {
		return []exporterOption{{"webhook", keys.Webhook, "URL of the " + keys.Title + " webhook"}, {"digest", keys.Digest, ""}, {"token", keys.Token, ""}}
	}
	return map[string][]exporterOption{
		config.Slack.Name:    append(chat(config.Slack), exporterOption{"channel", config.SlackChannel, ""}),
		config.Discord.Name:  chat(config.Discord),
		config.Obsidian.Name: {{"vault", config.ObsidianVault, "Folder of the vault"}, {"folder", config.ObsidianFolder, ""}},
		config.GitHub.Name:   {{"repo", config.GitHubRepo, "URL of the repository"}, {"branch", config.GitHubBranch, ""}, {"member", config.GitHubMember, ""}},
		config.Notion.Name:   {{"token", config.NotionToken, "Token of the Notion integration"}, {"page", config.NotionPage, "Link of the Notion page"}},
	}[which.Name]
}

// addExporter saves nothing until the exporter has been tried.
func (c *commandLine) addExporter(ctx context.Context) error {
	which, err := export.Lookup(c.String("add-exporter"))
	if err != nil {
		return usageError{err}
	} else if c.NArg() > 0 { // not shown: it may be a secret
		return usagef("--add-exporter takes its values as flags; see `git diary config -h`")
	}
	cfg, err := c.app.Config()
	if err != nil {
		return err
	}
	values, err := c.exporterValues(cfg, which)
	if err != nil {
		return err
	}
	place, err := c.app.AddExporter(ctx, which, values, c.StringSlice("project"))
	if err != nil {
		return err
	}
	scope := "New entries"
	if projects := cfg.All(which.Projects); len(projects) > 0 {
		scope += " of " + strings.Join(projects, ", ")
	}
	c.say("%s go to %s: %s.", scope, which.Title, cfg.Shorten(place))
	c.note("For earlier ones: git diary export %s --days 7\nTo stop: git diary config %s false", which.Name, which.Enabled.Key)
	c.notePlain(ctx, "what "+which.Title+" gets")
	return nil
}

func (c *commandLine) exporterValues(cfg *config.Config, which config.Exporter) (values []config.Value, err error) {
	taken := map[string]bool{"add-exporter": true, "project": true}
	for _, option := range exporterOptions(which) {
		taken[option.flag] = true
	}
	for _, flag := range exporterSetupFlags() {
		if name := flag.Names()[0]; c.IsSet(name) && !taken[name] {
			return nil, usagef("%s takes no --%s", which.Name, name)
		}
	}
	for _, option := range exporterOptions(which) {
		value, err := c.exporterValue(cfg, option)
		if err != nil {
			return nil, err
		}
		if value == "" && option.question != "" && cfg.Get(option.Setting) == "" {
			return nil, usagef("%s needs --%s", which.Name, option.flag)
		} else if value == "" {
			continue
		}
		if value, err = option.Clean(value); err != nil {
			return nil, usageError{err}
		}
		values = append(values, config.Value{Setting: option.Setting, Value: value})
	}
	return values, nil
}

func (c *commandLine) exporterValue(cfg *config.Config, option exporterOption) (value string, err error) {
	switch value = c.String(option.flag); {
	case value == "-":
		return c.readText("-")
	case value != "" || option.question == "" || !c.interactive():
	case option.Secret:
		typed, err := c.askSecret(option.question + keepHint(cfg, option.Setting))
		return string(typed), err
	default:
		value = c.ask(option.question + keepHint(cfg, option.Setting) + ":")
	}
	// The background has no working folder.
	if _, missing := os.Stat(value); (option.flag == "vault" || option.flag == "repo") && !errors.Is(missing, os.ErrNotExist) {
		return filepath.Abs(value)
	}
	return value, nil
}
