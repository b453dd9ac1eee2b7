package install

import (
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/internal/agent/install/jsonedit"
)

const serversKey = "mcpServers"

// jsonServers is the list of Claude Code or Gemini CLI.
type jsonServers settingsFile

func (f jsonServers) file() string { return f.path }

func (f jsonServers) lookUp() (*server, error) {
	doc, err := settingsFile(f).read()
	if err != nil {
		return nil, err
	}
	return readServer(doc), nil
}

func (f jsonServers) register(report *Report, c client, want server) error {
	return settingsFile(f).edit(report, c, func(doc *jsonedit.Document) error { return setServer(doc, want) })
}

func (f jsonServers) unregister(report *Report, c client) error {
	if mentioned, err := mentionsServer(f.path); !mentioned {
		return err
	}
	return settingsFile(f).revert(report, c)
}

func serverEntry(doc *jsonedit.Document) jsonedit.Value {
	return doc.Root().Member(serversKey, serverName)
}

func readServer(doc *jsonedit.Document) *server {
	entry := serverEntry(doc)
	if !entry.Exists() {
		return nil
	}
	s := &server{Command: entry.Member("command").Str}
	for _, arg := range entry.Member("args").Children() {
		s.Args = append(s.Args, arg.Str)
	}
	return s
}

func setServer(doc *jsonedit.Document, want server) error {
	servers, have := doc.Root().Member(serversKey), readServer(doc)
	switch {
	case !servers.Exists():
		return doc.Root().Append(serversKey, map[string]server{serverName: want})
	case !servers.IsObject():
		return fmt.Errorf("line %d: %q is not an object", servers.Line(), serversKey)
	case have == nil:
		return servers.Append(serverName, want)
	case !have.ours() || have.Command == "":
		return serverEntry(doc).Replace(want)
	}
	if have.Command != want.Command {
		if err := serverEntry(doc).Member("command").Replace(want.Command); err != nil {
			return err
		}
	}
	if slices.Equal(have.Args, want.Args) {
		return nil
	}
	return serverEntry(doc).Member("args").Replace(want.Args)
}

func removeServer(doc *jsonedit.Document) {
	switch entry := serverEntry(doc); {
	case !readServer(doc).ours():
	case entry.Alone():
		doc.Root().Member(serversKey).Remove()
	default:
		entry.Remove()
	}
}
