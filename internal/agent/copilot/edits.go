package copilot

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// editsOf returns a call's edits, given the diff in its result, or nil if its input must do.
func editsOf(d *transcript.Draft, call *transcript.Call, diff string) []agent.Edit {
	input := call.Input
	var changes []transcript.FileChange
	switch call.Name {
	case "multi_replace_string_in_file":
		return replacements(d, call)
	case "insert_edit_into_file", "edit_notebook_file", "insert": // the toolbox would take an empty old text for an empty file
		code := cmp.Or(input.Get("code"), input.Get("newCode"), input.Get("new_str"))
		path := transcript.Resolve(d.Cwd, cmp.Or(input.Get("filePath"), input.Get("path")).Text())
		changes = []transcript.FileChange{{Edit: transcript.Excerpt(path, transcript.Swap{New: cmp.Or(code.Text(), strings.Join(code.Texts(), "\n"))})}}
	case "apply_patch":
		changes = patchOf(d, input)
	default:
		if _, isKnown := d.TextBefore(call, transcript.Resolve(d.Cwd, input.Get("path").Text())); isKnown || diff == "" {
			return nil
		}
		swap := transcript.Swap{Old: input.Get("old_str").Text(), New: input.Get("new_str").Text()}
		changes = []transcript.FileChange{{Edit: transcript.Excerpt(transcript.Resolve(d.Cwd, input.Get("path").Text()), swap)}}
	}
	if files := strings.Split("\n"+diff, "\ndiff --git ")[1:]; len(files) == len(changes) && !jsonl.IsCut(diff) {
		for i, file := range files {
			makeExact(&changes[i].Edit, file)
		}
	}
	return transcript.EditsOf(changes)
}

func patchOf(d *transcript.Draft, input jsonl.Value) []transcript.FileChange {
	return transcript.ParsePatch(cmp.Or(input.Get("input"), input.Get("patch"), input).Text(), d.Cwd)
}

// failedPart gives a patch's call the files that it had changed before it failed, and returns a call for the rest.
func failedPart(d *transcript.Draft, call *transcript.Call, changed jsonl.Value) *transcript.Call {
	paths := map[string]bool{}
	for _, file := range changed.Items() {
		paths[file.Get("path").Text()] = true
	}
	applied := slices.DeleteFunc(patchOf(d, call.Input), func(change transcript.FileChange) bool { return !paths[change.Path] })
	if len(applied) == 0 {
		return call
	}
	rest := tools().Call(d, "", call.Name, call.Input, call.Time)
	tools().Settle(d, call, transcript.Result{Edits: transcript.EditsOf(applied)})
	return rest
}

func replacements(d *transcript.Draft, call *transcript.Call) (edits []agent.Edit) {
	for _, item := range call.Input.Get("replacements").Items() {
		if path := item.Get("filePath").Text(); path != "" {
			swap := transcript.Swap{Old: item.Get("oldString").Text(), New: item.Get("newString").Text()}
			edits = append(edits, d.Swapped(call, transcript.Resolve(d.Cwd, path), swap))
		}
	}
	return edits
}

// makeExact gives an edit the diff of its file. One that is not whole, or is of another file, changes nothing.
func makeExact(edit *agent.Edit, diff string) {
	header, _, _ := strings.Cut(diff, "\n")
	hunks := transcript.Hunks(diff)
	start := strings.LastIndex(hunks, "\n@@ ") + 1
	last, isWhole := mended(hunks[start:])
	if !isWhole || !strings.Contains(header, edit.Path[strings.LastIndexAny(edit.Path, `/\`)+1:]) {
		return
	}
	edit.Diff, edit.Flaw, edit.Added, edit.Removed = hunks[:start]+last, "", nil, 0
	transcript.Patch(edit, edit.Diff)
}

// mended returns a diff's last hunk as git would write it. Copilot splits a text at each
// line break, so a file that ends with one has an empty last line, and no other is marked.
func mended(hunk string) (exact string, isWhole bool) {
	var oldLine, oldCount, newLine, newCount int
	header, body, _ := strings.Cut(hunk, "\n")
	if _, err := fmt.Sscanf(header, "@@ -%d,%d +%d,%d @@", &oldLine, &oldCount, &newLine, &newCount); err != nil {
		return "", false
	}
	body = strings.TrimRight(body, "\n")
	var before, after []string
	context := 0 // the lines after the last change
	for row := range strings.SplitSeq(body, "\n") {
		if row == "" {
			return "", false
		}
		if row[0] != '+' {
			before = append(before, row[1:])
		}
		if row[0] != '-' {
			after = append(after, row[1:])
		}
		if context++; row[0] != ' ' {
			context = 0
		}
	}
	if len(before) != oldCount || len(after) != newCount {
		return "", false
	}
	const fullContext = 3
	if context >= fullContext && !strings.HasSuffix(body, "\n ") {
		return header + "\n" + body + "\n", true
	}
	return shifted(transcript.Diff(strings.Join(before, "\n"), strings.Join(after, "\n")), max(0, oldLine-1), max(0, newLine-1)), true
}

// shifted moves hunks down by the lines that each side has before them.
func shifted(hunks string, oldLines, newLines int) string {
	var b strings.Builder
	for row := range strings.Lines(hunks) {
		if fields := strings.Fields(row); strings.HasPrefix(row, "@@") {
			row = "@@ " + shiftedRange(fields[1], oldLines) + " " + shiftedRange(fields[2], newLines) + " @@\n"
		}
		b.WriteString(row)
	}
	return b.String()
}

func shiftedRange(text string, lines int) string {
	first, _, _ := strings.Cut(text[1:], ",")
	line, _ := strconv.Atoi(first) // it is of our own diff
	return text[:1] + strconv.Itoa(line+lines) + text[1+len(first):]
}
