package install

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-diary/git-diary/internal/agent/install/tomledit"
	"github.com/git-diary/git-diary/internal/config"
	"github.com/git-diary/git-diary/internal/system/health"
)

// serverVariables must reach the MCP server, and Codex passes on only those that its entry lists.
func serverVariables() []string {
	return append([]string{"GIT_DIARY_SKIP", "CLAUDE_DIARY_SKIP", "GIT_DIARY_HOME"}, config.XDGVariables()...)
}

// codexVariables returns our entry's list, whose items are names or tables with a name, and what it lacks.
func codexVariables(text string) (listed []any, withheld []string) {
	var settings struct {
		Servers map[string]struct {
			Variables []any `toml:"env_vars"`
		} `toml:"mcp_servers"`
	}
	_ = toml.Unmarshal([]byte(unixLines(text)), &settings) // reading the server reports a fault
	listed, withheld = settings.Servers[serverName].Variables, serverVariables()
	for _, item := range listed {
		if table, ok := item.(map[string]any); ok {
			item = table["name"]
		}
		withheld = slices.DeleteFunc(withheld, func(name string) bool { return item == name })
	}
	return listed, withheld
}

func passVariables(text string) (string, error) {
	listed, withheld := codexVariables(text)
	if len(withheld) == 0 {
		return text, nil
	}
	for _, name := range withheld {
		listed = append(listed, name)
	}
	return tomledit.Set(text, serverTable(), "env_vars", listed)
}

func checkCodexVariables(c client) []health.Finding {
	text, _ := ReadFile(c.servers.file()) // the server was just read from it
	_, withheld := codexVariables(text)
	if len(withheld) == 0 {
		return nil
	}
	return []health.Finding{warning("run "+installLine(c.name), "Codex keeps %s from the MCP server", strings.Join(withheld, ", "))}
}
