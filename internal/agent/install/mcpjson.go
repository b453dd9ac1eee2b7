package install

import (
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/internal/agent/install/jsonedit"
	"github.com/git-diary/git-diary/internal/system/health"
)

const serversKey = "mcpServers"

// JSONServers keeps the servers under "mcpServers", which may be in the file of the hooks.
type JSONServers Settings

// File is part of [Servers].
func (f JSONServers) File() string { return f.Path }

// LookUp is part of [Servers].
func (f JSONServers) LookUp() (*Server, error) {
	doc, err := Settings(f).read()
	if err != nil {
		return nil, err
	}
	return readServer(doc), nil
}

// Register is part of [Servers].
func (f JSONServers) Register(report *Report, c Client, want Server) error {
	return Settings(f).edit(report, c, func(doc *jsonedit.Document) error { return setServer(doc, want) })
}

// Unregister is part of [Servers].
func (f JSONServers) Unregister(report *Report, c Client) error {
	if mentioned, err := MentionsServer(f.Path); !mentioned {
		return err
	}
	if f.Path == c.Hooks.Path {
		return Settings(f).edit(report, c, func(doc *jsonedit.Document) error {
			removeServer(doc)
			return nil
		})
	}
	return Settings(f).remove(report, c)
}

// Check is part of [Servers].
func (f JSONServers) Check(c Client) []health.Finding {
	if _, err := f.LookUp(); err != nil && f.Path != c.Hooks.Path { // that one is reported with the hooks
		return []health.Finding{Warning("correct that file", "%s's MCP servers cannot be read: %v", c.Title, err)}
	}
	return nil
}

func serverEntry(doc *jsonedit.Document) jsonedit.Value {
	return doc.Root().Member(serversKey, Name)
}

func readServer(doc *jsonedit.Document) *Server {
	entry := serverEntry(doc)
	if !entry.Exists() {
		return nil
	}
	s := &Server{Command: entry.Member("command").Str}
	for _, arg := range entry.Member("args").Children() {
		s.Args = append(s.Args, arg.Str)
	}
	return s
}

func setServer(doc *jsonedit.Document, want Server) error {
	servers, have := doc.Root().Member(serversKey), readServer(doc)
	switch {
	case !servers.Exists():
		return doc.Root().Append(serversKey, map[string]Server{Name: want})
	case !servers.IsObject():
		return fmt.Errorf("line %d: %q is not an object", servers.Line(), serversKey)
	case have == nil:
		return servers.Append(Name, want)
	case !have.Ours() || have.Command == "":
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
	case !readServer(doc).Ours():
	case entry.Alone():
		doc.Root().Member(serversKey).Remove()
	default:
		entry.Remove()
	}
}
