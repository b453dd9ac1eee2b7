package gemini

import (
	"cmp"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/agent/install/jsonedit"
	"github.com/git-diary/git-diary/internal/system/health"
)

func setup(home string) install.Client {
	settings := install.Settings{Path: filepath.Join(userDir(home), "settings.json"), Comments: true, HookName: install.Name}
	return install.Client{
		Hooks: settings, Servers: install.JSONServers{Settings: settings}, Variable: `\$[{\w]`, PowerShell: runtime.GOOS == "windows",
		Commands:  install.CommandFormat{Path: "commands/%s.toml", Sigil: "/", Arguments: "{{args}}", Comment: "# %s", Wrap: slashCommand},
		Check:     checkSettings,
		HasPlugin: func() bool { return install.Exists(filepath.Join(userDir(home), "extensions", install.Name)) },
		Retention: func() time.Duration { return retention(settings.Root().Member("general", "sessionRetention")) },
	}
}

func slashCommand(_, description, prompt string) string {
	prompt = strings.NewReplacer(`\`, `\\`, `"""`, `""\"`).Replace(prompt)
	return fmt.Sprintf("description = %q\nprompt = \"\"\"\n%s\"\"\"\n", description, prompt)
}

func retention(setting jsonedit.Value) time.Duration {
	const day = install.Day
	if setting.Member("enabled").Type == gjson.False {
		return 0
	}
	age := cmp.Or(setting.Member("maxAge").Str, "30d")
	unit := map[byte]time.Duration{'h': time.Hour, 'd': day, 'w': 7 * day, 'm': 30 * day}[age[len(age)-1]]
	count, err := strconv.ParseUint(age[:len(age)-1], 10, 64)
	if err != nil || unit == 0 || count == 0 {
		return 0 // Gemini CLI deletes nothing under a setting that it rejects
	}
	return install.Period(float64(count), unit)
}

func checkSettings(c install.Client, hooks []install.Hook, _ string) []health.Finding {
	settings, findings := c.Hooks, c.CheckByteOrderMark()
	for _, hook := range hooks {
		if timeout := hook.Handler.Member("timeout"); timeout.Type == gjson.Number && timeout.Num < 1000 {
			findings = append(findings, install.Warning(fmt.Sprintf(`set "timeout" to 10000 in %s, line %d`, settings.Path, timeout.Line()),
				"Gemini CLI stops git-diary's %s hook after %s milliseconds", hook.Event, timeout.Raw))
		}
	}
	// Earlier versions kept these switches among the events.
	for _, section := range []string{"hooksConfig", "hooks"} {
		if on := settings.Root().Member(section, "enabled"); on.Type == gjson.False {
			findings = append(findings, install.Failure(fmt.Sprintf(`set "enabled" to true in %s, line %d`, settings.Path, on.Line()), "Gemini CLI has all hooks turned off"))
		}
		for _, name := range settings.Root().Member(section, "disabled").Children() {
			if slices.ContainsFunc(hooks, func(hook install.Hook) bool {
				return name.Str == cmp.Or(hook.Handler.Member("name").Str, hook.Handler.Member("command").Str)
			}) {
				findings = append(findings, install.Failure(fmt.Sprintf(`remove it from "disabled" in %s, line %d`, settings.Path, name.Line()), "Gemini CLI has git-diary's hook turned off"))
			}
		}
	}
	return findings
}
