package install

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/internal/agent/install/jsonedit"
)

// Settings keep hooks as {"hooks": {EVENT: [group, ...]}}. In flat ones, a handler is its own group.
type hookGroup struct {
	Hooks []hookHandler `json:"hooks"`
}

type hookHandler struct {
	Name    string `json:"name,omitempty"`
	Type    string `json:"type"`
	Command string `json:"command"`
	Shell   string `json:"shell,omitempty"`
	Timeout int    `json:"timeout"`
}

// item is what stands for a hook in an event's list.
func (f Settings) item(line string, timeout int) any {
	if f.Flat {
		return map[string]any{"type": "command", "command": line, cmp.Or(f.TimeoutKey, "timeout"): timeout}
	}
	return hookGroup{Hooks: []hookHandler{{Name: f.HookName, Type: "command", Command: line, Shell: f.Shell, Timeout: timeout}}}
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
	if c.Scripts != nil {
		return c.installedScripts()
	}
	doc, err := c.Hooks.read()
	if err != nil {
		return nil, err
	}
	return c.ownHooks(doc), nil
}

func (c Client) ownHooks(doc *jsonedit.Document) []Hook {
	return findHooks(c.Hooks.eventsIn(doc.Root()), func(line string) (Launch, bool) { return parseHookLine(line, c.Name) })
}

func findHooks(events jsonedit.Value, match func(line string) (Launch, bool)) []Hook {
	var hooks []Hook
	for _, list := range events.Children() {
		for g, group := range list.Children() {
			handlers := group.Member("hooks").Children()
			if handlers == nil {
				handlers = []jsonedit.Value{group}
			}
			for h, handler := range handlers {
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
	if c.Hooks.Flat && !doc.Root().Member("version").Exists() {
		if err := doc.Root().Append("version", 1); err != nil {
			return err
		}
	}
	for _, e := range c.missingEvents(c.ownHooks(doc)) {
		if err := c.Hooks.appendGroup(doc, e.Name, c.Hooks.item(line, e.Timeout)); err != nil {
			return err
		}
	}
	return nil
}

func (f Settings) appendGroup(doc *jsonedit.Document, event string, group any) error {
	hooks := f.eventsIn(doc.Root())
	switch list := hooks.Member(event); {
	case !hooks.Exists():
		return doc.Root().Append("hooks", map[string][]any{event: {group}})
	case !hooks.IsObject():
		return fmt.Errorf(`line %d: "hooks" is not an object`, hooks.Line())
	case !list.Exists():
		return hooks.Append(event, []any{group})
	case !list.IsArray():
		return fmt.Errorf("line %d: %q is not a list", list.Line(), event)
	default:
		return list.Append("", group)
	}
}

// removeHooks takes ours out, and a version that is all that is left.
func (c Client) removeHooks(doc *jsonedit.Document) {
	had := len(c.ownHooks(doc)) > 0
	removeHooks(doc, c.ownHooks)
	if version := doc.Root().Member("version"); had && c.Hooks.Flat && version.Exists() && version.Alone() {
		version.Remove()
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
		case !hook.List.Alone(), !all.Exists(): // in a bare file
			hook.List.Remove()
		default:
			all.Remove()
		}
	}
}
