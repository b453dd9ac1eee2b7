package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/answer/report"
	"github.com/git-diary/git-diary/internal/answer/work"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/text/term"
	"github.com/git-diary/git-diary/internal/text/when"
)

func standupCommand() *cli.Command {
	return &cli.Command{
		Name: "standup", Category: groupRead, Usage: "Say what you did since the last day with work, and what is open",
		Description: "Covers the last day before today on which you worked, and the time since, unless you give a period.\n\n" +
			"git diary standup\ngit diary standup -p shop\ngit diary standup --days 3 --write",
		Flags:  reportFlags(allMembersFlag(), clientSafeFlag()),
		Action: noArguments(document(runStandup)),
	}
}

func runStandup(ctx context.Context, c *commandLine, r documentRequest) error {
	return c.writeBuilt(ctx, r, "standup", func(ctx context.Context, s work.Sources, f index.Filter, o report.Options) (*report.Report, error) {
		return report.BuildStandup(ctx, s, f, o, c.app.Now())
	})
}

func weeklyCommand() *cli.Command {
	return &cli.Command{
		Name: "weekly", Category: groupRead, Usage: "Write the report of a week, day by day", ArgsUsage: "[DATE]",
		Description: "Covers Monday to Sunday of this week, of the week that holds DATE, or with `last` of last week.\n\n" +
			"git diary weekly\ngit diary weekly last --hours\ngit diary weekly 2026-07-01 -o weekly/",
		Flags:  withoutPeriod(reportFlags(allMembersFlag(), clientSafeFlag())),
		Action: takes(0, 1, document(runWeekly)),
	}
}

// withoutPeriod hides the flags of a period. They are still read, to be refused with a hint.
func withoutPeriod(flags []cli.Flag) []cli.Flag {
	for _, flag := range flags {
		switch flag := flag.(type) {
		case *cli.IntFlag:
			flag.Hidden = flag.Name == "days"
		case *cli.StringFlag:
			flag.Hidden = flag.Name == "month" || flag.Name == "from" || flag.Name == "to"
		}
	}
	return flags
}

func runWeekly(ctx context.Context, c *commandLine, r documentRequest) error {
	name, err := c.chooseWeek(&r)
	if err != nil {
		return err
	}
	r.options.Layout = report.ByDay
	return c.writeReport(ctx, r, name)
}

// chooseWeek sets the period, and names it, as in W27_2026-06-29.
func (c *commandLine) chooseWeek(r *documentRequest) (name string, err error) {
	if r.filter.HasPeriod() {
		return "", usagef("give one period: `%s YYYY-MM-DD` takes a day of its week, and `git diary report` any period", c.Command.HelpName)
	}
	day := c.app.Now()
	switch given := strings.ToLower(strings.TrimSpace(c.Args().First())); given {
	case "", "today":
	case "yesterday":
		day = day.AddDate(0, 0, -1)
	case "last":
		day = day.AddDate(0, 0, -7)
	default:
		if day, err = time.Parse("2006-1-2", given); err != nil {
			return "", usagef("%q is not a date: use YYYY-MM-DD, as in %s", c.Args().First(), c.app.Now().Format(time.DateOnly))
		}
	}
	monday := day.Day() - (int(day.Weekday())+6)%7
	r.filter.From, r.filter.To = when.Day(day.Year(), day.Month(), monday), when.Day(day.Year(), day.Month(), monday+7)
	_, week := day.ISOWeek()
	return fmt.Sprintf("W%02d_%s", week, r.filter.From.Format(time.DateOnly)), nil
}

func statsCommand() *cli.Command {
	return &cli.Command{
		Name: "stats", Category: groupRead, Usage: "Show totals, and what the work went into",
		Description: "Covers all time, unless you give a period.\n\n" +
			"git diary stats\ngit diary stats --month 2026-07 -p shop\ngit diary stats --json",
		Flags:  documentFlags(allMembersFlag()),
		Action: noArguments(document(runStats)),
	}
}

func runStats(ctx context.Context, c *commandLine, r documentRequest) error {
	x, err := c.index(ctx)
	if err != nil {
		return err
	}
	stats, err := report.BuildStats(ctx, x, r.filter, r.options)
	switch {
	case err != nil:
		return err
	case r.format == "" && r.output == "":
		return stats.Draw(c.stdout, c.style(), term.Width(c.stdout))
	case r.format == "":
		r.format = report.Markdown
	}
	if stats.IsEmpty() {
		c.note("No entries match.")
	}
	return c.deliver(ctx, r, "stats", func(w io.Writer) error { return stats.Write(w, r.format) })
}

const teamScope = "Covers what the team's diary held at the last `git diary sync`, and nothing that you keep to yourself."

func teamReportCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "stats", Usage: "Show the team's totals, by project and member", Description: teamScope,
		Flags: documentFlags(), Action: noArguments(document(runTeamStats)),
	}, {
		Name: "weekly", Usage: "Write the team's report of a week", ArgsUsage: "[DATE]", Description: teamScope,
		Flags: withoutPeriod(reportFlags()), Action: takes(0, 1, document(runTeamWeekly)),
	}, {
		Name: "monthly", Usage: "Write the team's report of this month, or of another period", Description: teamScope,
		Flags: reportFlags(), Action: action(document(runTeamMonthly)),
	}}
}

func runTeamStats(ctx context.Context, c *commandLine, r documentRequest) error {
	if err := c.widenToTeam(ctx, &r); err != nil {
		return err
	}
	return runStats(ctx, c, r)
}

func runTeamWeekly(ctx context.Context, c *commandLine, r documentRequest) error {
	name, err := c.chooseWeek(&r)
	if err != nil {
		return err
	}
	if err := c.widenToTeam(ctx, &r); err != nil {
		return err
	}
	return c.writeReport(ctx, r, "team-"+name)
}

func runTeamMonthly(ctx context.Context, c *commandLine, r documentRequest) error {
	if c.NArg() > 0 {
		return usagef("give the month with its flag: git diary team monthly --month YYYY-MM")
	}
	if err := c.widenToTeam(ctx, &r); err != nil {
		return err
	}
	if year, month, _ := c.app.Now().Date(); !r.filter.HasPeriod() {
		r.filter.From, r.filter.To = when.Day(year, month, 1), when.Day(year, month+1, 1)
	}
	name := "team"
	if !r.filter.From.IsZero() {
		name += r.filter.From.Format("-2006-01")
	}
	return c.writeReport(ctx, r, name)
}

// widenToTeam turns a request to all members of one team's diary. A team's
// report is passed around, so personal entries must stay out of it.
func (c *commandLine) widenToTeam(ctx context.Context, r *documentRequest) error {
	teams, err := c.app.Teams(ctx, "")
	switch {
	case err != nil:
		return err
	case r.filter.Diary != "":
	case len(teams) == 0:
		return errors.New("you are in no team: found or join one with `git diary team init --repo URL --name MEMBER`")
	case len(teams) > 1:
		return usagef("you are in several teams: choose one with --diary (%s)", strings.Join(teams, ", "))
	default:
		r.filter.Diary = teams[0]
	}
	r.filter.Own, r.options.Layout = false, report.ByMember
	if r.filter.Diary != "team" {
		r.options.Team = r.filter.Diary
	}
	return nil
}
