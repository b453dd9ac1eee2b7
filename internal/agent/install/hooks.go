package install

import (
	"fmt"
	"slices"

	"github.com/git-diary/git-diary/internal/agent/install/jsonedit"
)

// All clients keep hooks as {"hooks": {EVENT: [group, ...]}}.
type hookGroup struct {
	Hooks []hookHandler `json:"hooks"`
}

type hookHandler struct {
	Name    string `json:"name,omitempty"`
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

// ownHook is one of our handlers in a settings file.
type ownHook struct {
	call                     call
	list, group, handler     jsonedit.Value // list.Key is the event
	groupIndex, handlerIndex int
}

func (c client) ownHooks(doc *jsonedit.Document) []ownHook {
	return findHooks(doc, func(line string) (call, bool) { return parseHookLine(line, c.name) })
}

func findHooks(doc *jsonedit.Document, match func(line string) (call, bool)) []ownHook {
	var hooks []ownHook
	for _, list := range doc.Root().Member("hooks").Children() {
		for g, group := range list.Children() {
			for h, handler := range group.Member("hooks").Children() {
				if call, ok := match(handler.Member("command").Str); ok {
					hooks = append(hooks, ownHook{call, list, group, handler, g, h})
				}
			}
		}
	}
	return hooks
}

func (c client) missingEvents(hooks []ownHook) []event {
	return slices.DeleteFunc(slices.Clone(c.events), func(e event) bool {
		return slices.ContainsFunc(hooks, func(hook ownHook) bool { return hook.list.Key == e.name })
	})
}

// addHooks updates our handlers where they stand and appends the missing ones,
// because Codex approves a hook by its position.
func (c client) addHooks(doc *jsonedit.Document, call call) error {
	line := call.hookLine(c.powerShell)
	for n := range c.ownHooks(doc) {
		if command := c.ownHooks(doc)[n].handler.Member("command"); command.Str != line {
			if err := command.Replace(line); err != nil {
				return err
			}
		}
	}
	for _, e := range c.missingEvents(c.ownHooks(doc)) {
		handler := hookHandler{Name: c.hookName, Type: "command", Command: line, Timeout: e.timeout}
		if err := appendGroup(doc, e.name, hookGroup{Hooks: []hookHandler{handler}}); err != nil {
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
func removeHooks(doc *jsonedit.Document, find func(*jsonedit.Document) []ownHook) {
	for hooks := find(doc); len(hooks) > 0; hooks = find(doc) {
		hook := hooks[len(hooks)-1]
		switch all := doc.Root().Member("hooks"); {
		case !hook.handler.Alone():
			hook.handler.Remove()
		case !hook.group.Alone():
			hook.group.Remove()
		case !hook.list.Alone():
			hook.list.Remove()
		default:
			all.Remove()
		}
	}
}

// removalShiftsOthers reports whether another tool's hook stands behind one of ours.
func (c client) removalShiftsOthers() bool {
	doc, err := c.settings.read()
	if err != nil {
		return false
	}
	return slices.ContainsFunc(c.ownHooks(doc), func(hook ownHook) bool {
		if handlers := hook.group.Member("hooks").Children(); len(handlers) > 1 {
			return hook.handlerIndex < len(handlers)-1
		}
		return hook.groupIndex < len(hook.list.Children())-1
	})
}
