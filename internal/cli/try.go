package cli

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
)

func tryCommand() *cli.Command {
	return &cli.Command{
		Name: "try", Category: groupRecord, Usage: "Print what would be recorded, under your own rules", ArgsUsage: "[TRANSCRIPT]",
		Description: "Without a transcript, takes this project's newest session. It needs no diary, and writes nothing.",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "cwd", Usage: "take the newest session of the project in `DIR`"},
			&cli.StringFlag{Name: "session-id", Hidden: true}, // agent-diary needs one; a transcript has its own
			jsonFlag(),
		},
		Action: takes(0, 1, runTry),
	}
}

func runTry(ctx context.Context, c *commandLine) error {
	if _, err := c.app.Config(); err != nil {
		return err
	}
	path := c.Args().First()
	if path == "" {
		dir, err := filepath.Abs(c.String("cwd"))
		if err != nil {
			return err
		}
		if path, err = c.app.NewestTranscript(ctx, dir); err != nil {
			return fmt.Errorf("%w: name a transcript, as in `git diary try FILE`", err)
		}
	}
	c.page(ctx)
	var shown, skipped int
	badLines, err := c.app.Try(ctx, path, func(e *entry.Entry) error {
		if e == nil {
			skipped++
			return nil
		}
		shown++
		if c.Bool("json") {
			return c.json(e)
		}
		if shown > 1 {
			c.say("")
		}
		return view.Entry(c.stdout, index.Item{Entry: e}, c.display())
	})
	if err != nil {
		return err
	}
	c.note("%s would be recorded, and %d skipped. Nothing was written.", plural(shown, "turn", "turns"), skipped)
	if badLines > 0 {
		c.warn("%s of the transcript could not be read", plural(badLines, "line", "lines"))
	}
	return nil
}
