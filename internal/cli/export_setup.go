package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/exchange/export"
)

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
