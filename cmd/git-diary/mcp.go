package main

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/assist/recall"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/mcp"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/term"
)

func init() {
	register(&cli.Command{
		Name: "mcp", Category: groupAgent, Usage: "Serve the diary to an agent, over MCP on standard input and output",
		Description: "An agent starts this by itself once `git diary install --tools SETS` has registered it.\n\n" +
			"git diary mcp --tools recall,reflection",
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "tools", Usage: "the `SETS` of tools: recall, memory, reflection or all", DefaultText: mcp.DefaultSet},
			&cli.StringFlag{Name: "dir", Usage: "the project's `FOLDER`, for a client that starts servers elsewhere"},
			&cli.BoolFlag{Name: "instructions", Usage: "only print a page on the reflection tools, for a project's CLAUDE.md or AGENTS.md"},
		},
		Action: action(runMCP),
	})
	openings = append(openings, opening{config.RecallStart, whereWorkStopped})
}

func whereWorkStopped(ctx context.Context, shelf *diary.Shelf, dir string) (string, error) {
	x, err := index.Open(ctx, shelf.Config(), shelf, nil)
	if err != nil {
		return "", err
	}
	defer x.Close()
	return recall.NewReader(ctx, x, shelf.Config(), dir).Start(ctx)
}

func runMCP(ctx context.Context, c *call) error {
	if err := c.wantArgs(0, 0); err != nil {
		return err
	}
	if c.Bool("instructions") {
		_, err := io.WriteString(c.stdout, mcp.Instructions)
		return err
	}
	sets, err := mcp.ParseSets(c.StringSlice("tools")...)
	if err != nil {
		return usageError{err}
	}
	paths, err := c.paths()
	if err != nil {
		return err
	}
	dir, err := filepath.Abs(paths.Expand(cmp.Or(c.String("dir"), os.Getenv("CLAUDE_PROJECT_DIR"))))
	if err != nil {
		return err
	}
	if info, err := os.Stat(dir); c.IsSet("dir") && (err != nil || !info.IsDir()) {
		return usagef("--dir needs a folder, and %s is none", dir)
	}
	if term.IsTerminal(c.stdin) {
		c.note("Waiting for an MCP client; Ctrl-C ends it. `git diary install --tools recall` lets your agents start this.")
	}
	_, _ = c.config() // for its time zone; each tool call reports a fault in it
	server := mcp.Server{Paths: paths, Dir: dir, Sets: sets, Version: version(), Wrote: c.wrote}
	server.Drain = func(ctx context.Context, shelf *diary.Shelf) {
		if err := c.drain(ctx, shelf); err != nil {
			c.warn("some turns are not recorded yet: %v", err)
		}
	}
	if err := server.Serve(ctx, c.stdin, c.stdout); ctx.Err() == nil {
		return err
	}
	return nil // a signal is how some clients end their servers
}
