package cli

import (
	"context"
	"runtime"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/team"
)

func versionCommand() *cli.Command {
	return &cli.Command{
		Name: "version", Category: groupUpkeep, Usage: "Print the version",
		Flags: []cli.Flag{jsonFlag()}, Action: action(runVersion),
	}
}

func runVersion(_ context.Context, c *commandLine) error {
	if c.Bool("json") {
		return c.json(map[string]any{"version": c.app.Version, "format": team.Format, "os": runtime.GOOS, "arch": runtime.GOARCH})
	}
	c.say("git-diary %s", c.app.Version)
	return nil
}
