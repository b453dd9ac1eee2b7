package view

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/all"
)

// ResumeField holds [Resume] in an entry that is also read without this program.
const ResumeField = "resume"

// Resume returns the shell command that reopens an entry's chat in its folder,
// or "" if there is none.
func Resume(e *entry.Entry) string {
	agent := all.Agents().Named(e.Agent)
	if agent == nil || agent.Resume == "" || !isSessionID(e.Session) {
		return ""
	}
	command := agent.Resume + " " + e.Session
	if folder := quoteFolder(e.Cwd); folder != "" {
		return "cd " + folder + " && " + command
	}
	return command
}

// isSessionID refuses what an agent would take for a flag, and the stand-ins of imported entries.
func isSessionID(id string) bool {
	if id == "" || id[0] == '-' || id == "manual" || id == "unknown" {
		return false
	}
	return strings.Trim(strings.ToLower(id), "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
}

// quoteFolder returns "" for a folder that is unknown or masked.
func quoteFolder(folder string) string {
	for _, mask := range []string{"****", "[MASKED]", "[REDACTED]"} {
		if strings.Contains(folder, mask) {
			return ""
		}
	}
	if folder == "~" || folder == "~/" {
		return "~"
	}
	home := ""
	if rest, ok := strings.CutPrefix(folder, "~/"); ok {
		home, folder = "~/", rest
	} else if onDrive := len(folder) > 2 && folder[1] == ':'; !onDrive && !strings.HasPrefix(folder, "/") {
		return ""
	}
	quoted, err := syntax.Quote(folder, syntax.LangBash)
	if err != nil {
		return ""
	}
	// Quote leaves "!" bare or in double quotes, where a prompt expands it. Single
	// quotes also mean the same in more shells.
	if !strings.HasPrefix(quoted, "$'") && (quoted != folder || strings.ContainsAny(folder, "!^")) {
		quoted = "'" + strings.ReplaceAll(folder, "'", `'\''`) + "'"
	}
	return home + quoted
}
