package cli

import (
	"bytes"
	"cmp"
	"context"
	"os"

	"github.com/git-diary/git-diary/internal/answer/blame"
	"github.com/git-diary/git-diary/internal/exchange/agenttrace"
	"github.com/git-diary/git-diary/internal/text/term"
)

// exportTrace writes who wrote the lines of the commits that the argument names, or else of all that lead to HEAD.
func exportTrace(ctx context.Context, c *commandLine) error {
	if c.Bool("digest") || c.Bool("waiting") {
		return usagef("--digest and --waiting are for an exporter, not for --format %s", agenttrace.Format)
	}
	diary, dir, err := c.codeQuery(ctx)
	if err != nil {
		return err
	}
	tracer, err := blame.Open(ctx, diary, dir)
	if err != nil {
		return err
	}
	defer tracer.Close()
	since, revisions, err := tracer.Checkout.Span(ctx, c.Args().First())
	if err != nil {
		return err
	}
	if since != "" {
		revisions = since + ".." + revisions
	}
	records, caveats, err := agenttrace.Records(ctx, tracer, revisions, c.app.Version)
	if err != nil {
		return err
	}
	c.notes(caveats)
	if len(records) == 0 {
		c.note("No commit adds a line whose writer is known.")
	}
	switch commits := plural(len(records), "commit", "commits"); {
	case c.Bool("dry-run"):
		c.say("Would write the records of %s.", commits)
		return nil
	case c.outputPath() == "":
		return printJSON(c, records)
	default:
		path, err := c.saveTrace(records)
		if err == nil {
			c.note("Wrote the records of %s to %s.", commits, path)
		}
		return err
	}
}

func (c *commandLine) saveTrace(records []agenttrace.Record) (string, error) {
	var text bytes.Buffer
	path, err := c.outputFile("traces.jsonl")
	for _, record := range records {
		err = cmp.Or(err, term.WriteJSON(&text, record))
	}
	if err != nil {
		return "", err
	}
	return path, os.WriteFile(path, text.Bytes(), 0o600)
}
