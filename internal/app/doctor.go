package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/assist/checkin"
	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/background"
	"github.com/git-diary/git-diary/internal/system/git"
	"github.com/git-diary/git-diary/internal/system/health"
	"github.com/git-diary/git-diary/internal/system/safefile"
)

// Doctor checks that recording works, from git upwards. It uses the network only to ask Notion, if told to.
func (a *App) Doctor(ctx context.Context, askNotion bool) []health.Finding {
	findings := checkGit(ctx)
	if err := a.Ready(ctx); err != nil {
		return append(findings, failed(err.Error(), ""))
	}
	return slices.Concat(findings,
		a.checkConfig(),
		a.checkZone(),
		a.checkDiaries(ctx),
		a.checkOrders(ctx),
		a.checkAgents(ctx),
		a.checkFolders(ctx),
		a.checkRecording(),
		a.checkLacks(ctx),
		a.checkExporters(ctx),
		a.checkCheckins(),
		a.checkJournal(),
		a.checkNotion(ctx, askNotion),
	)
}

func passed(what string) health.Finding { return health.Finding{Level: health.OK, What: what} }

func warned(what, remedy string) health.Finding {
	return health.Finding{Level: health.Warn, What: what, Remedy: remedy}
}

func failed(what, remedy string) health.Finding {
	return health.Finding{Level: health.Fail, What: what, Remedy: remedy}
}

func checkGit(ctx context.Context) []health.Finding {
	const remedy = "Install git 2.36 or later."
	version, err := git.Client{}.Output(ctx, "version")
	if err != nil {
		return []health.Finding{failed(err.Error(), remedy)}
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "git version %d.%d", &major, &minor); err == nil && major == 2 && minor < 36 {
		return []health.Finding{warned(version+" does not wait for the disk, so a power cut can lose entries", remedy)}
	}
	return []health.Finding{passed(version)}
}

func (a *App) checkConfig() (findings []health.Finding) {
	cfg := a.config
	edit := "Mend it with `git diary config`, or in " + cfg.Shorten(cfg.File) + "."
	_, badRules := a.shelf.Rules.Redactor()
	if badRules != nil {
		findings = append(findings, failed("Nothing can be recorded: "+badRules.Error(), edit))
	} else {
		masks := len(cfg.All(config.RedactPattern)) + len(cfg.All(config.RedactPath)) + len(cfg.All(config.RedactWord))
		findings = append(findings, passed(fmt.Sprintf("Privacy: the built-in rules, %s of your own, and %s",
			plural(masks, "mask", "masks"), plural(len(cfg.All(config.SkipProject)), "skipped project", "skipped projects"))))
	}
	for _, problem := range cfg.Problems() {
		if badRules == nil || !strings.HasSuffix(badRules.Error(), problem.Error()) {
			findings = append(findings, warned(problem.Error(), edit))
		}
	}
	if diary.SwitchedOff() {
		findings = append(findings, warned("GIT_DIARY_SKIP or CLAUDE_DIARY_SKIP is set, so nothing that starts from this shell is recorded", "Unset it."))
	}
	return findings
}

func (a *App) checkDiaries(ctx context.Context) (findings []health.Finding) {
	diaries, err := a.shelf.Diaries(ctx)
	if err != nil {
		return []health.Finding{failed(err.Error(), "")}
	}
	for _, d := range diaries {
		finding := passed("Diary " + d.Name + " can be written and read")
		if err := d.Probe(); err != nil {
			finding = failed(err.Error(), "")
		}
		findings = append(findings, finding)
		if standing, _ := d.Standing(ctx); standing != nil && (standing.Waiting || standing.Erasing) {
			findings = append(findings, warned("Diary "+d.Name+": "+a.DescribeStanding(standing), "Run `git diary sync`."))
		}
	}
	if unsaved, err := a.shelf.Keys.Unsaved(ctx); err == nil && len(unsaved) > 0 {
		findings = append(findings, warned("The key of diary "+strings.Join(unsaved, " and ")+" has no backup, and a lost key is a lost diary",
			"Run `"+BackupCommand+"`, and keep the file on another device."))
	}
	return findings
}

func (a *App) checkOrders(ctx context.Context) (findings []health.Finding) {
	if _, badRules := a.shelf.Rules.Redactor(); badRules != nil {
		return nil // checkConfig has the cause
	}
	for _, note := range a.notesOnOrders(ctx) {
		findings = append(findings, warned(note, ""))
	}
	return findings
}

// checkRecording looks for work that should be in the diary and is not.
func (a *App) checkRecording() (findings []health.Finding) {
	paths := a.config.Paths
	if err := safefile.Probe(paths.State); err != nil {
		findings = append(findings, failed("Hooks cannot leave their jobs: "+err.Error(), ""))
	}
	for _, job := range capture.Pending(paths) {
		if job.Why != "" {
			findings = append(findings, failed(a.DescribeWaiting(job), "It is recorded by the next hook or command, once the cause is gone."))
		}
	}
	for _, failure := range background.Failures(paths.State) {
		findings = append(findings, warned(a.DescribeFailure(failure), ""))
	}
	if bad := capture.BadLines(paths); bad > 0 {
		findings = append(findings, warned(plural(bad, "line", "lines")+" of transcripts could not be read; all else in them is recorded", ""))
	}
	return findings
}

func (a *App) checkAgents(ctx context.Context) (findings []health.Finding) {
	installer, err := a.installer()
	if err != nil {
		return []health.Finding{failed(err.Error(), "")}
	}
	names := installer.Found()
	if installer.Installed(agent.Git) {
		names = append(names, agent.Git)
	}
	if len(names) == 0 {
		return []health.Finding{warned("No coding agent was found", a.InstallLater())}
	}
	for _, name := range names {
		findings = append(findings, installer.Check(ctx, name)...)
	}
	for i, finding := range findings {
		if remedy := finding.Remedy; remedy != "" { // the installer gives a clause
			findings[i].Remedy = strings.ToUpper(remedy[:1]) + remedy[1:] + "."
		}
	}
	return findings
}

// checkCheckins finds agents that are invited to use tools that they do not have.
func (a *App) checkCheckins() (findings []health.Finding) {
	installer, err := a.installer()
	if err != nil || !checkin.AnyOn(a.config) {
		return nil
	}
	for _, one := range a.agents {
		if sets, _ := installer.ServerTools(one.Name); installer.Installed(one.Name) && !servesReflection(sets) {
			findings = append(findings, warned(one.Title+" gets check-ins, but has no reflection tools to answer them with",
				"Run `git diary install --agent "+one.Name+" --tools "+strings.Join(withReflection(sets), ",")+"`."))
		}
	}
	return findings
}
