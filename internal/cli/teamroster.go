package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/team"
)

func teamRosterCommands() []*cli.Command {
	return []*cli.Command{{
		Name: "add-member", Usage: "Let in someone who has asked to join, or change a role",
		Description: "Anyone who can push can ask under any name, so check the key's fingerprint with the person.",
		Flags: []cli.Flag{
			memberFlag(), &cli.StringFlag{Name: "role", Usage: "`ROLE` member, lead or admin", DefaultText: "member"},
			&cli.StringFlag{Name: "key", Usage: "the `FINGERPRINT` that `git diary key` prints on their machine"},
			diaryFlag(teamDiary), yesFlag(),
		},
		Action: action(runAddMember),
	}, {
		Name: "remove-member", Usage: "End a membership; an encrypted team gets a new key",
		Flags: []cli.Flag{
			memberFlag(), &cli.BoolFlag{Name: "drop-log", Usage: "also erase all that they wrote, from the remote and every clone"},
			diaryFlag(teamDiary), yesFlag(),
		},
		Action: action(runRemoveMember),
	}, {
		Name: "rules", Usage: "Show or change the masks that every member applies", ArgsUsage: "[KEY [VALUE]]",
		Description: "KEY is redact.pattern, redact.path or redact.word, as in `git diary config`.\n\n" +
			"git diary team rules --add redact.word 'Project Falcon'\ngit diary team rules --unset redact.path 'secrets/**'",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "add", Usage: "add a rule"}, &cli.BoolFlag{Name: "unset", Usage: "remove a rule, or all of a key"},
			diaryFlag(teamDiary), jsonFlag(),
		},
		Action: takes(0, 2, runRules),
	}}
}

func memberFlag() cli.Flag { return &cli.StringFlag{Name: "name", Usage: "the member's `ID`"} }

func (c *commandLine) memberID() (string, error) {
	if err := c.wantArgs(0, 1); err != nil {
		return "", err
	}
	id := strings.ToLower(strings.TrimSpace(cmp.Or(c.String("name"), c.Args().First())))
	if id == "" {
		return "", usagef("say who, with --name ID; `git diary team members` lists them")
	}
	if err := team.CheckID(id); err != nil {
		return "", usageError{err}
	}
	return id, nil
}

func runAddMember(ctx context.Context, c *commandLine) error {
	id, err := c.memberID()
	if err != nil {
		return err
	}
	var role team.Role
	var fingerprint string
	if c.IsSet("role") {
		role, err = team.ParseRole(strings.ToLower(c.String("role")))
	}
	if c.IsSet("key") && err == nil {
		fingerprint, err = diary.ParseFingerprint(c.String("key"))
	}
	if err != nil {
		return usageError{err}
	}
	name, err := c.team(ctx)
	if err != nil {
		return err
	}
	role, admitted, err := c.app.AddMember(ctx, app.Admission{
		Team: name, ID: id, Role: role, Fingerprint: fingerprint,
		Vouch: func(requests []team.Request) (team.Request, error) { return c.chooseRequest(requests, id, fingerprint) },
	})
	if err != nil {
		return err
	}
	if admitted == "" {
		c.say("%s is in the team, as %s.", id, role)
		return nil
	}
	c.say("%s is in the team, with key %s.", id, admitted)
	c.say("Tell them to run `git diary sync`, and in each project to be shared, `git diary team share`.")
	return nil
}

// chooseRequest admits nobody unless the user has given or seen the fingerprint.
func (c *commandLine) chooseRequest(requests []team.Request, id, fingerprint string) (team.Request, error) {
	var keys []string
	for _, request := range requests {
		keys = append(keys, request.Fingerprint())
		if request.Fingerprint() == fingerprint {
			return request, nil
		}
	}
	switch {
	case len(requests) == 0:
		return team.Request{}, fmt.Errorf("%s has not asked to join: they first run `git diary team join --repo URL --name %[1]s`", id)
	case fingerprint != "":
		return team.Request{}, fmt.Errorf("%s has asked to join with key %s, not %s: check it with them", id, strings.Join(keys, " and "), fingerprint)
	case c.Bool("yes") || !c.interactive() || len(requests) > 1:
		return team.Request{}, usagef("add --key with the fingerprint that `git diary key` prints for %s; the request has %s", id, strings.Join(keys, " and "))
	}
	who := requests[0].Member
	return requests[0], c.confirm(fmt.Sprintf("%s <%s> asks to join as %s.\nDoes `git diary key` print %s on their machine?", who.Name, who.Email, id, keys[0]))
}

func runRemoveMember(ctx context.Context, c *commandLine) error {
	id, err := c.memberID()
	if err != nil {
		return err
	}
	name, err := c.team(ctx)
	if err != nil {
		return err
	}
	question := "Remove %s? The name can never be used again."
	if c.Bool("drop-log") {
		question = "Remove %s, and erase all that they wrote for good?"
	}
	if err := c.confirm(fmt.Sprintf(question, id)); err != nil {
		return err
	}
	removed, err := c.app.RemoveMember(ctx, name, id, c.Bool("drop-log"))
	if !removed {
		return err
	}
	c.say("%s is removed: what they push from now on is not accepted.", id)
	if d, _ := c.app.Diary(ctx, name); d.Encrypted {
		c.say("The diary has a new key, so they cannot read what is pushed from now on.")
	}
	c.note("Take away their access on the git host too. They keep what they have fetched.")
	return err
}

var ruleKeys = []string{"redact.pattern", "redact.path", "redact.word"}

func ruleLists(rules *team.Rules) []*[]string {
	return []*[]string{&rules.Patterns, &rules.Paths, &rules.Words}
}

func runRules(ctx context.Context, c *commandLine) error {
	edit, err := c.ruleEdit()
	if err != nil {
		return err
	}
	name, err := c.team(ctx)
	if err != nil {
		return err
	}
	rules, err := c.app.TeamRules(ctx, name, edit)
	switch {
	case err != nil:
		return err
	case c.Bool("json"):
		return c.json(rules)
	case rules.Empty():
		c.note("The team has no rules of its own. A lead or admin adds one with `git diary team rules --add KEY VALUE`.")
	}
	for i, list := range ruleLists(&rules) {
		for _, rule := range *list {
			c.say("%s=%s", ruleKeys[i], rule)
		}
	}
	if edit != nil {
		c.note("Each member's entries follow these rules from their next sync on. What was synced before stays; `git diary team scrub` masks a text in that.")
	}
	return nil
}

// ruleEdit returns nil if the rules are only to be shown.
func (c *commandLine) ruleEdit() (func(*team.Rules), error) {
	key, value := "redact."+strings.TrimPrefix(strings.ToLower(c.Args().First()), "redact."), c.Args().Get(1)
	kind := slices.Index(ruleKeys, key)
	unsets := c.Bool("unset")
	adds := !unsets && (c.Bool("add") || c.NArg() == 2)
	needsKey := unsets || adds || c.NArg() > 0
	switch {
	case needsKey && kind < 0, adds && strings.TrimSpace(value) == "":
		return nil, usagef("use `git diary team rules --add KEY VALUE` or `--unset KEY [VALUE]`, where KEY is %s", strings.Join(ruleKeys, ", "))
	case !unsets && !adds:
		return nil, nil
	}
	return func(rules *team.Rules) {
		list := ruleLists(rules)[kind]
		if unsets {
			*list = slices.DeleteFunc(*list, func(rule string) bool { return value == "" || rule == value })
		} else if !slices.Contains(*list, value) {
			*list = append(*list, value)
		}
	}, nil
}
