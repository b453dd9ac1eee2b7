package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/export"
	"github.com/git-diary/git-diary/internal/text/term"
)

func configCommand() *cli.Command {
	return &cli.Command{
		Name: "config", Category: groupSetup, Usage: "Show or change settings", ArgsUsage: "[KEY [VALUE]]",
		Description: "git diary config ui.lang ko\n" +
			"git diary config --add skip.project ~/clients\n" +
			"git diary config --unset redact.word acme\n" +
			"git diary config --add-exporter obsidian --vault ~/notes",
		Flags: append([]cli.Flag{
			&cli.BoolFlag{Name: "add", Usage: "add a value to a key that takes several"},
			&cli.BoolFlag{Name: "unset", Usage: "remove a key, or one of its values"},
			&cli.StringSliceFlag{Name: "set", KeepSpace: true, Usage: "set `KEY=VALUE`"},
			&cli.BoolFlag{Name: "keys", Usage: "list every key, with its default"},
			&cli.BoolFlag{Name: "file", Usage: "print the path of the config file"},
			jsonFlag(),
		}, exporterSetupFlags()...),
		Action: action(runConfig),
	}
}

func runConfig(ctx context.Context, c *commandLine) error {
	if c.IsSet("add-exporter") {
		return c.addExporter(ctx)
	}
	for _, flag := range exporterSetupFlags() {
		if name := flag.Names()[0]; c.IsSet(name) {
			return usagef("--%s goes with --add-exporter NAME", name)
		}
	}
	if err := c.wantArgs(0, 2); err != nil {
		return err
	}
	if c.Bool("keys") {
		return c.listSettings(ctx)
	}
	if c.Bool("file") {
		paths, err := c.app.Paths()
		c.say("%s", paths.File)
		return err
	}
	ordered, err := c.app.Configure(ctx, func(cfg *config.Config) error { return c.useSettings(ctx, cfg) })
	if ordered && c.interactive() {
		c.note("This holds on all your machines, and for the entries that are not yet synced.")
	}
	return err
}

func (c *commandLine) useSettings(ctx context.Context, cfg *config.Config) error {
	switch {
	case c.IsSet("set"):
		return c.setPairs(ctx, cfg)
	case c.Bool("add") && (c.NArg() < 2 || c.Bool("unset")), c.Bool("unset") && c.NArg() == 0:
		return usagef("use `git diary config --add KEY VALUE` or `git diary config --unset KEY [VALUE]`")
	case c.NArg() == 0:
		return c.listPairs(cfg)
	}
	setting, err := config.Lookup(c.Args().First())
	switch {
	case c.Bool("unset") && err != nil && len(cfg.All(config.Setting{Key: c.Args().First()})) > 0:
		return cfg.Unset(ctx, config.Setting{Key: c.Args().First()}) // a misspelt key must be removable
	case err != nil:
		return usageError{err}
	case c.Bool("unset"):
		return cfg.Unset(ctx, setting, c.Args().Tail()...)
	case c.NArg() == 2:
		return c.setValue(ctx, cfg, setting, c.Args().Get(1))
	}
	return c.showSetting(cfg, setting)
}

func (c *commandLine) setPairs(ctx context.Context, cfg *config.Config) error {
	for _, pair := range c.StringSlice("set") {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return usagef("--set needs KEY=VALUE, as in --set ui.lang=en")
		}
		setting, err := config.Lookup(strings.TrimSpace(key))
		if err != nil {
			return usageError{err}
		}
		if err := c.setValue(ctx, cfg, setting, value); err != nil {
			return err
		}
	}
	return nil
}

func (c *commandLine) setValue(ctx context.Context, cfg *config.Config, setting config.Setting, value string) error {
	if _, err := setting.Clean(value); err != nil {
		return usageError{err}
	}
	// Replacing a list would silently drop privacy rules.
	hasOthers := slices.ContainsFunc(cfg.All(setting), func(had string) bool { return had != value })
	if setting.Multi && !c.Bool("add") && hasOthers {
		c.note("%s keeps its other values; --unset removes them.", setting.Key)
	}
	if setting.Multi {
		return cfg.Add(ctx, setting, value)
	}
	return cfg.Set(ctx, setting, value)
}

func (c *commandLine) showSetting(cfg *config.Config, setting config.Setting) error {
	values := cfg.All(setting)
	if !setting.Multi {
		value, err := cfg.Strict(setting)
		if err != nil {
			return err
		}
		if value != "" {
			values = []string{value}
		}
	}
	if len(values) == 0 {
		return errReported // as git config does
	}
	for _, value := range values {
		if err := c.printPair(config.Pair{Key: setting.Key, Value: setting.Display(value)}, ""); err != nil {
			return err
		}
	}
	return nil
}

func (c *commandLine) listPairs(cfg *config.Config) error {
	for _, pair := range cfg.Pairs() {
		setting, err := config.Lookup(pair.Key)
		setting.Secret = setting.Secret || err != nil // a misspelt key may hold a token
		if err := c.printPair(config.Pair{Key: pair.Key, Value: setting.Display(pair.Value)}, pair.Key+"="); err != nil {
			return err
		}
	}
	for _, problem := range cfg.Problems() {
		c.warn("%v", problem)
	}
	return nil
}

func (c *commandLine) printPair(pair config.Pair, prefix string) error {
	if c.Bool("json") {
		return c.json(pair)
	}
	c.say("%s%s", prefix, pair.Value)
	return nil
}

func (c *commandLine) listSettings(ctx context.Context) error {
	c.page(ctx)
	table := term.Table{Columns: []term.Column{{Header: "Key", Paint: c.style().Cyan}, {Header: "Default"}, {Header: "Meaning"}}, Style: c.style()}
	for _, setting := range config.Settings() {
		if c.Bool("json") {
			if err := c.json(map[string]any{"key": setting.Key, "default": setting.Default, "help": setting.Help, "multi": setting.Multi}); err != nil {
				return err
			}
			continue
		}
		help := setting.Help
		if setting.Multi {
			help = fmt.Sprintf("%s (several)", help)
		}
		table.Row(setting.Key, setting.Default, help)
	}
	return table.Write(c.stdout)
}

func exporterSetupFlags() []cli.Flag {
	names := agent.Or(export.Names(export.All()))
	flags := []cli.Flag{&cli.StringFlag{Name: "add-exporter", Usage: "set up, check and switch on the exporter `NAME`: " + names}}
	for _, option := range export.Flags() {
		flags = append(flags, &cli.StringFlag{Name: option.Flag, Aliases: option.AlsoFlag, Usage: option.Usage})
	}
	return append(flags, &cli.StringSliceFlag{Name: "project", Usage: "send only the project of this `NAME` or origin"})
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

func (c *commandLine) exporterValues(cfg *config.Config, which *export.Destination) (values []config.Value, err error) {
	for _, option := range export.Flags() {
		taken := slices.ContainsFunc(which.Options, func(own export.Option) bool { return own.Flag == option.Flag })
		if c.IsSet(option.Flag) && !taken {
			return nil, usagef("%s takes no --%s", which.Name, option.Flag)
		}
	}
	for _, option := range which.Options {
		value, err := c.exporterValue(cfg, option)
		if err != nil {
			return nil, err
		}
		if value == "" && option.Question != "" && cfg.Get(option.Setting) == "" {
			return nil, usagef("%s needs --%s", which.Name, option.Flag)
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

func (c *commandLine) exporterValue(cfg *config.Config, option export.Option) (value string, err error) {
	value = c.String(option.Flag)
	switch {
	case value == "-":
		return c.readText("-")
	case value != "" || option.Question == "" || !c.interactive():
	case option.Secret:
		typed, err := c.askSecret(option.Question + keepHint(cfg, option.Setting))
		return string(typed), err
	default:
		value = c.ask(option.Question + keepHint(cfg, option.Setting) + ":")
	}
	// The background has no working folder.
	if _, missing := os.Stat(value); option.IsPath && !errors.Is(missing, os.ErrNotExist) {
		return filepath.Abs(value)
	}
	return value, nil
}
