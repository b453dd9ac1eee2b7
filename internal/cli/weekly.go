package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/answer/report"
	"github.com/git-diary/git-diary/internal/store/index"
)

func weeklyCommand() *cli.Command {
	return &cli.Command{
		Name: "weekly", Category: groupRead, Usage: "Write the report of a week, day by day", ArgsUsage: "[DATE]",
		Description: "Covers Monday to Sunday of this week, of the week that holds DATE, or with `last` of last week.\n\n" +
			"git diary weekly\ngit diary weekly last --hours\ngit diary weekly 2026-07-01 -o weekly/",
		Flags:  withoutPeriod(reportFlags(allMembersFlag(), clientSafeFlag())),
		Action: action(runWeekly),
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

func runWeekly(ctx context.Context, c *commandLine) error {
	r, name, err := c.weeklyRequest()
	if err != nil {
		return err
	}
	r.options.Layout = report.ByDay
	return c.writeReport(ctx, r, name)
}

// weeklyRequest also names the week, as in W27_2026-06-29.
func (c *commandLine) weeklyRequest() (r documentRequest, name string, err error) {
	if err := c.wantArgs(0, 1); err != nil {
		return r, "", err
	}
	if r, err = c.document(); err != nil {
		return r, "", err
	}
	if r.hasPeriod() {
		return r, "", usagef("give one period: `%s YYYY-MM-DD` takes a day of its week, and `git diary report` any period", c.Command.HelpName)
	}
	day := time.Now()
	switch given := strings.ToLower(strings.TrimSpace(c.Args().First())); given {
	case "", "today":
	case "yesterday":
		day = day.AddDate(0, 0, -1)
	case "last":
		day = day.AddDate(0, 0, -7)
	default:
		if day, err = time.Parse("2006-1-2", given); err != nil {
			return r, "", usagef("%q is not a date: use YYYY-MM-DD, as in %s", c.Args().First(), time.Now().Format(time.DateOnly))
		}
	}
	monday := day.Day() - (int(day.Weekday())+6)%7
	r.filter.From, r.filter.To = index.Day(day.Year(), day.Month(), monday), index.Day(day.Year(), day.Month(), monday+7)
	_, week := day.ISOWeek()
	return r, fmt.Sprintf("W%02d_%s", week, r.filter.From.Format(time.DateOnly)), nil
}
