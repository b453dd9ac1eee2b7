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
	"github.com/git-diary/git-diary/internal/answer/session"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/term"
)

func showCommand() *cli.Command {
	return &cli.Command{
		Name: "show", Category: groupRead, Usage: "Show an entry, or a session as a conversation", ArgsUsage: "[ID]",
		Description: "The start of an entry's or a session's id is enough. Without one, shows the newest entry.\n\n" +
			"git diary show 3f9c2a7b\ngit diary show 3f9c2a7b --steps\ngit diary show 3f9c2a7b --patch | git apply\n" +
			"git diary show 0d5e41aa\ngit diary show --session 0d5e --patch\ngit diary show 3f9c2a7b --history",
		Flags: filterFlags(
			stepsFlag("show each turn whole, with diffs and output"),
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
	item, s, err := toShow(ctx, c, x, f)
	switch {
	case s != nil && c.Bool("history"):
		return usagef("a session has no history of its own: give the id of one of its entries, from `git diary log --session %s`", term.Line(s.Short))
	case s != nil:
		return showSession(ctx, c, x, *s)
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
	return showInSession(ctx, c, x, item, f)
}

// toShow returns the entry or the session that the argument names. A session's whole id beats
// an entry's start, which beats a session's start.
func toShow(ctx context.Context, c *commandLine, x *index.Index, f index.Filter) (index.Item, *session.Session, error) {
	id := strings.TrimSpace(c.Args().First())
	item, err := entryToShow(ctx, c, x, f)
	_, several := errors.AsType[*index.AmbiguousError](err)
	missing := errors.Is(err, index.ErrNotFound)
	failed := err != nil && !missing && !several
	if id == "" || item.Entry != nil && item.ID == id || f.Session != "" || failed {
		return item, nil, err
	}
	f.Steps = f.Steps || !c.Bool("json") // they put a conversation in order
	s, noSession := session.Named(ctx, x, id, f)
	if missing && errors.Is(noSession, session.ErrNotFound) && f.Kinds == nil {
		f.Kinds = []entry.Kind{entry.KindJournal, entry.KindReflection, entry.KindMessage} // they may be all that it has
		s, noSession = session.Named(ctx, x, id, f)
	}
	switch {
	case noSession == nil && (missing || s.ID == id):
		return index.Item{}, &s, nil
	case noSession == nil && err == nil:
		c.atClose = append(c.atClose, func() { c.note("A session's id starts like that too: git diary show %s", s.ID) })
	case missing && errors.Is(noSession, session.ErrNotFound):
		return item, nil, fmt.Errorf("%w or session as %q: `git diary log` and `git diary sessions` show the ids", index.ErrNotFound, id)
	case missing:
		return item, nil, noSession
	}
	return item, nil, err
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
