package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/term"
)

func showCommand() *cli.Command {
	return &cli.Command{
		Name: "show", Category: groupRead, Usage: "Show one entry, its whole turn, or how it changed", ArgsUsage: "[ID]",
		Description: "The start of an id is enough. Without one, shows the newest entry.\n\n" +
			"git diary show 3f9c2a7b\ngit diary show 3f9c2a7b --steps\ngit diary show 3f9c2a7b --patch | git apply\n" +
			"git diary show --session 0d5e --patch\ngit diary show 3f9c2a7b --history",
		Flags: filterFlags(
			stepsFlag("show the whole turn, with diffs and output"),
			&cli.BoolFlag{Name: "patch", Usage: "print only the edits of a turn or session, for git apply"},
			&cli.BoolFlag{Name: "history", Usage: "show each revision, with what changed; also for a deleted entry"},
			privateFlag(), jsonFlag(),
		),
		Action: takes(0, 1, runShow),
	}
}

func runShow(ctx context.Context, c *commandLine) error {
	x, f, err := c.query(ctx)
	if err != nil {
		return err
	}
	f.Steps = c.Bool("steps") || c.Bool("patch")
	if c.Bool("patch") {
		return showPatch(ctx, c, x, f)
	}
	item, err := entryToShow(ctx, c, x, f)
	switch {
	case c.Bool("history") && err == nil:
		return showHistory(ctx, c, item.ID, func(log diary.Log) bool { return x.Holds(log, item.Diary, item.Member) })
	case c.Bool("history") && errors.Is(err, index.ErrNotFound):
		return showHistory(ctx, c, strings.ToLower(strings.TrimSpace(c.Args().First())), func(log diary.Log) bool {
			return (f.Diary == "" || log.Diary == f.Diary) && (f.Member == "" || log.Member == f.Member)
		})
	case err != nil:
		return err
	case f.Steps && item.Steps == nil:
		c.atClose = append(c.atClose, func() { c.note("%s", c.whyNoSteps(ctx, x, item)) }) // after the pager
	}
	if c.Bool("json") {
		return c.json(item)
	}
	opts := c.listDisplay(x)
	c.page(ctx)
	return printEntry(c, item, opts)
}

func entryToShow(ctx context.Context, c *commandLine, x *index.Index, f index.Filter) (index.Item, error) {
	if c.NArg() == 0 {
		for item, err := range x.Entries(ctx, f) {
			return item, err
		}
		return index.Item{}, errors.New("there is no entry to show: `git diary status` says what is recorded")
	}
	if strings.TrimSpace(c.Args().First()) == "" {
		return index.Item{}, usagef("the id is empty: `git diary log` shows the ids")
	}
	item, err := x.Get(ctx, c.Args().First(), f)
	if errors.Is(err, index.ErrNotFound) && f.Kinds == nil {
		f.Kinds = []entry.Kind{entry.KindMemory}
		return x.Get(ctx, c.Args().First(), f)
	}
	return item, err
}

func showHistory(ctx context.Context, c *commandLine, prefix string, wanted func(diary.Log) bool) error {
	revisions, err := c.app.Revisions(ctx, prefix, wanted)
	if err != nil {
		return err
	}
	for i := 0; c.Bool("steps") && i < len(revisions); i++ {
		if err := revisions[i].AddSteps(); err != nil {
			return err
		}
	}
	private := func(r diary.Revision) bool { return r.Entry != nil && r.Entry.Fields["private"] == true }
	if len(revisions) == 0 || !c.Bool("private") && slices.ContainsFunc(revisions, private) {
		return fmt.Errorf("%w as %q: `git diary log` shows the ids", index.ErrNotFound, prefix)
	}
	if c.Bool("json") {
		return printJSON(c, revisions)
	}
	opts := c.display()
	c.page(ctx)
	var before diary.Revision
	for i, revision := range revisions {
		if i > 0 {
			fmt.Fprintln(c.stdout)
		}
		if err := showRevision(c, opts, before, revision); err != nil {
			return err
		}
		before = revision
	}
	return nil
}

func showRevision(c *commandLine, opts view.Options, before, r diary.Revision) error {
	style, when := opts.Style, r.Recorded.Local()
	fmt.Fprintf(c.stdout, "%s  %s  %s %s  %s\n", style.Yellow(fmt.Sprintf("%.12s", r.Commit)), style.Bold(term.Line(r.Op)),
		opts.Lang.Date(when), when.Format(time.TimeOnly), style.Dim(r.Diary+"/"+term.Line(r.Member)))
	switch {
	case r.Erased:
		_, err := fmt.Fprintln(c.stdout, style.Dim(opts.Lang.T("Its content was erased.", "내용이 지워졌습니다.")))
		return err
	case r.Entry == nil:
		return nil
	}
	fmt.Fprintln(c.stdout)
	if before.Entry == nil || before.Diary != r.Diary || before.Member != r.Member {
		return printEntry(c, index.Item{Entry: r.Entry, Diary: r.Diary, Member: r.Member}, opts)
	}
	return view.WordDiff(c.stdout, before.Markdown, r.Markdown, style)
}
