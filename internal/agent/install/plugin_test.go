package install

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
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
	clients := RealClients("")
	claude, codex, gemini := clients[0], clients[1], clients[2]
	hooks := func(c Client, agent string) object {
		events := object{}
		for _, e := range c.Events {
			if agent == "plugin" && e.Name == "SessionEnd" {
				e.Timeout = codex.Events[slices.IndexFunc(codex.Events, func(other Event) bool { return other.Name == e.Name })].Timeout
			}
			line := Launch{Program: "git-diary", Agent: agent}.HookLine(false)
			events[e.Name] = []hookGroup{{Hooks: []hookHandler{{Name: c.Hooks.HookName, Type: "command", Command: line, Timeout: e.Timeout}}}}
		}
		return object{"hooks": events}
	}
	servers := object{"diary": object{"command": "git-diary", "args": []string{"mcp"}}}
	put(".claude-plugin/marketplace.json", object{
		"name": Name, "owner": object{"name": "git-diary"}, "description": about,
		"plugins": []object{{"name": Name, "source": "./git-diary", "description": about}},
	})
	put("git-diary/.claude-plugin/plugin.json", object{"name": Name, "version": "1.0.1", "description": about, "license": "MIT", "author": object{"name": "git-diary"}})
	put("git-diary/.mcp.json", object{"mcpServers": object{"diary": object{"command": "git-diary", "args": []string{"mcp"}, "env_vars": ServerVariables()}}})
	put("git-diary/hooks/hooks.json", hooks(claude, "plugin"))
	put("gemini/gemini-extension.json", object{"name": Name, "version": "1.0.0", "description": about, "mcpServers": servers})
	put("gemini/hooks/hooks.json", hooks(gemini, "gemini"))
	commands, err := readCommands(commandFiles)
	require.NoError(t, err)
	for _, cmd := range commands {
		for folder, c := range map[string]Client{"git-diary": codex, "gemini": gemini} {
			text := c.renderCommand(cmd, Launch{Program: "git-diary"})
			files[folder+"/"+fmt.Sprintf(c.Commands.Path, cmd.name)] = text[:strings.LastIndex(text, "\n\n")+1] // without the installer's seal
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
		assert.Equal(t, want, UnixLines(string(got)), "run `make generate`")
	}
}

func TestAPluginCountsAsInstalled(t *testing.T) {
	for agent, file := range map[string][2]string{
		"claude": {".claude/settings.json", `{"enabledPlugins": {"other@x": false, "git-diary@git-diary": true}}`},
		"codex":  {".codex/config.toml", "[plugins.\"git-diary@git-diary\"]\nenabled = true\n"},
		"gemini": {".gemini/extensions/git-diary/gemini-extension.json", "{}"},
	} {
		i := installerIn(t.TempDir())
		assert.False(t, i.Installed(agent))
		path := filepath.Join(i.Home, file[0])
		require.NoError(t, writeFile(path, file[1], 0o600))
		assert.True(t, i.Installed(agent), agent)
		require.NoError(t, writeFile(path, strings.ReplaceAll(file[1], "true", "false"), 0o600))
		assert.Equal(t, agent == "gemini", i.Installed(agent), agent)
	}
}
