package opencode

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/system/health"
	"github.com/git-diary/git-diary/internal/text/lists"
)

//go:embed plugin.js
var plugin string

// Until it has succeeded once, opencode fetches a package of its own at each start, and with any
// plugin present it waits for that. Without a network, npm's two retries make it wait 70 seconds.
const npmSettings = `# With a plugin here, opencode waits at its start until npm has fetched @opencode-ai/plugin, or has given up.
fetch-retries=0
fetch-timeout=10000
`

func setup(home string) install.Client {
	dir := configDir(home)
	return install.Client{
		Scripts: []install.Script{
			{Path: filepath.Join(dir, "plugins", install.Name+".js"), Comment: "// %s", Text: func(l install.Launch) string { return pluginText(l, dir) }},
			{
				Path: filepath.Join(dir, ".npmrc"), Comment: "# %s", Text: func(install.Launch) string { return npmSettings },
				Needed: func() bool { return !hasPackage(dir) },
			},
		},
		Servers:  servers{dir},
		Commands: install.CommandFormat{Path: "commands/%s.md", Sigil: "/", Arguments: "$ARGUMENTS", Comment: install.MarkdownComment, Wrap: slashCommand},
		Check:    checkSwitches,
	}
}

func hasPackage(dir string) bool {
	return install.Exists(filepath.Join(dir, "node_modules", "@opencode-ai", "plugin"))
}

func pluginText(l install.Launch, dir string) string {
	argv, _ := json.Marshal(l.Argv()) // both hold only texts
	page, _ := json.Marshal(filepath.Join(dir, instructionsFile))
	return strings.NewReplacer(`["git-diary", "hook", "opencode"]`, string(argv), `"git-diary.md"`, string(page)).Replace(install.UnixLines(plugin))
}

func slashCommand(_, description, prompt string) string {
	return fmt.Sprintf("---\ndescription: %q\n---\n\n%s", description, prompt)
}

func checkSwitches(install.Client, []install.Hook, string) []health.Finding {
	if pure := strings.ToLower(os.Getenv("OPENCODE_PURE")); pure == "1" || pure == "true" {
		return []health.Finding{install.Failure("unset it", "opencode loads no plugins while OPENCODE_PURE is set")}
	}
	return nil
}

// settingsIn lists the files that opencode merges, the strongest first.
func settingsIn(dir string) []install.Settings {
	return lists.Map([]string{"opencode.jsonc", "opencode.json", "config.json"}, func(file string) install.Settings {
		return install.Settings{Path: filepath.Join(dir, file), Comments: true, Commas: true}
	})
}

type servers struct{ dir string }

// in picks the file that has our server, or else the strongest that is there.
func (s servers) in() install.JSONServers {
	files := lists.Map(settingsIn(s.dir), func(settings install.Settings) install.JSONServers {
		return install.JSONServers{Settings: settings, Key: "mcp", Argv: true, Further: map[string]any{"type": "local"}}
	})
	for _, f := range files {
		if server, _ := f.LookUp(); server != nil {
			return f
		}
	}
	for _, f := range files {
		if install.Exists(f.Path) {
			return f
		}
	}
	return files[1]
}

func (s servers) File() string                     { return s.in().File() }
func (s servers) LookUp() (*install.Server, error) { return s.in().LookUp() }

func (s servers) Register(report *install.Report, c install.Client, want install.Server) error {
	c.Servers = s.in()
	return c.Servers.Register(report, c, want)
}

func (s servers) Unregister(report *install.Report, c install.Client) error {
	c.Servers = s.in()
	return c.Servers.Unregister(report, c)
}

func (s servers) Check(c install.Client) []health.Finding {
	file := s.in()
	if on := file.Root().Member("mcp", install.Name, "enabled"); on.Type == gjson.False {
		remedy := fmt.Sprintf(`set "enabled" to true in %s, line %d`, file.Path, on.Line())
		return []health.Finding{install.Warning(remedy, "opencode has git-diary's MCP server turned off")}
	}
	return file.Check(c)
}
