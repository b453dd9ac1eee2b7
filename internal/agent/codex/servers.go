package codex

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-diary/git-diary/internal/agent/install"
	"github.com/git-diary/git-diary/internal/agent/install/tomledit"
	"github.com/git-diary/git-diary/internal/system/health"
)

// tomlServers is the list in config.toml.
type tomlServers struct{ path string }

type serverConfig struct {
	Servers map[string]*install.Server `toml:"mcp_servers"`
}

func serverTable() []string { return []string{"mcp_servers", install.Name} }

func (f tomlServers) File() string { return f.path }

func (f tomlServers) read() (string, *install.Server, error) {
	var config serverConfig
	text, err := install.ReadTOML(f.path, &config)
	return text, config.Servers[install.Name], err
}

func (f tomlServers) LookUp() (*install.Server, error) {
	_, have, err := f.read()
	return have, err
}

func (f tomlServers) Register(report *install.Report, _ install.Client, want install.Server) error {
	text, have, err := f.read()
	if err != nil {
		return install.LeftUntouched(err)
	}
	if upToDate(text, want) {
		return nil
	}
	if !have.Ours() {
		text = tomledit.RemoveTable(text, serverTable())
		text = tomledit.AppendTable(text, serverTable())
	}
	if !install.Exists(f.path) {
		text = strings.TrimLeft(text, "\n") // which tells a file that we made from an empty one
	}
	if text, err = tomledit.Set(text, serverTable(), "command", want.Command); err != nil {
		return err
	}
	if text, err = tomledit.Set(text, serverTable(), "args", want.Args); err != nil {
		return err
	}
	if text, err = passVariables(text); err != nil {
		return err
	}
	if !upToDate(text, want) {
		return f.notATable()
	}
	return report.Write(f.path, text, 0o600)
}

func (f tomlServers) Unregister(report *install.Report, _ install.Client) error {
	if mentioned, err := install.MentionsServer(f.path); !mentioned {
		return err
	}
	before, have, err := f.read()
	if err != nil {
		return install.LeftUntouched(err)
	}
	if !have.Ours() {
		return nil
	}
	after := tomledit.RemoveTable(before, serverTable())
	if left, err := decodeServer(after); err != nil || left != nil {
		return f.notATable()
	}
	madeByUs := after == "" && strings.HasPrefix(before, "[")
	if madeByUs && !install.IsLink(f.path) {
		return report.Remove(f.path)
	}
	return report.Write(f.path, after, 0o600)
}

func upToDate(text string, want install.Server) bool {
	have, err := decodeServer(text)
	_, withheld := listedVariables(text)
	return err == nil && have.Equals(want) && len(withheld) == 0
}

func decodeServer(text string) (*install.Server, error) {
	var config serverConfig
	err := toml.Unmarshal([]byte(install.UnixLines(text)), &config)
	return config.Servers[install.Name], err
}

func (f tomlServers) notATable() error {
	return fmt.Errorf("%s lists its MCP servers inline, and was left untouched: give each a [mcp_servers.NAME] table and try again", f.path)
}

// listedVariables returns our entry's list, whose items are names or tables with a name, and what it lacks.
func listedVariables(text string) (listed []any, withheld []string) {
	var settings struct {
		Servers map[string]struct {
			Variables []any `toml:"env_vars"`
		} `toml:"mcp_servers"`
	}
	_ = toml.Unmarshal([]byte(install.UnixLines(text)), &settings) // reading the server reports a fault
	listed, withheld = settings.Servers[install.Name].Variables, install.ServerVariables()
	for _, item := range listed {
		if table, ok := item.(map[string]any); ok {
			item = table["name"]
		}
		withheld = slices.DeleteFunc(withheld, func(name string) bool { return item == name })
	}
	return listed, withheld
}

func passVariables(text string) (string, error) {
	listed, withheld := listedVariables(text)
	if len(withheld) == 0 {
		return text, nil
	}
	for _, name := range withheld {
		listed = append(listed, name)
	}
	return tomledit.Set(text, serverTable(), "env_vars", listed)
}

func (f tomlServers) Check(c install.Client) []health.Finding {
	text, have, _ := f.read() // checkApproval reports it
	_, withheld := listedVariables(text)
	if !have.Ours() || len(withheld) == 0 {
		return nil
	}
	return []health.Finding{install.Warning("run "+install.CommandLine(c.Name), "Codex keeps %s from the MCP server", strings.Join(withheld, ", "))}
}
