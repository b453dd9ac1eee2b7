package install

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/system/health"
	"github.com/git-diary/git-diary/internal/text/lists"
)

// Check lists what keeps an agent's hooks from recording, or gives one finding that all is well.
func (i Installer) Check(ctx context.Context, agent string) []health.Finding {
	if agent == Git {
		return i.checkGitHook(ctx)
	}
	c, err := i.client(agent)
	if err != nil {
		return []health.Finding{Failure("", "%v", err)}
	}
	if hooks, err := c.installedHooks(); err == nil && len(hooks) == 0 && i.HasPlugin(agent) {
		if _, err := exec.LookPath("git-diary"); err != nil {
			return []health.Finding{Failure("add its folder to PATH", "%s has the plugin, but that cannot find git-diary", c.Title)}
		}
		return []health.Finding{{Level: health.OK, What: c.Title + " has git-diary's plugin"}}
	}
	findings := i.checkSettings(c)
	if len(findings) == 0 {
		findings = []health.Finding{{Level: health.OK, What: fmt.Sprintf("%s has git-diary's hooks in %s", c.Title, c.hooksPlace())}}
	}
	return append(findings, i.checkServer(c)...)
}

func (i Installer) checkSettings(c Client) []health.Finding {
	hooks, err := c.installedHooks()
	if err != nil {
		return []health.Finding{Failure("correct that file, then run "+CommandLine(c.Name), "%s's settings cannot be read: %v", c.Title, err)}
	}
	findings := append(i.checkHooks(c, hooks), i.checkOverrides(c)...)
	if c.Check != nil {
		findings = append(findings, c.Check(c, hooks, i.Dir)...)
	}
	return findings
}

// CheckByteOrderMark is for a client that cannot read past one in the file of its hooks.
func (c Client) CheckByteOrderMark() []health.Finding {
	if text, _ := ReadFile(c.Hooks.Path); !strings.HasPrefix(text, "\uFEFF") {
		return nil
	}
	return []health.Finding{Failure("save it as UTF-8 without a BOM", "%s cannot read %s, which starts with a byte order mark", c.Title, c.Hooks.Path)}
}

func (i Installer) checkHooks(c Client, hooks []Hook) []health.Finding {
	remedy := "run " + CommandLine(c.Name)
	if len(hooks) == 0 {
		return []health.Finding{Failure(remedy, "%s has no git-diary hook in %s", c.Title, c.hooksPlace())}
	}
	var findings []health.Finding
	missing := lists.Map(c.missingEvents(hooks), func(e Event) string { return e.Name })
	if len(missing) > 0 {
		findings = append(findings, Warning(remedy, "%s has no git-diary hook for %s", c.Title, strings.Join(missing, ", ")))
	}
	for _, hook := range hooks {
		for _, finding := range i.checkLaunch(c.Title+"'s hook", hook.Launch) {
			if !slices.Contains(findings, finding) {
				findings = append(findings, finding)
			}
		}
	}
	return findings
}

// checkLaunch holds an installed command against the one that would be installed now.
func (i Installer) checkLaunch(subject string, have Launch) []health.Finding {
	want, remedy := i.launch(have.Agent), "run "+CommandLine(have.Agent)
	var findings []health.Finding
	program := have.Program
	if rest, found := strings.CutPrefix(program, "~/"); found {
		program = filepath.Join(i.Home, rest)
	}
	if program, err := exec.LookPath(program); err != nil {
		findings = append(findings, Failure(remedy, "%s runs %s, which is missing or not executable", subject, have.Program))
	} else if !sameFile(program, i.Program) {
		findings = append(findings, Warning(remedy, "%s runs %s, not this program (%s)", subject, have.Program, i.Program))
	}
	if have.Home != want.Home {
		const usual = "the default place"
		findings = append(findings, Warning(remedy, "%s uses the diary in %s, not in %s", subject, cmp.Or(have.Home, usual), cmp.Or(want.Home, usual)))
	}
	return findings
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

// CommandLine is how the user installs for an agent.
func CommandLine(agent string) string { return "`git diary install --agent " + agent + "`" }

// Failure is a finding that stops recording. The remedy is a clause.
func Failure(remedy, format string, args ...any) health.Finding {
	return health.Finding{Level: health.Fail, What: fmt.Sprintf(format, args...), Remedy: remedy}
}

// Warning is a finding that may not.
func Warning(remedy, format string, args ...any) health.Finding {
	return health.Finding{Level: health.Warn, What: fmt.Sprintf(format, args...), Remedy: remedy}
}
