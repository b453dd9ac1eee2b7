package install

import (
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// pluginName is that of the plugin for Claude Code and Codex, and of the extension for Gemini CLI.
const pluginName = "git-diary"

// HasPlugin reports whether an agent has our plugin, from whichever marketplace.
func (i Installer) HasPlugin(agent string) bool {
	c, _ := i.client(agent) // an unknown agent has none
	enabled := map[string]bool{}
	switch c.name {
	case "claude":
		if doc, err := c.settings.read(); err == nil {
			for _, plugin := range doc.Root().Member("enabledPlugins").Children() {
				enabled[plugin.Key] = plugin.Bool()
			}
		}
	case "codex":
		var config struct {
			Plugins map[string]struct{ Enabled bool }
		}
		if text, _ := ReadFile(c.servers.file()); strings.Contains(text, pluginName+"@") && toml.Unmarshal([]byte(text), &config) == nil {
			for name, plugin := range config.Plugins {
				enabled[name] = plugin.Enabled
			}
		}
	case "gemini":
		return exists(filepath.Join(c.dir, "extensions", pluginName))
	}
	for name, on := range enabled {
		if on && strings.HasPrefix(name, pluginName+"@") {
			return true
		}
	}
	return false
}
