package cli

import (
	"context"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/store/index"
)

func traceCommand() *cli.Command {
	return &cli.Command{
		Name: "trace", Category: groupRead, Usage: "List the entries that touched a file", ArgsUsage: "PATH...",
		Description: "PATH is a file, a folder, a glob, or any part of a path. One that exists here\n" +
			"means this project's; any other is looked for in all projects.\n\n" +
			"git diary trace src/discount.py\ngit diary trace '*.sql' --days 30\ngit diary trace .",
		Flags:  filterFlags(limitFlag(0), jsonFlag()),
		Action: takes(1, math.MaxInt, runTrace),
	}
}

func runTrace(ctx context.Context, c *commandLine) error {
	if slices.Contains(c.Args().Slice(), "") {
		return usagef("the path is empty: use . for this folder")
	}
	x, f, err := c.query(ctx)
	if err != nil {
		return err
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	f.Files = []index.File{}
	for _, pattern := range c.Args().Slice() { // several, if the shell has expanded a glob
		traced, err := x.Trace(ctx, f, dir, pattern)
		if err != nil {
			return err
		}
		f.Files = append(f.Files, traced.Files...)
	}
	shown, err := c.listEntries(ctx, x, f)
	if err == nil && shown == 0 {
		c.note("No entries touched %s.", strings.Join(c.Args().Slice(), " or "))
	}
	return err
}
