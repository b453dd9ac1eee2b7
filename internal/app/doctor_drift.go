package app

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"sync"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/system/health"
)

// checkLacks names each agent whose work does not reach the diary. Agents change their formats and hooks without notice.
func (a *App) checkLacks(ctx context.Context) (findings []health.Finding) {
	lacks, err := a.scribe().Lacks(ctx)
	if err != nil {
		findings = append(findings, warned("Transcripts cannot be listed: "+err.Error(), ""))
	}
	for _, lack := range lacks {
		one := a.agents.Named(lack.Agent)
		findings = append(findings, a.checkDrift(ctx, one, lack)...)
		if lack.Sessions > 0 {
			findings = append(findings, a.describeBacklog(one, lack))
		}
	}
	return findings
}

func (a *App) checkDrift(ctx context.Context, one *agent.Agent, lack capture.Lack) (findings []health.Finding) {
	const upgrade = "Upgrade git-diary, then run `git diary backfill --again`."
	// The transcript that would name the version may be the one that is not found.
	title := sync.OnceValue(func() string {
		if lack.Survey.Version != "" && lack.Unfound.Turns == 0 {
			return withVersion(one, lack.Survey.Version)
		}
		return withVersion(one, cmp.Or(a.askVersion(ctx, one), lack.Survey.Version))
	})
	if lack.Survey.Drifts() {
		findings = append(findings, warned(fmt.Sprintf("%s writes lines that git-diary does not know: %d of the last %d in %s go unread",
			title(), lack.Survey.Unread, lack.Survey.Records, a.config.Shorten(lack.Transcript)), upgrade+" Until then, keep the transcripts."))
	}
	if lack.Unfound.Turns > 0 {
		findings = append(findings, warned(fmt.Sprintf("%s has been used, but nothing was recorded: no transcript was found for %s since %s",
			title(), plural(lack.Unfound.Turns, "turn", "turns"), lack.Unfound.Since.Local().Format("2006-01-02 15:04")),
			"Unless you told it to keep none, it has moved them. "+upgrade))
	}
	if lack.Missed > 0 {
		remedy := "Run `git diary backfill`. If it happens again, restart it"
		if one.HookHint != "" {
			remedy += ", and " + one.HookHint
		}
		findings = append(findings, warned(title()+" has been used, but its hooks have missed "+plural(lack.Missed, "recent turn", "recent turns"), remedy+"."))
	}
	return findings
}

// withVersion takes only a number from what an agent has said.
func withVersion(one *agent.Agent, said string) string {
	if version := regexp.MustCompile(`\d+(?:\.\d+)+(?:[-+][\w.]*\w)?`).FindString(said[:min(len(said), 200)]); version != "" {
		return one.Title + " " + version
	}
	return one.Title
}

func (a *App) askVersion(ctx context.Context, one *agent.Agent) string {
	if !a.isHere(one) {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, one.At(a.config.Home).Resume.Command[0], "--version")
	cmd.WaitDelay = time.Second
	said, _ := cmd.Output() // it is then named without one
	return string(said)
}

func (a *App) describeBacklog(one *agent.Agent, lack capture.Lack) health.Finding {
	installer, _ := a.installer() // checkAgents reports it
	what := withVersion(one, lack.Survey.Version) + " has " + plural(lack.Sessions, "session", "sessions") + " that the diary lacks"
	if retention := installer.Retention(one.Name); retention > 0 {
		when := "at its next start"
		if left := int(lack.Oldest.Add(retention).Sub(a.Now()) / install.Day); left > 0 {
			when = "in " + plural(left, "day", "days")
		}
		what += ", and will delete the oldest " + when
	}
	return warned(what, "Run `git diary backfill`.")
}
