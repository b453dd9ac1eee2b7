package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/text/term"
)

func scrubCommand() *cli.Command {
	return &cli.Command{
		Name: "scrub", Category: groupTrust, Usage: "Mask a leaked text in all your entries and their history",
		Description: "Asks for the text, or reads it from standard input, so that it stays out of your shell's history.\n" +
			"The rest of each entry is kept. Your other machines mask it too from their next sync on.\n\n" +
			"git diary scrub\ngit diary scrub --yes < leaked.txt",
		Flags:  []cli.Flag{yesFlag(), dryRunFlag()},
		Action: action(runScrub),
	}
}

func teamScrubCommand() *cli.Command {
	return &cli.Command{
		Name: "scrub", Usage: "Mask a leaked text in every member's entries",
		Description: "As `git diary scrub`, and each member's next sync masks the text in their own log. It is for a lead or an\n" +
			"admin. It exits with 1, and `git diary status` names them, while some members have yet to.",
		Flags:  []cli.Flag{diaryFlag(teamDiary), yesFlag(), dryRunFlag()},
		Action: action(runTeamScrub),
	}
}

func runScrub(ctx context.Context, c *commandLine) error {
	plan, err := c.planScrub(ctx, "")
	if err != nil {
		return err
	}
	question := "No entry of yours holds that text. Mask it from now on?"
	if len(plan.Entries) > 0 {
		question = fmt.Sprintf("Mask it in %s and their history, for good?", plural(len(plan.IDs()), "entry", "entries"))
	}
	err = c.erase(ctx, plan, question, func() { scrubReport(c, plan) })
	if len(plan.Teammates) > 0 {
		c.note("Your teammates' entries keep it: a lead or an admin masks it in those with `git diary team scrub`.")
	}
	return err
}

func runTeamScrub(ctx context.Context, c *commandLine) error {
	name, err := c.team(ctx)
	if err != nil {
		return err
	}
	plan, err := c.planScrub(ctx, name)
	if err != nil {
		return err
	}
	err = c.erase(ctx, plan, "Mask it in every member's entries and their history, for good?", func() { scrubReport(c, plan) })
	if err != nil || c.Bool("dry-run") {
		return err
	}
	return c.app.Scrubbed(ctx, name)
}

// planScrub reads the text, and says where it is.
func (c *commandLine) planScrub(ctx context.Context, team string) (*app.Erasure, error) {
	if c.NArg() > 0 {
		return nil, usagef("give the text on standard input, so that it stays out of your shell's history")
	}
	if err := c.app.Ready(ctx); err != nil {
		return nil, err
	}
	text, err := scrubText(c)
	if err != nil {
		return nil, err
	}
	plan, err := c.app.PlanScrub(ctx, app.Scrub{Text: text, Team: team, Offline: c.Bool("dry-run")})
	if err != nil {
		return nil, err
	}
	if plan.RaisesFormat {
		c.note("This raises the team's format: a member with an earlier release must upgrade before they can sync again.")
	}
	if c.Bool("dry-run") || !c.Bool("yes") {
		// Without titles, which could show the text again.
		c.say("The text is in %s of yours.", plural(len(plan.IDs()), "entry", "entries"))
		for _, held := range plan.Entries {
			c.say("%s  %s", held.ID, held.Diary)
		}
	}
	for _, holder := range plan.Teammates {
		c.say("It is in %s of %s, in diary %s.", plural(holder.Entries, "entry", "entries"), holder.Member, holder.Diary)
	}
	return plan, nil
}

func scrubReport(c *commandLine, plan *app.Erasure) {
	if len(plan.Entries) == 0 {
		c.say("No entry of yours on this machine holds that text. It will be masked from now on.")
		return
	}
	c.say("Masked the text in %s on this machine, history included. It stays masked from now on.", plural(len(plan.IDs()), "entry", "entries"))
	c.note("%s, and the agent's own transcript is untouched. If it is a credential, revoke it.", beyondRecall)
}

func scrubText(c *commandLine) (string, error) {
	if term.IsTerminal(c.stdin) {
		text, err := c.askSecret("The text to mask (not shown)")
		return strings.TrimSpace(string(text)), err
	}
	text, err := c.readText("-")
	return strings.TrimSpace(text), err
}
