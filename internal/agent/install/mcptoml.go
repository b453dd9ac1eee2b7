package install

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/git-diary/git-diary/internal/agent/install/tomledit"
)

// tomlServers is Codex's list.
type tomlServers struct{ path string }

type codexServers struct {
	Servers map[string]*server `toml:"mcp_servers"`
}

func serverTable() []string { return []string{"mcp_servers", serverName} }

// ReadTOML decodes a file, and returns its text.
func ReadTOML(path string, into any) (string, error) {
	text, err := ReadFile(path)
	if err != nil {
		return "", err
	}
	err = toml.Unmarshal([]byte(unixLines(text)), into)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return "", fmt.Errorf("%s, line %d: %w", path, line, err)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

func (f tomlServers) file() string { return f.path }

func (f tomlServers) read() (string, *server, error) {
	var config codexServers
	text, err := ReadTOML(f.path, &config)
	return text, config.Servers[serverName], err
}

func (f tomlServers) lookUp() (*server, error) {
	_, have, err := f.read()
	return have, err
}

func (f tomlServers) register(report *Report, _ client, want server) error {
	text, have, err := f.read()
	if err != nil {
		return leftUntouched(err)
	}
	if _, withheld := codexVariables(text); have.equals(want) && len(withheld) == 0 {
		return nil
	}
	if !have.ours() {
		text = tomledit.RemoveTable(text, serverTable())
		text = tomledit.AppendTable(text, serverTable())
	}
	if !exists(f.path) {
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
	_, withheld := codexVariables(text)
	if have, err := decodeServer(text); err != nil || !have.equals(want) || len(withheld) > 0 {
		return f.notATable()
	}
	return report.write(f.path, text, 0o600)
}

func (f tomlServers) unregister(report *Report, _ client) error {
	if mentioned, err := mentionsServer(f.path); !mentioned {
		return err
	}
	before, have, err := f.read()
	if err != nil {
		return leftUntouched(err)
	}
	if !have.ours() {
		return nil
	}
	after := tomledit.RemoveTable(before, serverTable())
	if left, err := decodeServer(after); err != nil || left != nil {
		return f.notATable()
	}
	if after != "" || !strings.HasPrefix(before, "[") || isLink(f.path) {
		return report.write(f.path, after, 0o600)
	}
	if err := os.Remove(f.path); err != nil {
		return err
	}
	report.changed(f.path)
	return nil
}

func decodeServer(text string) (*server, error) {
	var config codexServers
	err := toml.Unmarshal([]byte(unixLines(text)), &config)
	return config.Servers[serverName], err
}

func (f tomlServers) notATable() error {
	return fmt.Errorf("%s lists its MCP servers inline, and was left untouched: give each a [mcp_servers.NAME] table and try again", f.path)
}
