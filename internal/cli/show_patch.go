package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/patch"
	"github.com/git-diary/git-diary/internal/answer/session"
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
	if c.NArg() == 0 && f.Session != "" {
		s, err := session.Named(ctx, x, f.Session, f)
		if err != nil {
			return nil, err
		}
		return turnsOf(ctx, x, s, f)
	}
	item, s, err := toShow(ctx, c, x, f)
	if s == nil {
		return []index.Item{item}, err
	}
	return turnsOf(ctx, x, *s, f)
}

// turnsOf keeps to the filter, so that a patch can be of one day or branch of a session.
func turnsOf(ctx context.Context, x *index.Index, s session.Session, f index.Filter) ([]index.Item, error) {
	f.Session, f.Oldest, f.Kinds = s.ID, true, []entry.Kind{entry.KindTurn}
	items, err := index.Collect(x.Entries(ctx, f))
	items = slices.DeleteFunc(items, func(item index.Item) bool { return session.KeyOf(item) != s.Key })
	if err == nil && len(items) == 0 {
		err = fmt.Errorf("session %s has no turns, and so no edits", term.Line(s.Short))
	}
	return items, err
}
