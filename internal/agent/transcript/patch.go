package transcript

import (
	"cmp"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

// FileChange is what a patch does to one file.
type FileChange struct {
	agent.Edit
	Target string // where it moves
}

// EditsOf makes each move a deletion, and a creation with the changed lines.
func EditsOf(changes []FileChange) (edits []agent.Edit) {
	for _, change := range changes {
		edit := change.Edit
		if change.Target != "" && change.Target != edit.Path {
			edits = append(edits, agent.Edit{Path: edit.Path, Change: entry.Deleted, Removed: edit.Removed})
			edit.Path, edit.From, edit.Change, edit.Removed = change.Target, edit.Path, entry.Created, 0
		}
		edits = append(edits, edit)
	}
	return edits
}

// NotPatched makes a failed step for the file that the reason names, or else for the first.
func (d *Draft) NotPatched(call *Call, changes []FileChange, reason string) {
	first, _, _ := strings.Cut(reason, "\n")
	var path, blamed string
	for _, change := range changes {
		path = cmp.Or(path, change.Path)
		if strings.Contains(first, change.Path) && len(change.Path) > len(blamed) {
			blamed = change.Path
		}
	}
	d.NotEdited(call, cmp.Or(blamed, path), reason)
}

// ParsePatch reads the form of patch that OpenAI's models write. It has neither line numbers nor the text of a deleted file.
func ParsePatch(patch, dir string) []FileChange {
	type section struct {
		FileChange
		rows []string
	}
	var sections []*section
	_, body, _ := strings.Cut(patch, "*** Begin Patch")
	body, _, ended := strings.Cut(body, "\n*** End Patch")
	last := &section{}
	for _, line := range Lines(body) {
		verb, path, _ := strings.Cut(line, ": ")
		add := func(change entry.Change) {
			last = &section{}
			last.Path, last.Change, last.Flaw = Resolve(dir, strings.TrimSpace(path)), change, entry.Excerpt
			sections = append(sections, last)
		}
		switch verb {
		case "*** Add File":
			add(entry.Created)
		case "*** Update File":
			add(entry.Modified)
		case "*** Delete File":
			add(entry.Deleted)
		case "*** Move to":
			last.Target = Resolve(dir, strings.TrimSpace(path))
		case "*** End of File":
		default:
			PatchLine(&last.Edit, line)
			last.rows = append(last.rows, cmp.Or(line, " "))
		}
	}
	changes := make([]FileChange, len(sections))
	isWhole := ended && !jsonl.IsCut(patch)
	for i, s := range sections {
		switch {
		case s.Change == entry.Created && isWhole:
			s.Diff, s.Flaw = Diff("", joinLines(s.Added)), ""
		case len(s.rows) > 0 && !strings.HasPrefix(s.rows[0], "@@"):
			s.Diff = "@@\n" + joinLines(s.rows)
		default:
			s.Diff = joinLines(s.rows)
		}
		changes[i] = s.FileChange
	}
	return changes
}

func joinLines(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines, "\n") + "\n"
}
