package claude

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/agent/install/jsonedit"
	"github.com/git-diary/git-diary/internal/system/health"
)

// setup needs no PowerShell: on Windows, Claude Code uses Git's bash.
func setup(home string) install.Client {
	settings := install.Settings{Path: filepath.Join(userDir(home), "settings.json")}
	return install.Client{
		Hooks: settings, Servers: install.JSONServers{Settings: install.Settings{Path: stateFile(home)}}, Variable: `\$\{`,
		Commands: install.CommandFormat{
			Path: "commands/%s.md", Sigil: "/", Arguments: "$ARGUMENTS", Comment: install.MarkdownComment, Wrap: slashCommand,
		},
		Check:        checkSettings,
		HasPlugin:    func() bool { return hasPlugin(settings) },
		Retention:    func() time.Duration { return retention(settings) },
		OldHookFiles: func(projects []string) []string { return append(projectSettings(projects...), settings.Path) },
	}
}

func slashCommand(_, description, prompt string) string {
	return fmt.Sprintf("---\ndescription: %q\n---\n\n%s", description, prompt)
}

// projectSettings lists each project's stronger file first.
func projectSettings(projects ...string) (files []string) {
	for _, project := range projects {
		files = append(files, filepath.Join(project, ownFolder, "settings.local.json"), filepath.Join(project, ownFolder, "settings.json"))
	}
	return files
}

func hasPlugin(settings install.Settings) bool {
	return slices.ContainsFunc(settings.Root().Member("enabledPlugins").Children(), func(plugin jsonedit.Value) bool {
		return plugin.Bool() && strings.HasPrefix(plugin.Key, install.Name+"@")
	})
}

func retention(settings install.Settings) time.Duration {
	if days := settings.Root().Member("cleanupPeriodDays"); days.Type == gjson.Number {
		return install.Period(days.Num, install.Day)
	}
	return 30 * install.Day
}

func checkSettings(c install.Client, _ []install.Hook, project string) (findings []health.Finding) {
	settings := c.Hooks
	if value, fault := schemaFault(settings.Root().Member("hooks")); fault != "" {
		findings = append(findings, install.Failure("correct or remove that hook",
			"Claude Code may ignore all of %s because of line %d: %s", settings.Path, value.Line(), fault))
	}
	// The first file that has the switch decides.
	files := []string{settings.Path}
	if project != "" {
		files = append(projectSettings(project), settings.Path)
	}
	for _, file := range files {
		off := install.Settings{Path: file}.Root().Member("disableAllHooks")
		if off.Bool() {
			findings = append(findings, install.Failure(fmt.Sprintf(`remove "disableAllHooks" from %s, line %d`, file, off.Line()), "Claude Code has all hooks turned off"))
		}
		if off.Exists() {
			break
		}
	}
	return findings
}

// schemaFault finds the first value below "hooks" that Claude Code's schema rejects.
func schemaFault(hooks jsonedit.Value) (jsonedit.Value, string) {
	if hooks.Exists() && !hooks.IsObject() {
		return hooks, `"hooks" is not an object`
	}
	for _, list := range hooks.Children() {
		if !list.IsArray() {
			return list, fmt.Sprintf("%q is not a list", list.Key)
		}
		for _, group := range list.Children() {
			if matcher := group.Member("matcher"); matcher.Exists() && matcher.Type != gjson.String {
				return matcher, `"matcher" is not a string`
			}
			if !group.Member("hooks").IsArray() {
				return group, `the entry has no "hooks" list`
			}
			for _, handler := range group.Member("hooks").Children() {
				if fault := handlerFault(handler); fault != "" {
					return handler, fault
				}
			}
		}
	}
	return hooks, ""
}

func handlerFault(handler jsonedit.Value) string {
	kind, timeout := handler.Member("type"), handler.Member("timeout")
	switch {
	case kind.Type != gjson.String:
		return `the hook has no "type"`
	case kind.Str == "command" && handler.Member("command").Type != gjson.String:
		return `the hook's "command" is not a string`
	case timeout.Exists() && (timeout.Type != gjson.Number || timeout.Num <= 0):
		return `the hook's "timeout" is not a positive number`
	}
	return ""
}
