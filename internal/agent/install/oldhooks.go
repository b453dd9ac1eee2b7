package install

import (
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent/install/jsonedit"
)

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
	return findHooks(doc.Root().Member("hooks"), func(line string) (Launch, bool) {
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
