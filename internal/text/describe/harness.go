package describe

import (
	"strings"
	"unicode"
)

// longestTag bounds the search for a tag's end, so that a text full of "<" stays cheap.
const longestTag = 40

// withoutHarness removes what an agent's client wrote around the user's words.
func withoutHarness(text string) string {
	_, addressed, _ := strings.Cut(text, "## My request for ") // an IDE's heading, with its agent's name
	if name, request, ok := strings.Cut(addressed, ":"); ok && !strings.ContainsAny(name, " \n") {
		text = request
	}
	if strings.Contains(text, "<") {
		text = withoutTags(text)
	}
	text = strings.TrimSpace(text)
	for _, notice := range []string{"[Request interrupted", "Caveat: The messages below"} {
		if strings.HasPrefix(text, notice) {
			_, text, _ = strings.Cut(text, "\n")
		}
	}
	if isNotice(text) {
		return ""
	}
	return text
}

// isNotice reports whether all of a text comes from the client, a hook or another agent.
func isNotice(text string) bool {
	if hasPrefix(text, "This session is being continued from", "# AGENTS.md instructions for", "Base directory for this skill:") {
		return true
	}
	first, _, _ := strings.Cut(beginning(text), "\n")
	sender, rest, _ := strings.Cut(first, " ")
	fromHook := sender != "" && unicode.IsUpper(rune(sender[0])) && hasPrefix(rest, "hook feedback:", "hook blocking error", "hook additional context:")
	return fromHook || sender == "Another" && strings.Contains(rest, " session sent a message")
}

func withoutTags(text string) string {
	var kept strings.Builder
	unclosed := map[string]bool{}
	for opensLine := true; ; opensLine = false {
		before, after, found := strings.Cut(text, "<")
		kept.WriteString(before)
		if !found {
			return kept.String()
		}
		lead := strings.TrimRight(before, " \t")
		opensLine = opensLine && lead == "" || strings.HasSuffix(lead, "\n")
		name := after[:max(strings.IndexAny(after[:min(len(after), longestTag)], "> "), 0)]
		ours, typed := harnessTag(name)
		inside, rest, closed := "", "", false
		if ours && !unclosed[name] {
			inside, rest, closed = strings.Cut(after[len(name)+1:], "</"+name+">")
			unclosed[name] = !closed
		}
		switch {
		case closed:
			if typed {
				kept.WriteString(inside)
			}
			kept.WriteByte(' ')
			text = strings.TrimLeft(rest, " \r\n")
		case ours && opensLine: // a block that was cut short
			return kept.String()
		default: // the user's own "<"
			kept.WriteByte('<')
			text = after
		}
	}
}

// harnessTag reports whether a client writes this tag, and whether the user
// typed what is inside it.
func harnessTag(name string) (ours, typed bool) {
	switch name {
	case "command-name", "command-args", "bash-input":
		return true, true
	case "system-reminder", "task-notification", "command-message", "local-command-caveat", "local-command-stdout",
		"local-command-stderr", "bash-stdout", "bash-stderr", "user-prompt-submit-hook", "ide_opened_file",
		"ide_selection", "ide_diagnostics", "environment_context", "user_instructions", "user_shell_command", "skill",
		"hook_prompt", "turn_aborted", "subagent_notification", "hook_context", "session_context", "state_snapshot",
		"teammate-message", "agent-message", "cross-session-message":
		return true, false
	}
	return false, false
}
