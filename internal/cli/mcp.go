package cli

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/mcp"
	"github.com/git-diary/git-diary/internal/text/term"
)

func mcpCommand() *cli.Command {
	return &cli.Command{
		Name: "mcp", Category: groupAgent, Usage: "Serve the diary to an agent, over MCP on standard input and output",
		Description: "An agent starts this by itself once `git diary install --tools SETS` has registered it.\n\n" +
			"git diary mcp --tools recall,reflection",
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "tools", Usage: "the `SETS` of tools: recall, memory, reflection or all", DefaultText: app.RecallTools},
			&cli.StringFlag{Name: "dir", Usage: "the project's `FOLDER`, for a client that starts servers elsewhere"},
			&cli.BoolFlag{Name: "instructions", Usage: "only print a page on the reflection tools, for a project's " + agent.Or(all.Agents().Legacy().Each(func(a *agent.Agent) string { return a.Instructions }))},
		},
		Action: noArguments(runMCP),
	}
}

func runMCP(ctx context.Context, c *commandLine) error {
	if c.Bool("instructions") {
		_, err := io.WriteString(c.stdout, app.Instructions)
		return err
	}
	sets, err := app.ParseToolSets(c.StringSlice("tools")...)
	if err != nil {
		return usageError{err}
	}
	paths, err := c.app.Paths()
	if err != nil {
		return err
	}
	dir, err := filepath.Abs(paths.Expand(cmp.Or(c.String("dir"), c.app.Agents().ProjectDir())))
	if err != nil {
		return err
	}
	if info, err := os.Stat(dir); c.IsSet("dir") && (err != nil || !info.IsDir()) {
		return usagef("--dir needs a folder, and %s is none", dir)
	}
	if term.IsTerminal(c.stdin) {
		c.note("Waiting for an MCP client; Ctrl-C ends it. `git diary install --tools recall` lets your agents start this.")
	}
	_, _ = c.app.Config() // for its time zone; each tool call reports a fault in it
	server := mcp.Server{App: c.app, Dir: dir, Sets: sets}
	if err := server.Serve(ctx, c.stdin, c.stdout); ctx.Err() == nil {
		return err
	}
	return nil // a signal is how some clients end their servers
}
