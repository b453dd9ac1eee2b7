package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/patch"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/term"
)

// showPatch fails if the patch is not whole, and says so in the patch too, where git ignores it.
func showPatch(ctx context.Context, c *commandLine, x *index.Index, f index.Filter) error {
	if c.Bool("json") || c.Bool("history") || c.Bool("steps") {
		return usagef("--patch prints only a patch, so it goes with none of --json, --steps and --history")
	}
	items, err := turnsToPatch(ctx, c, x, f)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(items, func(item index.Item) bool { return item.Steps != nil }) {
		c.note("%s", c.whyNoSteps(ctx, x, items[len(items)-1]))
		return errReported
	}
	made := patch.Of(lists.Map(items, func(item index.Item) *entry.Entry { return item.Entry }))
	text := made.Text
	if len(made.Gaps) > 0 && text != "" {
		text = "# This patch is not whole. It leaves out:\n#   " + strings.Join(made.Gaps, "\n#   ") + "\n" + text
	}
	if term.IsTerminal(c.stdout) {
		err = view.Patch(c.stdout, text, c.display())
	} else {
		_, err = io.WriteString(c.stdout, text)
	}
	if len(made.ByCommands) > 0 {
		c.note("What commands changed is in no patch: %s.", strings.Join(made.ByCommands, ", "))
	}
	switch {
	case err != nil:
		return err
	case len(made.Gaps) > 0:
		c.note("The patch is not whole; `git diary show --steps` has what was kept. It leaves out:")
		for _, gap := range made.Gaps {
			c.note("  %s", gap)
		}
		return errReported
	case text == "":
		c.note("No file was edited.")
	}
	return nil
}

// turnsToPatch returns one entry, or the turns of the session that --session or the id names.
func turnsToPatch(ctx context.Context, c *commandLine, x *index.Index, f index.Filter) ([]index.Item, error) {
	missing := fmt.Errorf("there is no session %q: `git diary log` shows the turns", f.Session)
	if c.NArg() > 0 || f.Session == "" {
		item, err := entryToShow(ctx, c, x, f)
		if !errors.Is(err, index.ErrNotFound) || f.Session != "" {
			return []index.Item{item}, err
		}
		f.Session, missing = strings.TrimSpace(c.Args().First()), err
	}
	f.Oldest, f.Kinds = true, []entry.Kind{entry.KindTurn}
	items, err := index.Collect(x.Entries(ctx, f))
	switch {
	case err != nil:
		return nil, err
	case len(items) == 0:
		return nil, missing
	case slices.ContainsFunc(items, func(item index.Item) bool { return item.Session != items[0].Session }):
		return nil, fmt.Errorf("%q is the start of several sessions' ids: give more of one", f.Session)
	}
	return items, nil
}
