package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/answer/report"
	"github.com/git-diary/git-diary/internal/store/index"
)

const teamScope = "Covers what the team's diary held at the last `git diary sync`, and nothing that you keep to yourself."

func teamStatsCommand() *cli.Command {
	return &cli.Command{
		Name: "stats", Usage: "Show the team's totals, by project and member", Description: teamScope,
		Flags: documentFlags(), Action: noArguments(runTeamStats),
	}
}

func teamWeeklyCommand() *cli.Command {
	return &cli.Command{
		Name: "weekly", Usage: "Write the team's report of a week", ArgsUsage: "[DATE]", Description: teamScope,
		Flags: withoutPeriod(reportFlags()), Action: action(runTeamWeekly),
	}
}

func teamMonthlyCommand() *cli.Command {
	return &cli.Command{
		Name: "monthly", Usage: "Write the team's report of this month, or of another period", Description: teamScope,
		Flags: reportFlags(), Action: action(runTeamMonthly),
	}
}

func runTeamStats(ctx context.Context, c *commandLine) error {
	r, err := c.document()
	if err == nil {
		err = c.widenToTeam(ctx, &r)
	}
	if err != nil {
		return err
	}
	return c.writeStats(ctx, r)
}

func runTeamWeekly(ctx context.Context, c *commandLine) error {
	r, name, err := c.weeklyRequest()
	if err == nil {
		err = c.widenToTeam(ctx, &r)
	}
	if err != nil {
		return err
	}
	return c.writeReport(ctx, r, "team-"+name)
}

func runTeamMonthly(ctx context.Context, c *commandLine) error {
	if c.NArg() > 0 {
		return usagef("give the month with its flag: git diary team monthly --month YYYY-MM")
	}
	r, err := c.document()
	if err == nil {
		err = c.widenToTeam(ctx, &r)
	}
	if err != nil {
		return err
	}
	if year, month, _ := time.Now().Date(); !r.hasPeriod() {
		r.filter.From, r.filter.To = index.Day(year, month, 1), index.Day(year, month+1, 1)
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
