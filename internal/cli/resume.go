package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/answer/session"
	"github.com/git-diary/git-diary/internal/answer/view"
	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/code/coderepo"
	"github.com/git-diary/git-diary/internal/store/index"
	"github.com/git-diary/git-diary/internal/system/process"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/lists"
	"github.com/git-diary/git-diary/internal/text/shell"
	"github.com/git-diary/git-diary/internal/text/term"
)

// leastTokens has room for git-diary's notes and the gist of a turn.
const leastTokens = 2000

func resumeCommand() *cli.Command {
	// Here --agent says where to go on, and a session is named by the argument.
	filters := slices.DeleteFunc(filterFlags(), func(flag cli.Flag) bool {
		return slices.Contains([]string{"agent", "kind", "session"}, flag.Names()[0])
	})
	return &cli.Command{
		Name: "resume", Category: groupAgent, Usage: "Go on with a session, in any agent", ArgsUsage: "[ID] [-- AGENT'S OPTIONS]",
		Description: "Reopens the session if its agent still has the transcript, and else rebuilds one from the diary.\n" +
			"ID is the start of a session's id, or of an entry's. Without one, a terminal offers a list;\n" +
			"elsewhere it is your last session in this project.\n\n" +
			"git diary resume\ngit diary resume 0d5e --agent " + all.Agents()[1].Name + "\ngit diary resume --member bob --branch fix-login\n" +
			"git diary resume 0d5e -- --model opus\ngit diary resume 0d5e --brief > handover.md",
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "agent", Usage: "go on in this `AGENT`: " + agent.Or(all.Agents().Names()), DefaultText: "the session's"},
			&cli.BoolFlag{Name: "no-launch", Usage: "prepare the session, and print the command that opens it"},
			&cli.BoolFlag{Name: "brief", Usage: "print a handover in Markdown instead"},
			&cli.IntFlag{Name: "tokens", Usage: "rebuild or hand over at most about `N` tokens", DefaultText: "by agent"},
			jsonFlag(), dryRunFlag(), yesFlag(),
		}, filters...),
		Action: action(runResume),
	}
}

func runResume(ctx context.Context, c *commandLine) error {
	options := app.ResumeOptions{Agent: strings.ToLower(c.String("agent")), Tokens: c.Int("tokens"), DryRun: c.Bool("dry-run")}
	id, extra, err := resumeArguments(c, options)
	if err != nil {
		return err
	}
	s, err := sessionToResume(ctx, c, id)
	if err != nil {
		return err
	}
	if c.Bool("brief") {
		return printHandover(ctx, c, s, options)
	}
	r, err := c.app.PlanResume(ctx, s, options)
	if err != nil {
		return err
	}
	r.Command = append(r.Command, extra...)
	launches := !c.Bool("no-launch") && !c.Bool("json") && !c.Bool("dry-run")
	if r.Missing != nil && launches {
		return r.Missing
	}
	announceResumption(c, s, r)
	if !c.Bool("dry-run") {
		if r.Crossing != "" {
			if err := c.confirm("Go on there?"); err != nil {
				return err
			}
		}
		if err := c.app.Resume(ctx, r); err != nil {
			return err
		}
	}
	switch {
	case launches:
		c.app.Close()
		status, err := process.Become(r.Cwd, r.Command)
		return cmp.Or(err, error(exitStatus(status)))
	case c.Bool("json"):
		return c.json(r)
	case r.Continues == "" || !c.Bool("dry-run"): // else the command would find nothing
		c.say("cd %s && %s", shell.Quote(r.Cwd), strings.Join(lists.Map(r.Command, shell.Quote), " "))
	}
	return nil
}

// resumeArguments parts the id from what is for the agent, which begins with an option.
func resumeArguments(c *commandLine, options app.ResumeOptions) (id string, extra []string, err error) {
	extra = c.Args().Slice()
	named := len(extra) > 0 && !strings.HasPrefix(extra[0], "-")
	if named {
		id, extra = strings.TrimSpace(extra[0]), extra[1:]
	}
	switch {
	case named && id == "":
		err = usagef("the id is empty: `git diary sessions` shows the ids")
	case len(extra) > 0 && !strings.HasPrefix(extra[0], "-"):
		err = usagef("%q is one argument too many: give one id, and the agent's options after --", extra[0])
	case c.IsSet("agent") && c.app.Agents().Named(options.Agent) == nil:
		err = usagef("%q is not an agent: use %s, or print a handover for any other with --brief", c.String("agent"), agent.Or(c.app.Agents().Names()))
	case c.IsSet("tokens") && options.Tokens < leastTokens:
		err = usagef("--tokens cannot be %d: give %d or more", options.Tokens, leastTokens)
	}
	return id, extra, err
}

func sessionToResume(ctx context.Context, c *commandLine, id string) (session.Session, error) {
	x, f, err := c.query(ctx)
	if err != nil {
		return session.Session{}, err
	}
	f.Agent, f.Steps = "", true
	if id != "" {
		s, err := session.Find(ctx, x, id, f)
		if errors.Is(err, session.ErrNotFound) {
			f.Kinds = []entry.Kind{entry.KindJournal} // an imported one may be all that is left
			return session.Named(ctx, x, id, f)
		}
		return s, err
	}
	sessions, err := sessionsOnOffer(ctx, c, x, f)
	switch {
	case err != nil:
		return session.Session{}, err
	case len(sessions) == 0:
		return session.Session{}, errors.New("there is no such session in this project: `git diary sessions` lists all, and `git diary resume ID` takes any")
	case !c.interactive() || c.Bool("yes") || c.Bool("json"):
		return sessions[0], nil
	}
	return pickSession(c, sessions)
}

// sessionsOnOffer lists the user's newest in this project, unless the filters name others. Where a
// person chooses, it has the teammates' too, and if the project has none, the user's in any.
func sessionsOnOffer(ctx context.Context, c *commandLine, x *index.Index, f index.Filter) ([]session.Session, error) {
	const offered = 15
	f.Limit, f.Own = offered, f.Member == ""
	anywhere := f
	if f.Project == "" {
		dir, err := os.Getwd()
		if err != nil {
			return nil, err
		}
		f.Project = cmp.Or(coderepo.NewFinder(c.settings().Home).Project(ctx, dir).Origin, dir)
	}
	everyones := f
	everyones.Own = false
	filters := []index.Filter{f}
	if c.interactive() && !c.Bool("yes") && !c.Bool("json") {
		filters = []index.Filter{everyones, anywhere}
	}
	for _, f := range filters {
		if sessions, err := index.Collect(session.List(ctx, x, f)); err != nil || len(sessions) > 0 {
			return sessions, err
		}
	}
	return nil, nil
}

func pickSession(c *commandLine, sessions []session.Session) (session.Session, error) {
	opts, style := c.display(), term.NewStyle(c.stderr)
	opts.Width = term.Width(c.stderr)
	severalProjects := slices.ContainsFunc(sessions, func(s session.Session) bool { return s.Project != sessions[0].Project })
	for i, s := range sessions {
		about := []string{s.Branch, s.Agent, opts.Lang.Count(s.Turns, "turn", "turns", "%s턴"), opts.Lang.Ago(c.app.Now().Sub(s.End))}
		if severalProjects {
			about = append([]string{s.Project}, about...)
		}
		if !s.Own {
			about = append([]string{s.Member}, about...)
		}
		notes := style.Dim(view.Join(" · ", lists.Map(about, term.Line)...))
		fmt.Fprintf(c.stderr, "%s  %s\n", style.Yellow(fmt.Sprintf("%2d", i+1)), opts.Fit(term.Line(s.Title), notes, 4, 24))
	}
	answer := c.ask(fmt.Sprintf("Which session? [1-%d]", len(sessions)))
	n, err := strconv.Atoi(answer)
	if err != nil || n < 1 || n > len(sessions) {
		return session.Session{}, errors.New("no session was chosen: give one of the numbers")
	}
	return sessions[n-1], nil
}

// announceResumption says first what differs.
func announceResumption(c *commandLine, s session.Session, r *app.Resumption) {
	for _, difference := range r.Differences {
		c.warn("%s", difference)
	}
	if r.Crossing != "" {
		c.warn("%s", r.Crossing)
	}
	if r.Missing != nil {
		c.warn("%v", r.Missing)
	}
	title, where := term.Truncate(term.Line(s.Title), 60), c.app.Agents().Title(r.Agent)+", in "+c.settings().Shorten(r.Cwd)
	switch {
	case r.Handover != "":
		c.note("%s “%s” to a new session of %s.", c.would("Handing", "Would hand"), title, where)
	case r.Rebuilt:
		whose := ""
		if !s.Own {
			whose = ", quoted as " + term.Line(s.Member) + "'s,"
		}
		c.note("%s “%s” (%s)%s for %s.", c.would("Rebuilding", "Would rebuild"), title, lang.English.Count(r.Turns, "turn", "turns", ""), whose, where)
	default:
		c.note("%s “%s” in %s.", c.would("Reopening", "Would reopen"), title, where)
	}
	c.notes(r.LeftOut)
	if agent.IsSessionID(r.Successor) {
		c.note("You have gone on with it before, and those turns are not in it. For them too: git diary resume %s", r.Successor)
	}
}

// resumingDisplay is [commandLine.listDisplay] for pages that say how to go on with a session.
func (c *commandLine) resumingDisplay(ctx context.Context, x *index.Index) view.Options {
	here, _ := os.Getwd() // a folder that is gone is no checkout
	opts := c.listDisplay(x)
	opts.Resume = c.app.ResumeCommands(ctx, x, here)
	return opts
}

func printHandover(ctx context.Context, c *commandLine, s session.Session, options app.ResumeOptions) error {
	brief, err := c.app.Handover(ctx, s, options)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return c.json(map[string]string{"session": s.ID, "brief": brief})
	}
	_, err = fmt.Fprint(c.stdout, term.Clean(brief))
	return err
}
