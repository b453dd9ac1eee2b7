package install

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/agent/install/jsonedit"
)

// claudeFault finds the first value below "hooks" that Claude Code's schema rejects.
func claudeFault(hooks jsonedit.Value) (jsonedit.Value, string) {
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

// codexFault finds the first value of hooks.json that Codex cannot decode. It
// skips events that Codex does not know, and takes null for a missing value.
func codexFault(root jsonedit.Value) (jsonedit.Value, string) {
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
			if fault := codexGroupFault(group); fault != "" {
				return group, fault
			}
			for _, handler := range group.Member("hooks").Children() {
				if fault := codexHandlerFault(handler); fault != "" {
					return handler, fault
				}
			}
		}
	}
	return root, ""
}

func codexGroupFault(group jsonedit.Value) string {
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

func codexHandlerFault(handler jsonedit.Value) string {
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
