package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/system/git"
	"github.com/git-diary/git-diary/internal/system/health"
	"github.com/git-diary/git-diary/internal/system/safefile"
	"github.com/git-diary/git-diary/internal/text/lang"
	"github.com/git-diary/git-diary/internal/text/term"
)

var doctorCommand = &cli.Command{
	Name: "doctor", Category: groupSetup, Usage: "Check that recording works, and say how to mend it",
	Description: "Exits with 1 if any check fails.",
	Flags:       []cli.Flag{jsonFlag()}, Action: action(runDoctor),
}

func init() { register(doctorCommand) }

type check func(context.Context, *call, *diary.Shelf) []health.Finding

// checks are doctor's further checks, which the files of other commands add. They run once a diary exists.
var checks []check

func runDoctor(ctx context.Context, c *call) error {
	if err := c.wantArgs(0, 0); err != nil {
		return err
	}
	findings := checkGit(ctx)
	shelf, err := c.current(ctx)
	if err != nil {
		findings = append(findings, health.Finding{Level: health.Fail, What: err.Error()})
	} else {
		for _, check := range append([]check{checkConfig, checkDiaries, checkOrders, checkAgents, checkFolders, checkRecording}, checks...) {
			findings = append(findings, check(ctx, c, shelf)...)
		}
	}
	for _, finding := range findings {
		if err := c.printFinding(finding); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(findings, func(f health.Finding) bool { return f.Level == health.Fail }) {
		return errReported
	}
	return nil
}

func (c *call) printFinding(finding health.Finding) error {
	if c.Bool("json") {
		return c.json(finding)
	}
	if paths, err := c.paths(); err == nil {
		finding.What, finding.Remedy = paths.ShortenIn(finding.What), paths.ShortenIn(finding.Remedy)
	}
	style := c.style()
	paint := map[health.Level]func(string) string{health.OK: style.Green, health.Warn: style.Yellow, health.Fail: style.Red}
	_, err := fmt.Fprintf(c.stdout, "%s  %s\n", paint[finding.Level](term.Pad(string(finding.Level), 4)), term.Line(finding.What))
	if finding.Remedy != "" {
		_, err = fmt.Fprintf(c.stdout, "      %s\n", term.Line(finding.Remedy))
	}
	return err
}

func checkGit(ctx context.Context) []health.Finding {
	const remedy = "Install git 2.36 or later."
	version, err := git.Client{}.Output(ctx, "version")
	if err != nil {
		return []health.Finding{{Level: health.Fail, What: err.Error(), Remedy: remedy}}
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "git version %d.%d", &major, &minor); err == nil && major == 2 && minor < 36 {
		return []health.Finding{{Level: health.Warn, What: version + " does not wait for the disk, so a power cut can lose entries", Remedy: remedy}}
	}
	return []health.Finding{{Level: health.OK, What: version}}
}

func checkConfig(_ context.Context, _ *call, shelf *diary.Shelf) (findings []health.Finding) {
	cfg := shelf.Config()
	edit := "Mend it with `git diary config`, or in " + cfg.Shorten(cfg.File) + "."
	_, badRules := shelf.Rules.Redactor()
	if badRules != nil {
		findings = append(findings, health.Finding{Level: health.Fail, What: "Nothing can be recorded: " + badRules.Error(), Remedy: edit})
	} else {
		masks := len(cfg.All(config.RedactPattern)) + len(cfg.All(config.RedactPath)) + len(cfg.All(config.RedactWord))
		findings = append(findings, health.Finding{Level: health.OK, What: fmt.Sprintf("Privacy: the built-in rules, %s of your own, and %s",
			plural(masks, "mask", "masks"), plural(len(cfg.All(config.SkipProject)), "skipped project", "skipped projects"))})
	}
	for _, problem := range cfg.Problems() {
		if badRules == nil || !strings.HasSuffix(badRules.Error(), problem.Error()) {
			findings = append(findings, health.Finding{Level: health.Warn, What: problem.Error(), Remedy: edit})
		}
	}
	if diary.SwitchedOff() {
		findings = append(findings, health.Finding{
			Level: health.Warn, What: "GIT_DIARY_SKIP or CLAUDE_DIARY_SKIP is set, so nothing that starts from this shell is recorded", Remedy: "Unset it.",
		})
	}
	return findings
}

func checkDiaries(ctx context.Context, _ *call, shelf *diary.Shelf) (findings []health.Finding) {
	diaries, err := shelf.Diaries(ctx)
	if err != nil {
		return []health.Finding{{Level: health.Fail, What: err.Error()}}
	}
	for _, d := range diaries {
		finding := health.Finding{Level: health.OK, What: fmt.Sprintf("Diary %s can be written and read", d.Name)}
		if err := d.Probe(); err != nil {
			finding = health.Finding{Level: health.Fail, What: err.Error()}
		}
		findings = append(findings, finding)
		if standing, _ := d.Standing(ctx); standing != nil && (standing.Waiting || standing.Erasing) {
			findings = append(findings, health.Finding{
				Level: health.Warn, What: fmt.Sprintf("Diary %s: %s", d.Name, describeStanding(standing)), Remedy: "Run `git diary sync`.",
			})
		}
	}
	unsaved, err := shelf.Keys.Unsaved(ctx)
	if err == nil && len(unsaved) > 0 {
		findings = append(findings, health.Finding{
			Level: health.Warn, What: "The key of diary " + strings.Join(unsaved, " and ") + " has no backup, and a lost key is a lost diary",
			Remedy: "Run `" + backupCommand + "`, and keep the file on another device.",
		})
	}
	return findings
}

func checkOrders(ctx context.Context, c *call, shelf *diary.Shelf) (findings []health.Finding) {
	if _, badRules := shelf.Rules.Redactor(); badRules != nil {
		return nil // checkConfig has the cause
	}
	for _, note := range c.notesOnOrders(ctx, shelf) {
		findings = append(findings, health.Finding{Level: health.Warn, What: note})
	}
	return findings
}

func checkAgents(ctx context.Context, c *call, _ *diary.Shelf) (findings []health.Finding) {
	installer, err := c.installer()
	if err != nil {
		return []health.Finding{{Level: health.Fail, What: err.Error()}}
	}
	agents := installer.Found()
	if installer.Installed("git") {
		agents = append(agents, "git")
	}
	if len(agents) == 0 {
		return []health.Finding{{
			Level: health.Warn, What: "No coding agent was found", Remedy: "Once Claude Code, Codex or Gemini CLI is here, run `git diary install`.",
		}}
	}
	for _, agent := range agents {
		findings = append(findings, installer.Check(ctx, agent)...)
	}
	for i, finding := range findings {
		if remedy := finding.Remedy; remedy != "" { // the installer gives a clause
			findings[i].Remedy = strings.ToUpper(remedy[:1]) + remedy[1:] + "."
		}
	}
	return findings
}

// checkRecording looks for work that should be in the diary and is not.
func checkRecording(ctx context.Context, c *call, shelf *diary.Shelf) (findings []health.Finding) {
	paths, recorder := shelf.Config().Paths, c.recorder(shelf)
	if err := safefile.Probe(paths.State); err != nil {
		findings = append(findings, health.Finding{Level: health.Fail, What: "Hooks cannot leave their jobs: " + err.Error()})
	}
	for _, job := range capture.Pending(paths) {
		if job.Why != "" {
			findings = append(findings, health.Finding{
				Level: health.Fail, What: fmt.Sprintf("A turn of %s is waiting, from %s: %s", agentNames[job.Agent], ago(job.Since), job.Why),
				Remedy: "It is recorded by the next hook or command, once the cause is gone.",
			})
		}
	}
	for _, failure := range background.Failures(paths.State) {
		findings = append(findings, health.Finding{Level: health.Warn, What: describeFailure(failure)})
	}
	if missed, _ := recorder.Missed(ctx); missed > 0 { // a transcript that cannot be read is named above
		findings = append(findings, health.Finding{
			Level: health.Warn, What: "Hooks have missed " + plural(missed, "recent turn", "recent turns"),
			Remedy: "Run `git diary backfill`. If it happens again, restart the agent; in Codex, approve the hooks with /hooks.",
		})
	}
	if bad := capture.BadLines(paths); bad > 0 {
		findings = append(findings, health.Finding{
			Level: health.Warn, What: plural(bad, "line", "lines") + " of transcripts could not be read; all else in them is recorded",
		})
	}
	return append(findings, checkBacklogs(c, recorder)...)
}

func checkBacklogs(c *call, recorder *capture.Scribe) (findings []health.Finding) {
	installer, _ := c.installer() // checkAgents reports it
	backlogs, err := recorder.Backlogs()
	if err != nil {
		return []health.Finding{{Level: health.Warn, What: "Transcripts cannot be listed: " + err.Error()}}
	}
	for _, backlog := range backlogs {
		what := fmt.Sprintf("%s has %s that the diary lacks", agentNames[backlog.Agent], plural(backlog.Sessions, "session", "sessions"))
		if retention := installer.Retention(backlog.Agent); retention > 0 {
			const day = 24 * time.Hour
			when := "at its next start"
			if left := int(time.Until(backlog.Oldest.Add(retention)) / day); left > 0 {
				when = "in " + plural(left, "day", "days")
			}
			what += ", and will delete the oldest " + when
		}
		findings = append(findings, health.Finding{Level: health.Warn, What: what, Remedy: "Run `git diary backfill`."})
	}
	return findings
}

func describeFailure(failure background.Failure) string {
	return fmt.Sprintf("The last %s failed %s: %s", failure.Name, ago(failure.Time), failure.What)
}

func ago(t time.Time) string {
	return lang.English.Ago(time.Since(t))
}
