package install

import (
	"fmt"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent/install/jsonedit"
)

// Settings keep hooks as {"hooks": {EVENT: [group, ...]}}.
type hookGroup struct {
	Hooks []hookHandler `json:"hooks"`
}

type hookHandler struct {
	Name    string `json:"name,omitempty"`
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

// Hook is one of our hooks.
type Hook struct {
	Event  string
	Launch Launch

	// Where it stands.
	List, Group, Handler     jsonedit.Value
	GroupIndex, HandlerIndex int
}

func (c Client) installedHooks() ([]Hook, error) {
	doc, err := c.Hooks.read()
	if err != nil {
		return nil, err
	}
	return c.ownHooks(doc), nil
}

func (c Client) ownHooks(doc *jsonedit.Document) []Hook {
	return findHooks(doc, func(line string) (Launch, bool) { return parseHookLine(line, c.Name) })
}

func findHooks(doc *jsonedit.Document, match func(line string) (Launch, bool)) []Hook {
	var hooks []Hook
	for _, list := range doc.Root().Member("hooks").Children() {
		for g, group := range list.Children() {
			for h, handler := range group.Member("hooks").Children() {
				if launch, ok := match(handler.Member("command").Str); ok {
					hooks = append(hooks, Hook{list.Key, launch, list, group, handler, g, h})
				}
			}
		}
	}
	return hooks
}

func (c Client) missingEvents(hooks []Hook) []Event {
	return slices.DeleteFunc(slices.Clone(c.Events), func(e Event) bool {
		return slices.ContainsFunc(hooks, func(hook Hook) bool { return hook.Event == e.Name })
	})
}

// addHooks updates our handlers where they stand and appends the missing ones,
// because a client may approve a hook by its position.
func (c Client) addHooks(doc *jsonedit.Document, launch Launch) error {
	line := launch.HookLine(c.PowerShell)
	for n := range c.ownHooks(doc) {
		if command := c.ownHooks(doc)[n].Handler.Member("command"); command.Str != line {
			if err := command.Replace(line); err != nil {
				return err
			}
		}
	}
	for _, e := range c.missingEvents(c.ownHooks(doc)) {
		handler := hookHandler{Name: c.Hooks.HookName, Type: "command", Command: line, Timeout: e.Timeout}
		if err := appendGroup(doc, e.Name, hookGroup{Hooks: []hookHandler{handler}}); err != nil {
			return err
		}
	}
	return nil
}

func appendGroup(doc *jsonedit.Document, event string, group hookGroup) error {
	hooks := doc.Root().Member("hooks")
	switch list := hooks.Member(event); {
	case !hooks.Exists():
		return doc.Root().Append("hooks", map[string][]hookGroup{event: {group}})
	case !hooks.IsObject():
		return fmt.Errorf(`line %d: "hooks" is not an object`, hooks.Line())
	case !list.Exists():
		return hooks.Append(event, []hookGroup{group})
	case !list.IsArray():
		return fmt.Errorf("line %d: %q is not a list", list.Line(), event)
	default:
		return list.Append("", group)
	}
}

// removeHooks removes each handler that is found, with whatever holds nothing else.
func removeHooks(doc *jsonedit.Document, find func(*jsonedit.Document) []Hook) {
	for hooks := find(doc); len(hooks) > 0; hooks = find(doc) {
		hook := hooks[len(hooks)-1]
		switch all := doc.Root().Member("hooks"); {
		case !hook.Handler.Alone():
			hook.Handler.Remove()
		case !hook.Group.Alone():
			hook.Group.Remove()
		case !hook.List.Alone():
			hook.List.Remove()
		default:
			all.Remove()
		}
	}
}

// oldPrograms are what the hooks of the replaced tools run.
var oldPrograms = map[string][]string{
	"agent-diary":     {"claude_diary.hook", "claude_diary/hook.py", "working-diary/hook.py"},
	"agentic-diaries": {"agentic-diaries-checkin", "agentic-diaries-stop-checkin", "agentic-diaries-precompact-checkin", "agentic-diaries-sessionend-checkin"},
	"todo-log":        {"save-todos"},
}

// OldHooks are the hooks that some replaced tools have in one of an agent's files.
type OldHooks struct {
	File     string
	Commands []string
	tools    []string
}

// OldHooks looks in the user's settings and in those of some projects.
func (i Installer) OldHooks(tools, projects []string) (found []OldHooks) {
	var files []string
	for _, c := range i.Clients {
		if c.OldHookFiles != nil {
			files = append(files, c.OldHookFiles(projects)...)
		}
	}
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		old := OldHooks{File: file, tools: tools}
		if doc, err := (Settings{Path: file}).read(); err == nil { // an agent runs no hook of a file that does not parse
			for _, hook := range old.find(doc) {
				old.Commands = append(old.Commands, hook.Handler.Member("command").Str)
			}
		}
		if len(old.Commands) > 0 {
			found = append(found, old)
		}
	}
	return found
}

func (o OldHooks) find(doc *jsonedit.Document) []Hook {
	return findHooks(doc, func(line string) (Launch, bool) {
		line = strings.ReplaceAll(line, `\`, "/")
		return Launch{}, slices.ContainsFunc(o.tools, func(tool string) bool {
			return slices.ContainsFunc(oldPrograms[tool], func(program string) bool { return strings.Contains(line, program) })
		})
	})
}

// Remove takes the hooks out, and leaves the rest of the file as it is.
func (o OldHooks) Remove() error {
	doc, err := Settings{Path: o.File}.read()
	if err != nil {
		return LeftUntouched(err)
	}
	removeHooks(doc, o.find)
	return writeFile(o.File, doc.String(), 0o600)
}
