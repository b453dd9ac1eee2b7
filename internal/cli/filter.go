package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/when"
)

// filterFlags returns a command's own flags, followed by those that [commandLine.filter] reads.
func filterFlags(own ...cli.Flag) []cli.Flag {
	return append(own,
		&cli.StringFlag{Name: "project", Aliases: []string{"p"}, Usage: "only this project, by `NAME` or origin"},
		&cli.StringFlag{Name: "category", Aliases: []string{"c"}, Usage: "only this category `NAME`, such as bugfix"},
		&cli.StringFlag{Name: "agent", Usage: "only this `AGENT`: " + agent.Or(all.Agents().Names(agent.Git))},
		&cli.StringFlag{Name: "member", Usage: "only the member with this `ID`"},
		&cli.StringSliceFlag{Name: "kind", Usage: "only this `KIND`: " + kindNames()},
		&cli.StringFlag{Name: "session", Usage: "only the session whose id starts with `ID`"},
		&cli.StringFlag{Name: "branch", Usage: "only this branch `NAME`, or those that match a glob such as 'feature/*'"},
		&cli.StringFlag{Name: "pr", Usage: "only the work on the pull request with this `NUMBER`"},
		&cli.StringFlag{Name: "ticket", Usage: "only the work on the ticket with this `ID`, such as ABC-123"},
		&cli.StringFlag{Name: "diary", Usage: "only what this diary `NAME` holds"},
		&cli.IntFlag{Name: "days", Usage: "the last `N` days, today included", DefaultText: "none"},
		&cli.StringFlag{Name: "month", Aliases: []string{"m"}, Usage: "one month, as `YYYY-MM`"},
		&cli.StringFlag{Name: "from", Aliases: []string{"since"}, Usage: "the first day, as `YYYY-MM-DD`"},
		&cli.StringFlag{Name: "to", Aliases: []string{"until"}, Usage: "the last day, as `YYYY-MM-DD`"},
	)
}

// limitFlag is read by [commandLine.filter], as is [privateFlag].
func limitFlag(usual int) cli.Flag {
	return &cli.IntFlag{Name: "limit", Aliases: []string{"n"}, Value: usual, Usage: "at most `N` entries; 0 is all"}
}

func privateFlag() cli.Flag {
	return &cli.BoolFlag{Name: "private", Usage: "include the reflections that an agent marked private"}
}

func kindNames() string {
	return strings.Join(lists.Map(entry.Kinds(), func(kind entry.Kind) string { return string(kind) }), ", ")
}

// filter reads [filterFlags]. Without a period, From and To are zero.
func (c *commandLine) filter() (f index.Filter, err error) {
	if err := c.app.NeedDays(); err != nil {
		return f, err
	}
	f = index.Filter{
		Project: c.String("project"), Category: c.String("category"), Agent: c.String("agent"), Member: c.String("member"),
		Session: c.String("session"), Branch: c.String("branch"), Diary: strings.ToLower(c.String("diary")),
		Private: c.Bool("private"), Limit: c.Int("limit"),
	}
	if err := index.CheckBranch(f.Branch); err != nil {
		return f, usagef("--branch %v", err)
	}
	if f.Limit < 0 {
		return f, usagef("-n cannot be %d: give a number of entries, or 0 for all", f.Limit)
	}
	for _, names := range c.StringSlice("kind") {
		for name := range strings.SplitSeq(names, ",") {
			kind := entry.Kind(strings.ToLower(strings.TrimSpace(name)))
			if !slices.Contains(entry.Kinds(), kind) {
				return f, usagef("%q is not a kind: use %s", name, kindNames())
			}
			f.Kinds = append(f.Kinds, kind)
		}
	}
	if f.From, f.To, err = c.filterPeriod(); err != nil || !c.IsSet("pr") && !c.IsSet("ticket") {
		return f, err
	}
	return c.filterPieces(c.Context.Context, f)
}

func (c *commandLine) filterPeriod() (from, to time.Time, err error) {
	days, month, dates := c.IsSet("days"), c.IsSet("month"), c.IsSet("from") || c.IsSet("to")
	switch {
	case days && month, days && dates, month && dates:
		return from, to, usagef("give one period: --days N, --month YYYY-MM, or --from and --to YYYY-MM-DD")
	case days:
		const longest = 1_000_000
		if c.Int("days") < 1 {
			return from, to, usagef("--days cannot be %d: give 1 or more, as in --days 7", c.Int("days"))
		}
		from, to = c.lastDays(min(c.Int("days"), longest))
		return from, to, nil
	case month:
		first, err := time.Parse("2006-1", strings.TrimSpace(c.String("month")))
		if err != nil {
			return from, to, usagef("--month cannot be %q: use YYYY-MM, as in %s", c.String("month"), c.app.Now().Format("2006-01"))
		}
		return when.Day(first.Year(), first.Month(), 1), when.Day(first.Year(), first.Month()+1, 1), nil
	}
	from, badFrom := c.filterDay("from", 0)
	to, badTo := c.filterDay("to", 1)
	err = cmp.Or(badFrom, badTo)
	if err == nil && !to.IsZero() && !from.Before(to) {
		err = usagef("--from %s is after --to %s: give the earlier day first", c.String("from"), c.String("to"))
	}
	return from, to, err
}

// filterDay returns the start of a flag's day, or of a later one.
func (c *commandLine) filterDay(flag string, later int) (time.Time, error) {
	if !c.IsSet(flag) {
		return time.Time{}, nil
	}
	text := strings.ToLower(strings.TrimSpace(c.String(flag)))
	day, err := time.Parse("2006-1-2", text)
	switch {
	case text == "today":
		day = c.app.Now()
	case text == "yesterday":
		day, later = c.app.Now(), later-1
	case err != nil:
		return day, usagef("--%s cannot be %q: use YYYY-MM-DD, as in %s", flag, c.String(flag), c.app.Now().Format(time.DateOnly))
	}
	return when.Day(day.Year(), day.Month(), day.Day()+later), nil
}

// index returns the index, once it is sure that --diary names a diary.
func (c *commandLine) index(ctx context.Context) (*index.Index, error) {
	if c.String("diary") != "" {
		if _, err := c.app.Diary(ctx, c.diaryName()); err != nil {
			return nil, err
		}
	}
	return c.app.Index(ctx)
}

// query returns the index, and what the flags choose from it.
func (c *commandLine) query(ctx context.Context) (*index.Index, index.Filter, error) {
	f, err := c.filter()
	if err != nil {
		return nil, f, err
	}
	x, err := c.index(ctx)
	return x, f, err
}

// listDisplay is [commandLine.display] for lists, which name the member if there are several.
func (c *commandLine) listDisplay(x *index.Index) view.Options {
	opts := c.display()
	opts.ShowMember = x.Shared()
	return opts
}

// openEnded lets tomorrow's entries into the last so many days, for a command that keeps running.
func (c *commandLine) openEnded(f index.Filter) index.Filter {
	if c.IsSet("days") {
		f.To = time.Time{}
	}
	return f
}

// lastDays returns the period that ends with today.
func (c *commandLine) lastDays(n int) (from, to time.Time) { return index.LastDays(c.app.Now(), n) }

// diaryFlag is read by [commandLine.diaryName] or [commandLine.diaryOrAll].
func diaryFlag(usual string) cli.Flag {
	return &cli.StringFlag{Name: "diary", Value: usual, Usage: "the diary's `NAME`"}
}

func (c *commandLine) diaryName() string {
	return cmp.Or(c.diaryOrAll(), diary.Personal)
}

// diaryOrAll is "" without --diary.
func (c *commandLine) diaryOrAll() string { return strings.ToLower(c.String("diary")) }
