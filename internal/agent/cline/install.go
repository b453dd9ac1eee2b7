package cline

import (
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

func setup(home string) install.Client {
	var scripts []install.Script
	for _, event := range events {
		scripts = append(scripts, script(filepath.Join(userDir(home), "hooks"), event.Name))
	}
	servers := dataDir(home, "CLINE_MCP_SETTINGS_PATH", "settings", "cline_mcp_settings.json")
	return install.Client{
		Scripts: scripts, Servers: install.JSONServers{Settings: install.Settings{Path: servers}}, PowerShell: runtime.GOOS == "windows",
		Commands: install.CommandFormat{Path: "workflows/%s.md", Sigil: "/", Comment: install.MarkdownComment, Wrap: workflow},
	}
}

// script takes a rare ending. Cline runs every file with an event's name and a known ending, so the user's own runs too.
func script(dir, event string) install.Script {
	s := install.Script{Path: filepath.Join(dir, event+".bash"), Event: event, Comment: "# %s", Runs: true}
	s.Text = func(l install.Launch) string { return "#!/bin/sh\n" + l.HookLine(false) + "\n" }
	if runtime.GOOS == "windows" {
		s.Path = filepath.Join(dir, event+".ps1")
		s.Text = func(l install.Launch) string { return l.HookLine(true) + "\n" }
	}
	return s
}

func workflow(command, description, prompt string) string {
	return fmt.Sprintf("---\ndescription: %q\n---\n%s%s", description, transcript.Invocation("/"+command), prompt)
}
