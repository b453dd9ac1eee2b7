package app

import (
	"context"
	_ "embed" // for the instructions
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/install"
)

func (a *App) installer() (install.Installer, error) {
	paths, badPaths := a.Paths()
	program, badProgram := programPath()
	dir, _ := os.Getwd() // only the git hook needs it, and says so
	installer := install.Installer{
		Clients: a.agents.Clients(paths.Home), Home: paths.Home, Program: program, DiaryHome: paths.Root, Dir: dir,
		Notes: filepath.Join(paths.State, "installed"),
	}
	return installer, errors.Join(badPaths, badProgram)
}

// programPath is the path that hooks and schedules call. The one on PATH is
// preferred: package managers keep that link, and replace what it points to.
func programPath() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if linked, err := exec.LookPath("git-diary"); err == nil && filepath.IsAbs(linked) {
		a, badLink := os.Stat(linked)
		b, badSelf := os.Stat(self)
		if badLink == nil && badSelf == nil && os.SameFile(a, b) {
			return linked, nil
		}
	}
	return self, nil
}

func (a *App) connectedAgents() ([]string, error) {
	installer, err := a.installer()
	return slices.DeleteFunc(a.agents.Names(), func(name string) bool { return err != nil || !installer.Installed(name) }), err
}

func (a *App) anyAgentConnected() bool {
	installer, err := a.installer()
	return err == nil && slices.ContainsFunc(a.agents.Names(), installer.Installed)
}

// InstallLater is what to tell a user who has no agent.
func (a *App) InstallLater() string {
	return "Once one is here, run `git diary install`. It knows " + agent.And(a.agents.Titles()) + "."
}

// Installation is what the user wants of the agents.
type Installation struct {
	Agents []string // nil is those that are found
	Force  bool     // also over files that the user has edited
	// Named is set if the user chose the agents. One with the plugin is then connected all the same.
	Named  bool
	DryRun bool

	ToolSets     []string // of the MCP server; nil is as before
	NoServer     bool
	Instructions bool
}

// Installed is what was done for one agent.
type Installed struct {
	Agent    string
	ByPlugin bool // so nothing was done
	install.Report
	Err error
}

// Install connects agents. One that fails stops no other.
func (a *App) Install(ctx context.Context, want Installation) (done []Installed, err error) {
	installer, err := a.installer()
	if err != nil {
		return nil, err
	}
	workspace, _ := a.Notion() // doctor reports a fault in its settings
	installer.Force, installer.DryRun, installer.Notion = want.Force, want.DryRun, workspace.Configured()
	if want.Agents == nil {
		want.Agents = installer.Found()
	}
	for _, name := range want.Agents {
		one := Installed{Agent: name, ByPlugin: !want.Named && installer.HasPlugin(name)}
		if !one.ByPlugin {
			one.Report, one.Err = want.connect(ctx, installer, name)
		}
		done = append(done, one)
	}
	return done, nil
}

// connect installs an agent's hooks and commands, and then its server.
func (want Installation) connect(ctx context.Context, installer install.Installer, name string) (install.Report, error) {
	first := !installer.Installed(name)
	report, err := installer.Install(ctx, name)
	if err != nil || name == agent.Git {
		return report, err
	}
	sets, registered := installer.ServerTools(name)
	switch {
	case want.NoServer:
		return report, report.Add(installer.UninstallMCP(name))
	case want.ToolSets != nil:
		err = report.Add(installer.InstallMCP(name, want.ToolSets))
	case want.Instructions && !servesReflection(sets):
		err = report.Add(installer.InstallMCP(name, withReflection(sets)))
	case first && !registered: // later, a missing server is one that the user took out
		if err := report.Add(installer.InstallMCP(name, nil)); err != nil {
			report.Notes = append(report.Notes, "The MCP server is not registered: "+err.Error()+". Then: git diary install --tools recall")
		}
	}
	if want.Instructions {
		err = errors.Join(err, report.Add(installer.InstallInstructions(name, Instructions)))
	} else if want.ToolSets != nil && !servesReflection(want.ToolSets) {
		err = errors.Join(err, report.Add(installer.UninstallInstructions(name)))
	}
	return report, err
}

// AddNotionCommand gives it to the agents whose hooks git-diary has installed.
func (a *App) AddNotionCommand() (added install.Report, err error) {
	installer, err := a.installer()
	if err != nil {
		return added, err
	}
	for _, name := range a.agents.Names() {
		if installer.Installed(name) && !installer.HasPlugin(name) {
			err = errors.Join(err, added.Add(installer.InstallNotion(name)))
		}
	}
	return added, err
}

// Uninstall disconnects agents, by default all, and returns those for which there was something to do.
func (a *App) Uninstall(ctx context.Context, names []string, force bool) (done []Installed, err error) {
	installer, err := a.installer()
	if err != nil {
		return nil, err
	}
	installer.Force = force
	if names == nil {
		names = a.agents.Names()
	}
	complete := true
	for _, name := range names {
		report, err := installer.Uninstall(ctx, name)
		complete = complete && err == nil
		if len(report.Changed)+len(report.Notes) > 0 || err != nil {
			done = append(done, Installed{Agent: name, Report: report, Err: err})
		}
	}
	if !complete || a.anyAgentConnected() {
		return done, nil
	}
	paths, _ := a.Paths() // the installer has them
	return done, paths.ForgetRoot()
}

// The sets in which the MCP server's tools come, so that nobody pays context for those they do not want.
const (
	MemoryTools     = "memory"
	RecallTools     = "recall" // served when no set is named
	ReflectionTools = "reflection"
)

// Instructions tell an agent when the reflection tools might serve it.
//
//go:embed instructions.md
var Instructions string

// ParseToolSets reads lists such as "recall,reflection". "all" is every set.
func ParseToolSets(lists ...string) ([]string, error) {
	known := []string{MemoryTools, RecallTools, ReflectionTools}
	var names []string
	for _, name := range strings.Fields(strings.ReplaceAll(strings.ToLower(strings.Join(lists, " ")), ",", " ")) {
		switch {
		case slices.Contains(known, name):
			names = append(names, name)
		case name == "all":
			names = append(names, known...)
		default:
			return nil, fmt.Errorf("%q is not a set of tools: use %s or all", name, strings.Join(known, ", "))
		}
	}
	if len(names) == 0 {
		return []string{RecallTools}, nil
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

func withReflection(registered []string) []string {
	if len(registered) == 0 {
		registered = []string{RecallTools}
	}
	return append(registered, ReflectionTools)
}

func servesReflection(registered []string) bool {
	sets, _ := ParseToolSets(registered...) // a server with a wrong name serves nothing
	return slices.Contains(sets, ReflectionTools)
}
