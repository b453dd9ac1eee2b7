package install

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/git-diary/git-diary/internal/agent/install/jsonedit"
	"github.com/git-diary/git-diary/internal/system/health"
)

// JSONServers keeps the servers in a JSON file, which may be that of the hooks.
type JSONServers struct {
	Settings
	Key     string         // under which they stand, if not "mcpServers"
	Argv    bool           // whether "command" is a list that holds the arguments too
	Further map[string]any // what else a new entry needs
}

// File is part of [Servers].
func (f JSONServers) File() string { return f.Path }

// LookUp is part of [Servers].
func (f JSONServers) LookUp() (*Server, error) {
	doc, err := f.read()
	if err != nil {
		return nil, err
	}
	return f.server(doc), nil
}

// Register is part of [Servers].
func (f JSONServers) Register(report *Report, c Client, want Server) error {
	return f.edit(report, c, func(doc *jsonedit.Document) error { return f.set(doc, want) })
}

// Unregister is part of [Servers].
func (f JSONServers) Unregister(report *Report, c Client) error {
	if mentioned, err := MentionsServer(f.Path); !mentioned {
		return err
	}
	if f.Path == c.Hooks.Path {
		return f.edit(report, c, func(doc *jsonedit.Document) error {
			f.remove(doc)
			return nil
		})
	}
	return f.Settings.remove(report, c)
}

// Check is part of [Servers].
func (f JSONServers) Check(c Client) []health.Finding {
	if _, err := f.LookUp(); err != nil && f.Path != c.Hooks.Path { // that one is reported with the hooks
		return []health.Finding{Warning("correct that file", "%s's MCP servers cannot be read: %v", c.Title, err)}
	}
	return nil
}

func (f JSONServers) key() string { return cmp.Or(f.Key, "mcpServers") }

func (f JSONServers) entry(doc *jsonedit.Document) jsonedit.Value {
	return doc.Root().Member(f.key(), Name)
}

func (f JSONServers) server(doc *jsonedit.Document) *Server {
	entry := f.entry(doc)
	if !entry.Exists() {
		return nil
	}
	command, args := entry.Member("command"), entry.Member("args").Children()
	if words := command.Children(); f.Argv && len(words) > 0 {
		command, args = words[0], words[1:]
	}
	s := &Server{Command: command.Str}
	for _, arg := range args {
		s.Args = append(s.Args, arg.Str)
	}
	return s
}

func (s Server) argv() []string { return append([]string{s.Command}, s.Args...) }

func (f JSONServers) newEntry(s Server) any {
	if !f.Argv && f.Further == nil {
		return s
	}
	entry := map[string]any{"command": s.Command, "args": s.Args}
	if f.Argv {
		entry = map[string]any{"command": s.argv()}
	}
	maps.Copy(entry, f.Further)
	return entry
}

func (f JSONServers) set(doc *jsonedit.Document, want Server) error {
	servers, have := doc.Root().Member(f.key()), f.server(doc)
	switch {
	case !servers.Exists():
		return doc.Root().Append(f.key(), map[string]any{Name: f.newEntry(want)})
	case !servers.IsObject():
		return fmt.Errorf("line %d: %q is not an object", servers.Line(), f.key())
	case have == nil:
		return servers.Append(Name, f.newEntry(want))
	case !have.Ours() || have.Command == "":
		return f.entry(doc).Replace(f.newEntry(want))
	case have.Equals(want):
		return nil
	case f.Argv:
		return f.entry(doc).Member("command").Replace(want.argv())
	}
	if have.Command != want.Command {
		if err := f.entry(doc).Member("command").Replace(want.Command); err != nil {
			return err
		}
	}
	if slices.Equal(have.Args, want.Args) {
		return nil
	}
	return f.entry(doc).Member("args").Replace(want.Args)
}

func (f JSONServers) remove(doc *jsonedit.Document) {
	switch entry := f.entry(doc); {
	case !f.server(doc).Ours():
	case entry.Alone():
		doc.Root().Member(f.key()).Remove()
	default:
		entry.Remove()
	}
}
