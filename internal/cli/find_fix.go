package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/git-diary/git-diary/internal/answer/fix"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/term"
)

// problem reads a search's text from its arguments or, for "-", from standard input.
func (c *commandLine) problem() (*fix.Problem, error) {
	text := strings.Join(c.Args().Slice(), " ")
	if text != "-" {
		return fix.Read(text), nil
	}
	if term.IsTerminal(c.stdin) {
		c.note("Paste the text, then press Ctrl-D on a new line.")
	}
	text, err := c.readText("-")
	if err == nil && strings.TrimSpace(text) == "" {
		err = usagef("standard input is empty: pipe the text in, as in `make 2>&1 | git diary search -`")
	}
	return fix.Read(text), err
}

// findFix returns nil unless the query is an error that a turn met. An exact list in JSON gains no entry by it.
func (c *commandLine) findFix(ctx context.Context, x *index.Index, f index.Filter, p *fix.Problem, hits []index.Hit) (*fix.Fix, error) {
	if c.Bool("json") && !c.Bool("loose") {
		return p.FindAmong(ctx, x, f, hits)
	}
	return p.Find(ctx, x, f, hits)
}

// printFix begins a search's output, if there is a fix. On a terminal it also opens the pager, so take opts before.
func (c *commandLine) printFix(ctx context.Context, found *fix.Fix, opts view.Options, more bool) error {
	if found == nil {
		return nil
	}
	if c.Bool("json") {
		line, err := found.Entry()
		if err != nil {
			return err
		}
		return c.json(line)
	}
	text := found.Text(opts)
	if more {
		text += "\n" + opts.Style.Bold(opts.Lang.T("Other matches", "그 밖의 결과")) + "\n\n"
	}
	c.page(ctx)
	_, err := fmt.Fprint(c.stdout, text)
	return err
}
