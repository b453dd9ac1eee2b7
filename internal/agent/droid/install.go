package droid

import (
	"fmt"
	"path/filepath"

	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/agent/transcript"
	"github.com/git-diary/git-diary/internal/system/health"
)

const arguments = "$ARGUMENTS"

// setup needs no PowerShell: Droid runs hooks with sh everywhere.
func setup(home string) install.Client {
	dir := userDir(home)
	return install.Client{
		Hooks: settingsIn(dir), Overrides: hookFilesIn(dir), CommonName: true, Variable: `\$\{`,
		Servers: install.JSONServers{
			Settings: install.Settings{Path: filepath.Join(dir, "mcp.json"), Comments: true}, Further: map[string]any{"type": "stdio"},
		},
		Commands: install.CommandFormat{Path: "commands/%s.md", Sigil: "/", Arguments: arguments, Comment: install.MarkdownComment, Wrap: slashCommand},
		Check:    checkSettings,
	}
}

func settingsIn(dir string) install.Settings {
	return install.Settings{Path: filepath.Join(dir, "settings.json"), Comments: true}
}

// hookFilesIn lists the file that /hooks saves to, and the one that it did before.
func hookFilesIn(dir string) []install.Settings {
	return []install.Settings{
		{Path: filepath.Join(dir, "hooks.json"), Comments: true, Bare: true},
		{Path: filepath.Join(dir, "hooks", "hooks.json"), Comments: true, Bare: true},
	}
}

func slashCommand(name, description, prompt string) string {
	return fmt.Sprintf("---\ndescription: %q\n---\n\n%s\n%s", description, transcript.Invocation("/"+name+" "+arguments), prompt)
}

func checkSettings(c install.Client, _ []install.Hook, project string) []health.Finding {
	const key = "hooksDisabled"
	dirs := []string{c.Dir}
	if project != "" {
		dirs = []string{filepath.Join(project, ownFolder), c.Dir}
	}
	// The first file that has the switch decides.
	for _, dir := range dirs {
		for _, file := range append(hookFilesIn(dir), settingsIn(dir)) {
			switch off := file.Events().Member(key); {
			case off.Bool():
				return []health.Finding{install.Failure(fmt.Sprintf("remove %q from %s, line %d", key, file.Path, off.Line()), "Factory Droid has all hooks turned off")}
			case off.Exists():
				return nil
			}
		}
	}
	return nil
}
