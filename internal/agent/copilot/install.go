package copilot

import (
	"fmt"
	"path/filepath"
	"runtime"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/system/health"
)

// hooksFile is ours alone: Copilot loads every file in that folder.
func hooksFile(home string) string {
	return filepath.Join(userDir(home), "hooks", install.Name+".json")
}

func setup(home string) install.Client {
	return install.Client{
		Hooks: install.Settings{Path: hooksFile(home), Flat: true, TimeoutKey: "timeoutSec"},
		Servers: install.JSONServers{
			Settings: install.Settings{Path: filepath.Join(userDir(home), "mcp-config.json"), Comments: true},
			Further:  map[string]any{"type": "local", "tools": []string{"*"}},
		},
		Commands:   install.CommandFormat{Path: "skills/%s/SKILL.md", Sigil: "/", Comment: install.MarkdownComment, Wrap: skill},
		CommonName: true, // AWS has a program of this name
		Variable:   `\$[{\w]`, PowerShell: runtime.GOOS == "windows",
		Check: checkSwitches,
	}
}

func skill(name, description, prompt string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %q\n---\n\n%s", name, description, prompt)
}

func checkSwitches(c install.Client, _ []install.Hook, project string) (findings []health.Finding) {
	files := []string{c.Hooks.Path, filepath.Join(c.Dir, "settings.json"), filepath.Join(c.Dir, "config.json")}
	if project != "" {
		for _, folder := range []string{".github/copilot", ".claude"} {
			files = append(files, filepath.Join(project, folder, "settings.json"), filepath.Join(project, folder, "settings.local.json"))
		}
	}
	for _, path := range files {
		if off := (install.Settings{Path: path, Comments: true}).Root().Member("disableAllHooks"); off.Type == gjson.True {
			findings = append(findings, install.Failure(fmt.Sprintf(`remove "disableAllHooks" from %s, line %d`, path, off.Line()), "%s has all hooks turned off", c.Title))
		}
	}
	return findings
}
