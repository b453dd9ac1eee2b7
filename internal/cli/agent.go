package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/mcp"
	"github.com/git-diary/git-diary/internal/text/term"
)

func agentCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "hook", Category: groupRecord, Usage: "Record a turn; agents call this by themselves",
		ArgsUsage: strings.Join(all.Agents().Names(agent.Git, agent.Plugin, agent.External), "|"),
		Description: "Reads the hook's payload from standard input, leaves a job and starts a worker.\n" +
			"It always exits with 0. `git diary status` shows what could not be recorded.\n\n" +
			"Any other agent sends a whole turn to `hook external`, as JSON with the keys agent, session, id, cwd, steps and tokens.",
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "wait", Usage: "record before returning"}},
		Action: action(runHook),
	}, {
		Name: "worker", Hidden: true, Usage: "Record what waits in the spool",
		Action: action(func(ctx context.Context, c *commandLine) error { return c.app.Work(ctx) }),
	}, {
		Name: "mcp", Category: groupAgent, Usage: "Serve the diary to an agent, over MCP on standard input and output",
		Description: "An agent starts this by itself once `git diary install --tools SETS` has registered it.\n\n" +
			"git diary mcp --tools recall,reflection",
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "tools", Usage: "the `SETS` of tools: recall, memory, reflection or all", DefaultText: app.RecallTools},
			&cli.StringFlag{Name: "dir", Usage: "the project's `FOLDER`, for a client that starts servers elsewhere"},
			&cli.BoolFlag{Name: "instructions", Usage: "only print a page on the reflection tools, for a project's " + agent.Or(all.Agents().Legacy().Each(func(a *agent.Agent) string { return a.Instructions }))},
		},
		Action: noArguments(runMCP),
	}}
}

func isHook(args []string) bool {
	i := slices.Index(args, "hook")
	return i == 0 || i == 1 && strings.HasPrefix(args[0], "-") || i == 2 && args[0] == "--home"
}

func runHook(ctx context.Context, c *commandLine) error {
	reply, err := c.app.Hook(ctx, c.Args().First(), c.stdin, c.Bool("wait"))
	if reply != nil {
		err = errors.Join(err, c.json(reply))
	}
	return err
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
