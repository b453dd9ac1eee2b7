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

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/agent/install/jsonedit"
	"github.com/git-diary/git-diary/internal/system/health"
)

// Check lists what keeps an agent's hooks from recording, or gives one finding that all is well.
func (i Installer) Check(ctx context.Context, agent string) []health.Finding {
	if agent == gitAgent {
		return i.checkGitHook(ctx)
	}
	c, err := i.client(agent)
	if err != nil {
		return []health.Finding{failure("", "%v", err)}
	}
	if doc, err := c.settings.read(); err == nil && len(c.ownHooks(doc)) == 0 && i.HasPlugin(agent) {
		if _, err := exec.LookPath("git-diary"); err != nil {
			return []health.Finding{failure("add its folder to PATH", "%s has the plugin, but that cannot find git-diary", c.title)}
		}
		return []health.Finding{{Level: health.OK, What: c.title + " has git-diary's plugin"}}
	}
	findings := i.checkSettings(c)
	if len(findings) == 0 {
		findings = []health.Finding{{Level: health.OK, What: fmt.Sprintf("%s has git-diary's hooks in %s", c.title, c.settings.path)}}
	}
	return append(findings, i.checkServer(c)...)
}

func (i Installer) checkSettings(c client) []health.Finding {
	doc, err := c.settings.read()
	if err != nil {
		return []health.Finding{failure("correct that file, then run "+installLine(c.name), "%s's settings cannot be read: %v", c.title, err)}
	}
	hooks := c.ownHooks(doc)
	findings := i.checkHooks(c, hooks)
	if c.name != "claude" && strings.HasPrefix(doc.String(), "\uFEFF") {
		findings = append(findings, failure("save it as UTF-8 without a BOM", "%s cannot read %s, which starts with a byte order mark", c.title, c.settings.path))
	}
	switch c.name {
	case "claude":
		findings = append(findings, i.checkClaude(c, doc)...)
	case "codex":
		if value, fault := codexFault(doc.Root()); fault != "" {
			findings = append(findings, failure("correct or remove it", "Codex ignores all of %s because of line %d: %s", c.settings.path, value.Line(), fault))
		}
		findings = append(findings, checkCodex(c, hooks)...)
	case "gemini":
		findings = append(findings, checkGemini(c, doc, hooks)...)
	}
	return findings
}

func (i Installer) checkHooks(c client, hooks []ownHook) []health.Finding {
	remedy := "run " + installLine(c.name)
	if len(hooks) == 0 {
		return []health.Finding{failure(remedy, "%s has no git-diary hook in %s", c.title, c.settings.path)}
	}
	var findings []health.Finding
	var missing []string
	for _, e := range c.missingEvents(hooks) {
		missing = append(missing, e.name)
	}
	if len(missing) > 0 {
		findings = append(findings, warning(remedy, "%s has no git-diary hook for %s", c.title, strings.Join(missing, ", ")))
	}
	for _, hook := range hooks {
		for _, finding := range i.checkCall(c.title+"'s hook", hook.call) {
			if !slices.Contains(findings, finding) {
				findings = append(findings, finding)
			}
		}
	}
	return findings
}

// checkCall holds an installed command against the one that would be installed now.
func (i Installer) checkCall(subject string, have call) []health.Finding {
	want, remedy := i.call(have.agent), "run "+installLine(have.agent)
	var findings []health.Finding
	program := have.program
	if rest, found := strings.CutPrefix(program, "~/"); found {
		program = filepath.Join(i.Home, rest)
	}
	if program, err := exec.LookPath(program); err != nil {
		findings = append(findings, failure(remedy, "%s runs %s, which is missing or not executable", subject, have.program))
	} else if !sameFile(program, i.Program) {
		findings = append(findings, warning(remedy, "%s runs %s, not this program (%s)", subject, have.program, i.Program))
	}
	if have.home != want.home {
		const usual = "the default place"
		findings = append(findings, warning(remedy, "%s uses the diary in %s, not in %s", subject, cmp.Or(have.home, usual), cmp.Or(want.home, usual)))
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

func (i Installer) checkClaude(c client, doc *jsonedit.Document) []health.Finding {
	var findings []health.Finding
	if value, fault := claudeFault(doc.Root().Member("hooks")); fault != "" {
		findings = append(findings, failure("correct or remove that hook",
			"Claude Code may ignore all of %s because of line %d: %s", c.settings.path, value.Line(), fault))
	}
	// The first file that has the switch decides.
	files := []settingsFile{c.settings}
	if i.Dir != "" {
		project := filepath.Join(i.Dir, ".claude")
		files = []settingsFile{{path: filepath.Join(project, "settings.local.json")}, {path: filepath.Join(project, "settings.json")}, c.settings}
	}
	for _, file := range files {
		settings, err := file.read()
		if err != nil {
			continue // Claude Code skips such a file too
		}
		if off := settings.Root().Member("disableAllHooks"); off.Bool() {
			return append(findings, failure(fmt.Sprintf(`remove "disableAllHooks" from %s, line %d`, file.path, off.Line()), "Claude Code has all hooks turned off"))
		} else if off.Exists() {
			break
		}
	}
	return findings
}

func checkGemini(c client, doc *jsonedit.Document, hooks []ownHook) []health.Finding {
	var findings []health.Finding
	for _, hook := range hooks {
		if timeout := hook.handler.Member("timeout"); timeout.Type == gjson.Number && timeout.Num < 1000 {
			findings = append(findings, warning(fmt.Sprintf(`set "timeout" to 10000 in %s, line %d`, c.settings.path, timeout.Line()),
				"Gemini CLI stops git-diary's %s hook after %s milliseconds", hook.list.Key, timeout.Raw))
		}
	}
	// Earlier versions kept these switches among the events.
	for _, section := range []string{"hooksConfig", "hooks"} {
		if on := doc.Root().Member(section, "enabled"); on.Type == gjson.False {
			findings = append(findings, failure(fmt.Sprintf(`set "enabled" to true in %s, line %d`, c.settings.path, on.Line()), "Gemini CLI has all hooks turned off"))
		}
		for _, name := range doc.Root().Member(section, "disabled").Children() {
			if slices.ContainsFunc(hooks, func(hook ownHook) bool {
				return name.Str == cmp.Or(hook.handler.Member("name").Str, hook.handler.Member("command").Str)
			}) {
				findings = append(findings, failure(fmt.Sprintf(`remove it from "disabled" in %s, line %d`, c.settings.path, name.Line()), "Gemini CLI has git-diary's hook turned off"))
			}
		}
	}
	return findings
}

func installLine(agent string) string { return "`git diary install --agent " + agent + "`" }

func failure(remedy, format string, args ...any) health.Finding {
	return health.Finding{Level: health.Fail, What: fmt.Sprintf(format, args...), Remedy: remedy}
}

func warning(remedy, format string, args ...any) health.Finding {
	return health.Finding{Level: health.Warn, What: fmt.Sprintf(format, args...), Remedy: remedy}
}
