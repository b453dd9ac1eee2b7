package install

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// client is what differs from one coding agent to the next.
type client struct {
	name       string
	title      string
	dir        string
	settings   settingsFile // the file that holds its hooks
	servers    serverList
	events     []event
	variable   string // matches what it expands in an MCP server's command, with no way to escape it
	hookName   string // for a client that lists hooks by name
	powerShell bool   // whether it runs commands in PowerShell, not in a POSIX shell
	commands   commandFormat

	instructions string // the file in dir that it reads in every session
}

// event is a moment at which the hook runs. The timeout is in the client's own unit.
type event struct {
	name    string
	timeout int
}

func (i Installer) clients() []client {
	claude := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(i.Home, ".claude"))
	codex := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(i.Home, ".codex"))
	gemini := filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), i.Home), ".gemini")
	geminiSettings := settingsFile{path: filepath.Join(gemini, "settings.json"), comments: true}
	windows := runtime.GOOS == "windows" // where Claude Code uses Git's bash
	return []client{{
		name: "claude", title: "Claude Code", dir: claude, instructions: "CLAUDE.md", variable: `\$\{`,
		settings: settingsFile{path: filepath.Join(claude, "settings.json")},
		servers:  jsonServers{path: filepath.Join(cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), i.Home), ".claude.json")},
		// Version 2.0.30 drops all hooks of a file that names a later event.
		events: []event{
			{"SessionStart", 10}, {"UserPromptSubmit", 10}, {"Stop", 10},
			{"SubagentStop", 10}, {"PreCompact", 10}, {"SessionEnd", 10},
		},
		commands: commandFormat{path: "commands/%s.md", sigil: "/", arguments: "$ARGUMENTS", comment: markdownComment, wrap: claudeCommand},
	}, {
		name: "codex", title: "Codex", dir: codex, instructions: "AGENTS.md", powerShell: windows,
		settings: settingsFile{path: filepath.Join(codex, "hooks.json")},
		servers:  tomlServers{path: filepath.Join(codex, "config.toml")},
		events: []event{
			{"SessionStart", 10}, {"UserPromptSubmit", 10}, {"Stop", 10},
			{"SubagentStop", 10}, {"PreCompact", 10}, {"SessionEnd", codexExitTimeout}, {"Interrupt", codexExitTimeout},
		},
		commands: commandFormat{path: "skills/%s/SKILL.md", sigil: "$", comment: markdownComment, wrap: codexSkill},
	}, {
		name: "gemini", title: "Gemini CLI", dir: gemini, instructions: "GEMINI.md", powerShell: windows, hookName: "git-diary", variable: `\$[{\w]`,
		settings: geminiSettings, servers: jsonServers(geminiSettings),
		events: []event{
			{"SessionStart", 10_000}, {"BeforeAgent", 10_000}, {"AfterAgent", 10_000},
			{"PreCompress", 10_000}, {"SessionEnd", 10_000},
		},
		commands: commandFormat{path: "commands/%s.toml", sigil: "/", arguments: "{{args}}", comment: "# %s", wrap: geminiCommand},
	}}
}

func (i Installer) client(agent string) (client, error) {
	for _, c := range i.clients() {
		if c.name == agent {
			return c, nil
		}
	}
	return client{}, fmt.Errorf("unknown agent %q: choose claude, codex, gemini or git", agent)
}
