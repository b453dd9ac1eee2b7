package codex

import (
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/agent/install/jsonedit"
	"github.com/git-diary/git-diary/internal/system/health"
)

func setup(home string) install.Client {
	hooks := install.Settings{Path: filepath.Join(userDir(home), "hooks.json")}
	return install.Client{
		Hooks: hooks, Servers: tomlServers{path: configFile(home)}, PowerShell: runtime.GOOS == "windows",
		Commands:     install.CommandFormat{Path: "skills/%s/SKILL.md", Sigil: "$", Comment: install.MarkdownComment, Wrap: skill},
		Check:        checkSettings,
		HooksRemoved: noteMovedHooks,
		HasPlugin:    func() bool { return hasPlugin(configFile(home)) },
	}
}

func skill(name, description, prompt string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %q\n---\n\n%s", name, description, prompt)
}

func hasPlugin(configFile string) bool {
	var config struct {
		Plugins map[string]struct{ Enabled bool }
	}
	text, _ := install.ReadFile(configFile) // one that cannot be read enables none
	if !strings.Contains(text, install.Name+"@") || toml.Unmarshal([]byte(text), &config) != nil {
		return false
	}
	for id, plugin := range config.Plugins {
		if plugin.Enabled && strings.HasPrefix(id, install.Name+"@") {
			return true
		}
	}
	return false
}

func noteMovedHooks(report *install.Report, c install.Client, removed []install.Hook) {
	if slices.ContainsFunc(removed, precedesAnother) {
		report.Note("Other hooks have moved up in %s. Codex approves hooks by position: approve them again with /hooks.", c.Hooks.Path)
	}
}

func precedesAnother(hook install.Hook) bool {
	if handlers := hook.Group.Member("hooks").Children(); len(handlers) > 1 {
		return hook.HandlerIndex < len(handlers)-1
	}
	return hook.GroupIndex < len(hook.List.Children())-1
}

func checkSettings(c install.Client, hooks []install.Hook, _ string) []health.Finding {
	findings := c.CheckByteOrderMark()
	if value, fault := schemaFault(c.Hooks.Root()); fault != "" {
		findings = append(findings, install.Failure("correct or remove it", "Codex ignores all of %s because of line %d: %s", c.Hooks.Path, value.Line(), fault))
	}
	return append(findings, checkApproval(c, hooks)...)
}

// schemaFault finds the first value of hooks.json that Codex cannot decode. It
// skips events that Codex does not know, and takes null for a missing value.
func schemaFault(root jsonedit.Value) (jsonedit.Value, string) {
	for _, member := range root.Children() {
		if member.Key != "hooks" && member.Key != "description" {
			return member, fmt.Sprintf("%q is an unknown key", member.Key)
		}
	}
	events := strings.Fields(`SessionStart SessionEnd UserPromptSubmit PreToolUse PostToolUse PermissionRequest PreCompact
		PostCompact SubagentStart SubagentStop Stop Interrupt PreModelRequest PostModelRequest`)
	for _, list := range root.Member("hooks").Children() {
		if !slices.Contains(events, list.Key) {
			continue
		}
		if !list.IsArray() {
			return list, fmt.Sprintf("%q is not a list", list.Key)
		}
		for _, group := range list.Children() {
			if fault := groupFault(group); fault != "" {
				return group, fault
			}
			for _, handler := range group.Member("hooks").Children() {
				if fault := handlerFault(handler); fault != "" {
					return handler, fault
				}
			}
		}
	}
	return root, ""
}

func groupFault(group jsonedit.Value) string {
	switch matcher, handlers := group.Member("matcher"), group.Member("hooks"); {
	case !group.IsObject():
		return "the entry is not an object"
	case matcher.Type != gjson.Null && matcher.Type != gjson.String:
		return `"matcher" is not a string`
	case handlers.Exists() && !handlers.IsArray():
		return `"hooks" is not a list`
	}
	return ""
}

func handlerFault(handler jsonedit.Value) string {
	kind, timeout := handler.Member("type").Str, handler.Member("timeout")
	_, notWhole := strconv.ParseUint(timeout.Raw, 10, 64)
	switch {
	case !slices.Contains([]string{"command", "mcp_tool", "prompt", "agent"}, kind):
		return `the hook's "type" is not command, mcp_tool, prompt or agent`
	case kind != "command":
		return ""
	case handler.Member("command").Type != gjson.String:
		return `the hook's "command" is not a string`
	case timeout.Type != gjson.Null && notWhole != nil:
		return `the hook's "timeout" is not a whole number`
	}
	return ""
}
