package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/cli/manual"
)

func manualCommand() *cli.Command {
	return &cli.Command{
		Name: "manual", Hidden: true, ArgsUsage: "[DIR]", Usage: "Print the command reference, or write the man pages into a folder",
		Action: takes(0, 1, runManual),
	}
}

func runManual(_ context.Context, c *commandLine) error {
	m := manual.Manual{Version: c.app.Version, About: c.App.Usage, Groups: groups, Commands: c.App.Commands, Filters: filterFlags()}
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
