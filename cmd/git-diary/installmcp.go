package main

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/assist/checkin"
	"github.com/git-diary/git-diary/internal/capture"
	"github.com/git-diary/git-diary/internal/mcp"
	"github.com/git-diary/git-diary/internal/store/diary"
	"github.com/git-diary/git-diary/internal/system/health"
)

func init() {
	checks = append(checks, checkCheckins)
}

// checkCheckins finds agents that are invited to use tools that they do not have.
func checkCheckins(_ context.Context, c *call, shelf *diary.Shelf) (findings []health.Finding) {
	installer, err := c.installer()
	if err != nil || !checkin.AnyOn(shelf.Config()) {
		return nil
	}
	for _, agent := range capture.Agents {
		if sets, _ := installer.ServerTools(agent); installer.Installed(agent) && !servesReflection(sets) {
			findings = append(findings, health.Finding{
				Level: health.Warn, What: agentNames[agent] + " gets check-ins, but has no reflection tools to answer them with",
				Remedy: "Run `git diary install --agent " + agent + " --tools " + strings.Join(withReflection(sets), ",") + "`.",
			})
		}
	}
	return findings
}

// serverFlags are read by [call.serverPlan].
func serverFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{
			Name: "tools", Usage: "the MCP server's `SETS` of tools: recall, memory, reflection, all, or none for no server",
			DefaultText: "as before, or " + mcp.DefaultSet,
		},
		&cli.BoolFlag{Name: "instructions", Usage: "also tell the agent, in its CLAUDE.md or the like, when to use the reflection tools"},
	}
}

// serverPlan is what the user wants of the MCP server.
type serverPlan struct {
	sets         []string // nil if none were named
	none         bool
	instructions bool
}

func (c *call) serverPlan() (plan serverPlan, err error) {
	named := c.StringSlice("tools")
	plan = serverPlan{none: strings.EqualFold(strings.Join(named, ","), "none"), instructions: c.Bool("instructions")}
	if len(named) > 0 && !plan.none {
		if plan.sets, err = mcp.ParseSets(named...); err != nil {
			return plan, usageError{err}
		}
	}
	reflects := slices.Contains(plan.sets, "reflection")
	switch {
	case plan.instructions && len(named) > 0 && !reflects:
		return plan, usagef("--instructions describes the reflection tools: add reflection to --tools")
	case !reflects || c.IsSet("instructions"):
	case c.interactive():
		plan.instructions = c.confirm("Agents seldom reflect unprompted. Add a page on these tools to their instructions?") == nil
	default:
		c.note("Agents seldom reflect unprompted. --instructions adds a page on these tools to their instructions; `git diary mcp --instructions` prints it.")
	}
	return plan, nil
}

// connect installs an agent's hooks and commands, and then its server.
func (p serverPlan) connect(ctx context.Context, installer install.Installer, agent string) (install.Report, error) {
	first := !installer.Installed(agent)
	report, err := installer.Install(ctx, agent)
	if err != nil || agent == "git" {
		return report, err
	}
	sets, registered := installer.ServerTools(agent)
	switch {
	case p.none:
		return report, report.Add(installer.UninstallMCP(agent))
	case p.sets != nil:
		err = report.Add(installer.InstallMCP(ctx, agent, p.sets))
	case p.instructions && !servesReflection(sets):
		err = report.Add(installer.InstallMCP(ctx, agent, withReflection(sets)))
	case first && !registered: // later, a missing server is one that the user took out
		if err := report.Add(installer.InstallMCP(ctx, agent, nil)); err != nil {
			report.Notes = append(report.Notes, "The MCP server is not registered: "+err.Error()+". Then: git diary install --tools recall")
		}
	}
	if p.instructions {
		err = errors.Join(err, report.Add(installer.InstallInstructions(agent, mcp.Instructions)))
	} else if p.sets != nil && !servesReflection(p.sets) {
		err = errors.Join(err, report.Add(installer.UninstallInstructions(agent)))
	}
	return report, err
}

func withReflection(registered []string) []string {
	if len(registered) == 0 {
		registered = []string{mcp.DefaultSet}
	}
	return append(registered, "reflection")
}

func servesReflection(registered []string) bool {
	sets, _ := mcp.ParseSets(registered...) // a server with a wrong name serves nothing
	return slices.Contains(sets, "reflection")
}
