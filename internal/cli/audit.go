package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/audit"
	"github.com/git-diary/git-diary/internal/app"
	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/text/term"
)

func auditCommand() *cli.Command {
	return &cli.Command{
		Name: "audit", Category: groupTrust, Usage: "List the commit history, or prove that it is untouched",
		Description: "--verify recomputes every hash, chain digest and signature, and needs no secret key. It prints a\n" +
			"checkpoint. Keep that somewhere else: --since later shows that nothing before it was rolled back.\n\n" +
			"git diary audit -n 20\ngit diary audit --verify\ngit diary audit --since CHECKPOINT\ngit diary audit --sources",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "verify", Usage: "verify everything, and exit with 1 if anything is wrong"},
			&cli.StringFlag{Name: "since", Usage: "verify, also against a `CHECKPOINT` or a file that holds one"},
			&cli.BoolFlag{Name: "sources", Usage: "hold your entries against the transcripts that are still on disk"},
			&cli.BoolFlag{Name: "roster", Usage: "list the changes to members and keys instead"},
			&cli.IntFlag{Name: "limit", Aliases: []string{"n"}, Usage: "list at most `N` commits", DefaultText: "all"},
			&cli.IntFlag{Name: "days", Usage: "list the commits of the last `N` days", DefaultText: "all"},
			&cli.StringFlag{Name: "diary", Usage: "only this diary `NAME`"},
			&cli.StringFlag{Name: "repo", Usage: "verify the diary at this `URL` or path instead; you need not be a member"},
			jsonFlag(),
		},
		Action: noArguments(runAudit),
	}
}

func runAudit(ctx context.Context, c *commandLine) error {
	checks := c.Bool("verify") || c.IsSet("since") || c.Bool("sources") || c.IsSet("repo")
	switch {
	case c.IsSet("days") && c.Int("days") < 1:
		return usagef("--days cannot be %d: give 1 or more, as in --days 7", c.Int("days"))
	case c.IsSet("repo") && (c.Bool("sources") || c.IsSet("diary")):
		return usagef("--sources and --diary are for your own diaries: leave them out, or --repo")
	case c.Int("limit") < 0:
		return usagef("-n cannot be %d: give a number of commits, or 0 for all", c.Int("limit"))
	case checks && (c.IsSet("limit") || c.IsSet("days") || c.Bool("roster")):
		return usagef("-n, --days and --roster are for the list: a check always covers everything")
	case c.Bool("sources") && c.IsSet("diary"):
		return usagef("--sources covers all diaries, since a turn may be in any: leave --diary out")
	}
	since, err := auditCheckpoints(c)
	if err != nil {
		return err
	}
	if !checks {
		return auditList(ctx, c)
	}
	return auditCheck(ctx, c, since)
}

func auditCheck(ctx context.Context, c *commandLine, since []audit.Checkpoint) (err error) {
	var result struct {
		OK bool `json:"ok"`
		*diary.Verdict
		Sources *capture.Comparison `json:"sources,omitempty"`
	}
	if c.IsSet("repo") {
		result.Verdict, err = app.VerifyRemote(ctx, c.String("repo"), !c.interactive(), since...)
	} else if c.Bool("verify") || c.IsSet("since") {
		result.Verdict, err = c.app.Verify(ctx, c.diaryOrAll(), since...)
	}
	if err == nil && c.Bool("sources") {
		result.Sources, err = c.app.CompareSources(ctx)
	}
	if err != nil {
		return err
	}
	result.OK = (result.Verdict == nil || result.Verdict.OK) && (result.Sources == nil || len(result.Sources.Mismatches) == 0)
	if c.Bool("json") {
		err = c.json(result)
	} else {
		auditPrintSources(c, result.Sources)
		auditPrint(c, result.Verdict)
	}
	if err == nil && !result.OK {
		return errReported
	}
	return err
}

func auditPrintSources(c *commandLine, sources *capture.Comparison) {
	if sources == nil {
		return
	}
	style := c.style()
	result := style.Green("agree")
	if len(sources.Mismatches) > 0 {
		result = style.Red("DIFFER")
	}
	fmt.Fprintf(c.stdout, "Diary and transcripts %s (%s; %s the same, %d without a transcript here)\n", result,
		plural(sources.Transcripts, "transcript", "transcripts"), plural(sources.Matched, "entry", "entries"), sources.Sourceless)
	var behind bool
	for _, m := range sources.Mismatches {
		line := audit.Problem{Entry: m.Entry, What: m.What}.Error()
		if m.Transcript != "" {
			line += " (" + c.settings().Shorten(m.Transcript) + ")"
		}
		fmt.Fprintln(c.stdout, "  "+style.Red(m.Kind+":"), term.Line(line))
		behind = behind || m.Kind == capture.Unrecorded || m.Kind == capture.Grown
	}
	if behind {
		c.note("`git diary backfill --again` records what is missing.")
	}
}

func auditCheckpoints(c *commandLine) ([]audit.Checkpoint, error) {
	if !c.IsSet("since") {
		return nil, nil
	}
	text := c.String("since")
	if info, err := os.Stat(text); text == "-" || err == nil && !info.IsDir() {
		if text, err = c.readText(text); err != nil {
			return nil, err
		}
	}
	// The whole output of an earlier audit will do.
	if _, after, found := strings.Cut(text, auditCheckpointLabel); found {
		text = after
	}
	checkpoints, err := diary.ParseCheckpoints(text)
	if err != nil {
		return nil, usagef("--since: %w", err)
	}
	return checkpoints, nil
}

const auditCheckpointLabel = "Checkpoint:"

func auditPrint(c *commandLine, verdict *diary.Verdict) {
	if verdict == nil {
		return
	}
	style := c.style()
	for _, d := range verdict.Diaries {
		what := plural(d.Commits, "commit", "commits")
		if d.Commits == 0 {
			what = "no entries yet"
		} else if d.Signed && d.OK {
			what += ", all signed"
		}
		if d.Encrypted {
			what += ", encrypted"
		}
		if d.Erased > 0 {
			what += "; the history of " + plural(d.Erased, "entry", "entries") + " was erased by a purge or scrub"
		}
		result := style.Green("intact")
		if !d.OK {
			result = style.Red("FAILED")
		}
		fmt.Fprintf(c.stdout, "Diary %s: %s (%s)\n", d.Name, result, what)
		auditFindings(c, verdict.Problems, d.Name, "  "+style.Red("problem:"))
		auditFindings(c, verdict.Notes, d.Name, "  "+style.Yellow("note:"))
	}
	auditFindings(c, verdict.Problems, "", style.Red("problem:"))
	if !verdict.OK {
		c.note("Found %s. docs/security.md says what to do next.", plural(len(verdict.Problems), "problem", "problems"))
		return
	}
	if c.IsSet("since") {
		c.say("Nothing up to the given checkpoint was rolled back or rewritten.")
	}
	c.say("%s %s", auditCheckpointLabel, verdict.Checkpoint)
}

func auditFindings(c *commandLine, findings []diary.Finding, name, label string) {
	for _, finding := range findings {
		if finding.Diary == name {
			fmt.Fprintln(c.stdout, label, term.Line(finding.Error()))
		}
	}
}

func auditList(ctx context.Context, c *commandLine) error {
	history, err := c.app.AuditLog(ctx, c.diaryOrAll(), c.Bool("roster"))
	if err != nil {
		return err
	}
	for _, name := range history.Unsigned {
		c.note("Diary %s: %s.", name, diary.UnsignedNote)
	}
	list := auditLister{commandLine: c, several: history.Diaries > 1, width: term.Width(c.stdout), paint: c.style()}
	list.from, _, _ = c.filterPeriod() // --days has been checked
	for _, writer := range history.Writers {
		list.who = max(list.who, len(list.name(writer[0], writer[1])))
	}
	if !c.Bool("json") {
		c.page(ctx)
	}
	var damage error
	for event, err := range history.Events {
		if err != nil {
			damage = errors.Join(damage, fmt.Errorf("%w; run `git diary audit --verify`", err))
		} else if more, err := list.print(event); !more {
			return errors.Join(damage, err)
		}
	}
	if list.printed == 0 && damage == nil {
		c.note("Nothing is recorded yet.")
	}
	return damage
}

// auditLister prints commits as they are read, so that the first page of a long history comes at once.
type auditLister struct {
	*commandLine
	several    bool // diaries
	who, width int
	from       time.Time
	paint      term.Style
	printed    int
}

func (l *auditLister) name(diary, member string) string {
	if l.several {
		return diary + "/" + member
	}
	return member
}

// print reports whether more are wanted.
func (l *auditLister) print(event diary.Event) (more bool, err error) {
	if event.Recorded.Before(l.from) {
		return true, nil
	}
	l.printed++
	if l.Bool("json") {
		err = l.json(event)
	} else {
		const keyID = 16
		key := cmp.Or(event.Key[max(len(event.Key)-keyID, 0):], "unsigned")
		commit, when := event.Commit[:12], event.Recorded.Local().Format(minute)
		facts := fmt.Sprintf("%s  %-*s  %-6s  %-16s", when, l.who, term.Line(l.name(event.Diary, event.Member)), cmp.Or(event.Op, "?"), event.ID)
		key, subject := fmt.Sprintf("%-*s", keyID, key), term.Line(event.Subject)
		if l.width > 0 {
			subject = term.Truncate(subject, max(l.width-len(commit+facts+key)-6, 20))
		}
		_, err = fmt.Fprintf(l.stdout, "%s  %s  %s  %s\n", l.paint.Yellow(commit), facts, l.paint.Dim(key), subject)
	}
	return err == nil && l.printed != l.Int("limit"), err
}
