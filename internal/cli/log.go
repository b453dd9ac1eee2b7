package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/index"
)

func logCommand() *cli.Command {
	return &cli.Command{
		Name: "log", Aliases: []string{"filter"}, Category: groupRead, Usage: "List entries, newest first",
		Description: "git diary log -n 20\ngit diary log -p shop --days 7\ngit diary log --follow",
		Flags: filterFlags(
			limitFlag(0),
			&cli.BoolFlag{Name: "reverse", Usage: "oldest first"},
			&cli.BoolFlag{Name: "follow", Aliases: []string{"f"}, Usage: "show the last 10 entries, then each new one as it comes"},
			privateFlag(), jsonFlag(),
		),
		Action: noArguments(runLog),
	}
}

func runLog(ctx context.Context, c *commandLine) error {
	x, f, err := c.query(ctx)
	if err != nil {
		return err
	}
	if c.Bool("follow") {
		return followLog(ctx, c, x, c.openEnded(f))
	}
	if c.Bool("reverse") {
		if f, err = oldestFirst(ctx, x, f); err != nil {
			return err
		}
	}
	shown, err := c.listEntries(ctx, x, f)
	if err != nil || shown > 0 {
		return err
	}
	if all, err := index.Collect(x.Rows(ctx, index.Filter{Limit: 1})); err == nil && len(all) == 0 {
		c.note("No entries yet. Work with your agent, record past sessions with `git diary backfill`, or write a note with `git diary write -m TEXT`.")
	} else {
		c.note("No entries match.")
	}
	return nil
}

// oldestFirst turns a filter round. As in git, its limit still keeps the newest entries.
func oldestFirst(ctx context.Context, x *index.Index, f index.Filter) (index.Filter, error) {
	f.Oldest = true
	if f.Limit == 0 {
		return f, nil
	}
	summary, err := x.Summary(ctx, f)
	if err == nil {
		f.Offset = max(summary.Totals.Entries-f.Limit, 0)
	}
	return f, err
}

// listEntries prints what a filter chooses, as a list or as JSON, and returns how many that were.
func (c *commandLine) listEntries(ctx context.Context, x *index.Index, f index.Filter) (shown int, err error) {
	if c.Bool("json") {
		for item, err := range x.Entries(ctx, f) {
			if err != nil {
				return shown, err
			}
			if err := c.json(item); err != nil {
				return shown, err
			}
			shown++
		}
		return shown, nil
	}
	var list *rowList
	var out *bufio.Writer
	opts := c.listDisplay(x)
	for row, err := range x.Rows(ctx, f) {
		if err != nil {
			return shown, err
		}
		shown++
		if list == nil {
			c.page(ctx)
			out = bufio.NewWriterSize(c.stdout, 32<<10)
			list = &rowList{list: view.NewList(out, opts)}
		}
		if err := list.add(row); err != nil {
			return shown, err
		}
	}
	if out == nil {
		return 0, nil
	}
	return shown, out.Flush()
}

// rowList prints rows through one entry, which holds what a list shows of each.
type rowList struct {
	list  *view.List
	entry entry.Entry
}

func (l *rowList) add(row index.Row) error {
	l.entry = entry.Entry{
		ID: row.ID, Kind: row.Kind, Time: row.Time, Project: row.Project, Title: row.Title, Commits: row.Commits,
		Files: append(l.entry.Files[:0], entry.File{Added: row.Added, Removed: row.Removed}),
	}
	item := index.Item{Diary: row.Diary, Member: row.Member, Entry: &l.entry}
	if len(row.Matched) == 0 {
		return l.list.Add(item)
	}
	return l.list.Add(item, strings.Join(row.Matched, ", "))
}

// follow calls show now, and whenever the diaries have changed. An interrupt is how it ends.
func follow(ctx context.Context, x *index.Index, show func(first bool) error) error {
	err := show(true)
	for err == nil && ctx.Err() == nil {
		var changed bool
		select {
		case <-ctx.Done():
		case <-time.After(500 * time.Millisecond):
			changed, err = x.Refresh(ctx)
		}
		if changed && err == nil {
			err = show(false)
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// followLog remembers every entry that it has met: a sync or a long turn brings entries that are not the newest.
func followLog(ctx context.Context, c *commandLine, x *index.Index, f index.Filter) error {
	tail := 10
	if c.IsSet("limit") {
		tail = f.Limit
	}
	f.Limit = 0
	list := &rowList{list: view.NewList(c.stdout, c.listDisplay(x))}
	met := map[[2]string]bool{}
	return follow(ctx, x, func(first bool) error {
		fresh, err := unmet(ctx, x, f, met)
		if first && tail > 0 {
			fresh = fresh[:min(len(fresh), tail)]
		}
		for _, row := range slices.Backward(fresh) {
			err = cmp.Or(err, followed(ctx, c, x, list, row))
		}
		return err
	})
}

func unmet(ctx context.Context, x *index.Index, f index.Filter, met map[[2]string]bool) (fresh []index.Row, err error) {
	for row, err := range x.Rows(ctx, f) {
		if err != nil {
			return nil, err
		}
		if key := [2]string{row.Member, row.ID}; !met[key] {
			met[key], fresh = true, append(fresh, row)
		}
	}
	return fresh, nil
}

func followed(ctx context.Context, c *commandLine, x *index.Index, list *rowList, row index.Row) error {
	if !c.Bool("json") {
		return list.add(row)
	}
	item, err := x.Get(ctx, row.ID, index.Filter{Diary: row.Diary, Member: row.Member, Kinds: []entry.Kind{row.Kind}, Private: true})
	if errors.Is(err, index.ErrNotFound) {
		return nil // it was erased this very moment
	} else if err != nil {
		return err
	}
	return c.json(item)
}
