package app

import (
	"context"
	"fmt"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/assist/checkin"
	"github.com/git-diary/git-diary/internal/system/health"
)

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

func (a *App) checkBacklogs() (findings []health.Finding) {
	installer, _ := a.installer() // checkAgents reports it
	backlogs, err := a.scribe().Backlogs()
	if err != nil {
		return []health.Finding{warned("Transcripts cannot be listed: "+err.Error(), "")}
	}
	for _, backlog := range backlogs {
		what := fmt.Sprintf("%s has %s that the diary lacks", a.agents.Title(backlog.Agent), plural(backlog.Sessions, "session", "sessions"))
		if retention := installer.Retention(backlog.Agent); retention > 0 {
			when := "at its next start"
			if left := int(backlog.Oldest.Add(retention).Sub(a.Now()) / install.Day); left > 0 {
				when = "in " + plural(left, "day", "days")
			}
			what += ", and will delete the oldest " + when
		}
		findings = append(findings, warned(what, "Run `git diary backfill`."))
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
