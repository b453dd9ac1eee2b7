package main

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/cli/manual"
)

func init() {
	register(&cli.Command{
		Name: "manual", Hidden: true, ArgsUsage: "[DIR]", Usage: "Print the command reference, or write the man pages into a folder",
		Action: action(runManual),
	})
}

func runManual(_ context.Context, c *call) error {
	if err := c.wantArgs(0, 1); err != nil {
		return err
	}
	m := manual.Manual{Version: version(), About: c.App.Usage, Groups: groups, Commands: commands, Filters: filterFlags()}
	dir := c.Args().First()
	if dir == "" {
		_, err := io.WriteString(c.stdout, m.Markdown())
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for name, page := range m.Pages() {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(page), 0o644); err != nil {
			return err
		}
	}
	return nil
}
