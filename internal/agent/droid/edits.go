package droid

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// row is a line of one of Droid's diffs. Its number is 0 on a side that lacks it.
type row struct {
	text     string // with its sign
	old, new int
}

func rowsOfLines(lines jsonl.Value) (rows []row) {
	for _, line := range lines.Items() {
		number := line.Get("lineNumber")
		r := row{text: line.Get("content").Text(), old: int(number.Get("old").Int()), new: int(number.Get("new").Int())}
		switch kind := line.Get("type"); {
		case kind.Is("added"):
			rows = append(rows, row{text: "+" + r.text, new: r.new})
		case kind.Is("removed"):
			rows = append(rows, row{text: "-" + r.text, old: r.old})
		case r.old > 0 && r.new > 0: // else it stands for lines left out
			rows = append(rows, row{text: " " + r.text, old: r.old, new: r.new})
		}
	}
	return rows
}

// rowsOfDiff does not trust a hunk's length, since Droid trims a diff's end.
func rowsOfDiff(diff string) (rows []row) {
	var oldLine, newLine int
	for _, line := range transcript.Lines(transcript.Hunks(diff)) {
		r := row{text: cmp.Or(line, " ")}
		switch r.text[0] {
		case '@':
			_, added, _ := strings.Cut(line, " +")
			_, _ = fmt.Sscanf(line, "@@ -%d", &oldLine) // without numbers, the edit stays an excerpt
			_, _ = fmt.Sscanf(added, "%d", &newLine)
			continue
		case ' ':
			r.old, r.new = oldLine, newLine
			oldLine, newLine = oldLine+1, newLine+1
		case '-':
			r.old, oldLine = oldLine, oldLine+1
		case '+':
			r.new, newLine = newLine, newLine+1
		}
		rows = append(rows, r)
	}
	return rows
}

// place makes an excerpt exact. Droid's diffs ignore changes of white space, so one with fewer changes than the excerpt is not taken.
func place(edit *agent.Edit, rows []row) {
	placed := agent.Edit{Path: edit.Path, Change: edit.Change, Diff: hunksOf(rows)}
	transcript.Patch(&placed, placed.Diff)
	if edit.Flaw == entry.Excerpt && placed.Diff != "" && len(placed.Added) >= len(edit.Added) && placed.Removed >= edit.Removed {
		*edit = placed
	}
}

// hunksOf begins a hunk wherever the numbers leap. It returns "" if a changed line has none.
func hunksOf(rows []row) string {
	var diff, body strings.Builder
	var oldStart, newStart, oldCount, newCount, shift int
	flush := func() {
		if body.Len() > 0 {
			diff.WriteString(transcript.HunkHeader(oldStart, oldCount, newStart, newCount) + body.String())
		}
		body.Reset()
		shift, oldCount, newCount = shift+newCount-oldCount, 0, 0
	}
	for _, r := range rows {
		if r.old <= 0 && r.new <= 0 && r.text[0] != '\\' {
			return ""
		}
		if r.old > 0 && r.old != oldStart+oldCount || r.new > 0 && r.new != newStart+newCount {
			flush()
			oldStart = cmp.Or(r.old, r.new-shift)
			newStart = oldStart + shift
		}
		oldCount, newCount = oldCount+min(r.old, 1), newCount+min(r.new, 1)
		body.WriteString(r.text + "\n")
	}
	flush()
	return diff.String()
}

// patched returns a patch's edits, with what its result adds: which files failed, and where the changes are.
func patched(d *transcript.Draft, call *transcript.Call, result jsonl.Value) []agent.Edit {
	changes := transcript.ParsePatch(cmp.Or(call.Input.Get("input"), call.Input.Get("patch")).Text(), d.Cwd)
	files := []jsonl.Value{result} // older versions patch one at a time
	for _, file := range result.Get("files").Items() {
		files = append(files, file)
	}
	for _, file := range files {
		path := transcript.Resolve(d.Cwd, file.Get("file_path").Text())
		i := slices.IndexFunc(changes, func(change transcript.FileChange) bool { return change.Path == path })
		switch {
		case i < 0:
		case file.Get("error").IsText():
			d.Fail(file.Get("error").Text())
			changes = slices.Delete(changes, i, i+1)
		case file.Get("display_operation").Is("create") && file.Get("content").IsText():
			changes[i].Edit = d.Rewrite(call, path, entry.Created, "", file.Get("content").Text())
		case file.Get("diff").IsText():
			if changes[i].Change == entry.Created { // it was there before
				changes[i].Change, changes[i].Flaw, changes[i].Added = entry.Modified, entry.Excerpt, nil
			}
			place(&changes[i].Edit, rowsOfDiff(file.Get("diff").Text()))
		}
	}
	return append([]agent.Edit{}, transcript.EditsOf(changes)...)
}

// recall notes that a file is there.
func (p *parser) recall(path string) {
	if path != "" {
		p.State.Files = p.State.Files.With(transcript.Resolve(p.header.Get("cwd").Text(), path))
	}
}

func (p *parser) recallCopied(message jsonl.Value) {
	for _, block := range message.Get("content").Items() {
		p.recall(block.Get("input").Get("file_path").Text())
	}
}
