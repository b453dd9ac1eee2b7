package qwen

import (
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/agent/transcript"
	"github.com/git-diary/git-diary/internal/system/health"
)

func setup(home string) install.Client {
	const arguments = "{{args}}"
	settings := install.Settings{Path: filepath.Join(userDir(home), "settings.json"), Comments: true, HookName: install.Name}
	onWindows := runtime.GOOS == "windows"
	if onWindows {
		settings.Shell = "powershell" // else it depends on the terminal
	}
	wrap := func(name, description, prompt string) string {
		return fmt.Sprintf("---\ndescription: %q\n---\n\n%s\n%s", description, transcript.Invocation("/"+name+" "+arguments), prompt)
	}
	return install.Client{
		Hooks: settings, Servers: install.JSONServers{Settings: settings}, Variable: `\$[{\w]`, PowerShell: onWindows,
		Commands: install.CommandFormat{Path: "commands/%s.md", Sigil: "/", Arguments: arguments, Comment: install.MarkdownComment, Wrap: wrap},
		Check:    checkSettings,
	}
}

func checkSettings(c install.Client, _ []install.Hook, project string) (findings []health.Finding) {
	files := []install.Settings{c.Hooks}
	if project != "" {
		files = []install.Settings{{Path: filepath.Join(project, ownFolder, "settings.json"), Comments: true}, c.Hooks}
	}
	// The first file that has a switch decides.
	check := func(harmful gjson.Type, result string, keys ...string) {
		for _, file := range files {
			value := file.Root().Member(keys...)
			if value.Type == harmful {
				remedy := fmt.Sprintf("remove %q from %s, line %d", value.Key, file.Path, value.Line())
				findings = append(findings, install.Failure(remedy, "Qwen Code %s", result))
			}
			if value.Exists() {
				return
			}
		}
	}
	check(gjson.True, "has all hooks turned off", "disableAllHooks")
	check(gjson.False, "keeps no transcripts", "general", "chatRecording")
	return findings
}
