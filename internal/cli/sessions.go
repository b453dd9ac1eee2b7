package cli

import (
	"bufio"
	"context"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/answer/session"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/price"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/term"
)

func sessionsCommand() *cli.Command {
	return &cli.Command{
		Name: "sessions", Category: groupRead, Usage: "List sessions, the last active first",
		Description: "A filter chooses a session by any of its turns. Its title and figures are always those of the whole session.\n\n" +
			"git diary sessions -n 10\ngit diary sessions --branch fix/rounding\ngit diary show 0d5e41aa",
		Flags:  filterFlags(&cli.IntFlag{Name: "limit", Aliases: []string{"n"}, Usage: "at most `N` sessions; 0 is all"}, privateFlag(), jsonFlag()),
		Action: noArguments(runSessions),
	}
}

func runSessions(ctx context.Context, c *commandLine) error {
	x, f, err := c.query(ctx)
	if err != nil {
		return err
	}
	var out *bufio.Writer
	var list *view.List
	var total price.Cost
	opts, partial := c.listDisplay(x), false
	for s, err := range session.List(ctx, x, f) {
		if err != nil {
			return err
		}
		if out == nil {
			if !c.Bool("json") {
				c.page(ctx)
			}
			out = bufio.NewWriterSize(c.stdout, 32<<10)
			list = view.NewList(out, opts)
		}
		partial = partial || exceeds(s, f)
		if c.Bool("json") {
			err = term.WriteJSON(out, s.Summary())
		} else {
			total.Add(s.Cost())
			err = list.AddSession(s)
		}
		if err != nil {
			return err
		}
	}
	if out == nil {
		c.note("No sessions match. `git diary backfill` records past ones, and `git diary log` lists all entries.")
		return nil
	}
	footer := ""
	if partial && !c.Bool("json") {
		footer = opts.Style.Dim(opts.Lang.T("The figures are those of whole sessions, also of their turns outside the filter.",
			"수치는 필터 밖의 턴을 포함한 세션 전체의 것입니다.")) + "\n"
	}
	if !total.IsZero() {
		footer += opts.CostFooter(total)
	}
	if footer != "" {
		fmt.Fprint(out, "\n"+footer)
	}
	return out.Flush()
}

// exceeds reports whether a session may have a turn that a filter does not choose.
func exceeds(s session.Session, f index.Filter) bool {
	byEntry := f.Category != "" || f.Kinds != nil
	return len(s.Rows) > 1 && byEntry || slices.ContainsFunc(s.Rows, func(row index.Row) bool {
		return !f.InPeriod(row.Time) || !f.AdmitsBranch(row.Branch) || f.Project != "" && row.Project != s.Project
	})
}
