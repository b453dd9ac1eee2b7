package install

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write the plugins anew")

// pluginFiles are made from the installer's own hooks and commands, so that the two cannot drift apart.
func pluginFiles(t *testing.T) map[string]string {
	const about = "Records each turn in your git-diary, and lets the agent search it. Needs git-diary on PATH."
	type object = map[string]any
	files := map[string]string{}
	put := func(path string, value any) {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		require.NoError(t, encoder.Encode(value))
		files[path] = text.String()
	}
	clients := Installer{}.clients()
	claude, codex, gemini := clients[0], clients[1], clients[2]
	hooks := func(c client, agent string) object {
		events := object{}
		for _, e := range c.events {
			if agent == "plugin" && e.name == "SessionEnd" {
				e.timeout = codexExitTimeout
			}
			line := call{program: "git-diary", agent: agent}.hookLine(false)
			events[e.name] = []hookGroup{{Hooks: []hookHandler{{Name: c.hookName, Type: "command", Command: line, Timeout: e.timeout}}}}
		}
		return object{"hooks": events}
	}
	servers := object{"diary": object{"command": "git-diary", "args": []string{"mcp"}}}
	put(".claude-plugin/marketplace.json", object{
		"name": pluginName, "owner": object{"name": "git-diary"}, "description": about,
		"plugins": []object{{"name": pluginName, "source": "./git-diary", "description": about}},
	})
	put("git-diary/.claude-plugin/plugin.json", object{"name": pluginName, "version": "1.0.1", "description": about, "license": "MIT", "author": object{"name": "git-diary"}})
	put("git-diary/.mcp.json", object{"mcpServers": object{"diary": object{"command": "git-diary", "args": []string{"mcp"}, "env_vars": serverVariables()}}})
	put("git-diary/hooks/hooks.json", hooks(claude, "plugin"))
	put("gemini/gemini-extension.json", object{"name": pluginName, "version": "1.0.0", "description": about, "mcpServers": servers})
	put("gemini/hooks/hooks.json", hooks(gemini, "gemini"))
	commands, err := readCommands(commandFiles)
	require.NoError(t, err)
	for _, cmd := range commands {
		for folder, c := range map[string]client{"git-diary": codex, "gemini": gemini} {
			text := c.renderCommand(cmd, call{program: "git-diary"})
			files[folder+"/"+fmt.Sprintf(c.commands.path, cmd.name)] = text[:strings.LastIndex(text, "\n\n")+1] // without the installer's seal
		}
	}
	return files
}

func TestThePluginsMatchTheInstaller(t *testing.T) {
	for name, want := range pluginFiles(t) {
		path := filepath.Join("..", "..", "..", "plugins", name)
		if *update {
			require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
			require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
		}
		got, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, want, unixLines(string(got)), "run `make generate`")
	}
}

func TestAPluginCountsAsInstalled(t *testing.T) {
	for agent, file := range map[string][2]string{
		"claude": {".claude/settings.json", `{"enabledPlugins": {"other@x": false, "git-diary@git-diary": true}}`},
		"codex":  {".codex/config.toml", "[plugins.\"git-diary@git-diary\"]\nenabled = true\n"},
		"gemini": {".gemini/extensions/git-diary/gemini-extension.json", "{}"},
	} {
		i := Installer{Home: t.TempDir(), Program: "/bin/git-diary"}
		assert.False(t, i.Installed(agent))
		path := filepath.Join(i.Home, file[0])
		require.NoError(t, writeFile(path, file[1], 0o600))
		assert.True(t, i.Installed(agent), agent)
		require.NoError(t, writeFile(path, strings.ReplaceAll(file[1], "true", "false"), 0o600))
		assert.Equal(t, agent == "gemini", i.Installed(agent), agent)
	}
}
