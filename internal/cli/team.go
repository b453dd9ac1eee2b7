package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/text/term"
	"github.com/git-diary/git-diary/sync"
	"github.com/git-diary/git-diary/team"
)

// teamDiary is the usual name of a team's diary.
const teamDiary = "team"

func teamCommand() *cli.Command {
	return &cli.Command{
		Name: "team", Category: groupShare, Usage: "Share a diary with other people",
		Description: "Bare, it is `team stats`.",
		Flags:       documentFlags(), Action: action(runTeam),
		Subcommands: slices.Concat(teamJoinCommands(), teamShareCommands(), []*cli.Command{teamScrubCommand()}, teamReportCommands(), teamRosterCommands()),
	}
}

func runTeam(ctx context.Context, c *commandLine) error {
	if _, noTeam := c.team(ctx); c.NArg() > 0 || noTeam != nil && c.NumFlags() == 0 {
		return runGroup(ctx, c)
	}
	return document(runTeamStats)(ctx, c)
}

func teamJoinCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "init", Aliases: []string{"join"}, Usage: "Found a team on an empty remote, or ask to join the one that is there",
		Description: "git diary team init --repo git@example.com:acme/diary.git --name alice --encrypt",
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "repo", Usage: "the `URL` of the team's repository"},
			&cli.StringFlag{Name: "name", Usage: "your `ID` in the team", DefaultText: "from your name"},
			&cli.StringFlag{Name: "email", Usage: "your `ADDRESS` in commits", DefaultText: "git's user.email"},
			&cli.BoolFlag{Name: "encrypt", Usage: "found an encrypted team; refuse to join any other"},
			&cli.StringFlag{Name: "trust", Usage: "join only a team that the key with this `FINGERPRINT` has signed for"},
			keyFlag(), diaryFlag(teamDiary), noInstallFlag(), noStepsFlag(), yesFlag(),
		},
		Action: takes(0, 1, runTeamInit),
	}, {
		Name: "members", Usage: "List the members, their last syncs, and who is waiting",
		Flags: []cli.Flag{
			diaryFlag(teamDiary), jsonFlag(), &cli.BoolFlag{Name: "offline", Usage: "do not ask the remote who is waiting"},
		},
		Action: noArguments(runMembers),
	}}
}

// team names the diary that --diary names, or else the only one that is a team's.
func (c *commandLine) team(ctx context.Context) (string, error) {
	teams, err := c.app.Teams(ctx, "")
	switch {
	case err != nil:
		return "", err
	case slices.Contains(teams, c.diaryName()):
		return c.diaryName(), nil
	case len(teams) == 0:
		return "", errors.New("you are in no team: found or join one with `git diary team init --repo URL`")
	case c.IsSet("diary"):
		return "", fmt.Errorf("you have no team whose diary is called %q: `git diary status` lists the diaries", c.diaryName())
	case len(teams) > 1:
		return "", usagef("you are in several teams: choose one with --diary; `git diary status` lists them")
	}
	return teams[0], nil
}

func runTeamInit(ctx context.Context, c *commandLine) error {
	url := cmp.Or(c.String("repo"), c.Args().First())
	if url == "" {
		return usagef("give the team's repository with --repo URL; to found a team, an empty one")
	}
	return c.initTeam(ctx, url, c.diaryName(), strings.ToLower(strings.TrimSpace(c.String("name"))))
}

func (c *commandLine) initTeam(ctx context.Context, url, name, member string) (err error) {
	remote := diary.Remote{URL: url, JoinAs: member}
	err = errors.Join(sync.CheckURL(url), team.CheckID(name), team.CheckID(cmp.Or(member, "derived")))
	if c.IsSet("trust") && err == nil {
		remote.Trust, err = diary.ParseFingerprint(c.String("trust"))
	}
	if name == diary.Personal {
		err = errors.New("your personal diary cannot be a team's: choose another name with --diary")
	}
	if err != nil {
		return usageError{err}
	}
	if err := c.identify(ctx, "", member); err != nil {
		return err
	}
	first := !c.app.HasDiary(diary.Personal)
	if first {
		if err := c.setUp(ctx, diary.Plan{Name: diary.Personal, Settings: team.Settings{Signed: true, Encrypted: c.Bool("encrypt")}}); err != nil {
			return err
		}
		if !c.Bool("no-install") {
			_, err = c.offerInstall(ctx)
		}
	}
	plan := diary.Plan{Name: name, Member: member, Settings: team.Settings{Signed: true, Encrypted: c.Bool("encrypt"), Team: true}}
	result, failure := c.connect(ctx, plan, remote)
	if first { // only now is it known whether the team has turns of the user's
		err = errors.Join(err, c.offerSteps(ctx, first))
	}
	if failure != nil {
		return errors.Join(err, failure)
	}
	if result.Founded {
		key, _ := c.app.OwnKeys(ctx) // it has just signed
		c.say("\nYou are the team's admin. Each teammate runs:")
		c.say("  git diary team join --repo %s --name NAME --trust %s", sync.Display(url), key[0].Fingerprint())
	}
	if routes := slices.DeleteFunc(c.app.Routes(ctx), func(route diary.Route) bool { return route.Diary != name }); len(routes) > 0 {
		c.say("\nAs before, the team gets:")
		for _, route := range routes {
			c.say("  %s", c.describeRoute(route))
		}
		return err
	}
	share := "git diary team share"
	if name != teamDiary {
		share += " --diary " + name
	}
	c.say("\nNothing goes to the team until you run, in a project: %s", share)
	return err
}

func runMembers(ctx context.Context, c *commandLine) error {
	name, err := c.team(ctx)
	if err != nil {
		return err
	}
	members, err := c.app.Members(ctx, name, !c.Bool("offline"))
	if err != nil {
		return err
	}
	table := term.Table{Style: c.style(), Columns: []term.Column{
		{Header: "Member", Paint: c.style().Cyan}, {Header: "Name"}, {Header: "Role"}, {Header: "Commits", Right: true}, {Header: "Last sync"}, {Header: "Keys"},
	}}
	return printTable(c, members, table, func(m diary.Member) []string {
		role, synced := string(m.Role), "never"
		if m.Status != diary.Active {
			role = m.Status
		}
		if !m.LastSync.IsZero() {
			synced = c.app.Ago(m.LastSync)
		}
		return []string{m.ID, m.Name, role, fmt.Sprint(m.Commits), synced, strings.Join(m.Keys, " ")}
	})
}
