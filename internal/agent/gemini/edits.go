package gemini

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// target is the file that write_file or replace was to change.
func (p *parser) target(record jsonl.Value) string {
	path := cmp.Or(record.Get("resultDisplay").Get("filePath").Text(), record.Get("args").Get("file_path").Text())
	if path == "" {
		return ""
	}
	return transcript.Resolve(p.root, path)
}

// edited takes a write_file or a replace. Gemini CLI's own diff may ignore
// blanks, so it serves only where the file's texts are missing.
func (p *parser) edited(d *transcript.Draft, call *transcript.Call, record jsonl.Value) {
	path, args, display := p.target(record), record.Get("args"), record.Get("resultDisplay")
	if path == "" {
		return
	}
	output := response(record).Get("output")
	change := entry.Modified
	if display.Get("isNewFile").Bool() || transcript.StartsWith(output, "Successfully created") || transcript.StartsWith(output, "Created new file") {
		change = entry.Created
	}
	given := cmp.Or(args.Get("new_string"), args.Get("content"))
	before, after := display.Get("originalContent").Text(), cmp.Or(display.Get("newContent"), given).Text()
	hasBoth := display.Get("originalContent").IsText() && display.Get("newContent").IsText() && !jsonl.IsCut(before) && !jsonl.IsCut(after)

	edit := agent.Edit{Path: path, Change: change, Flaw: entry.Excerpt}
	switch {
	case hasBoth, change == entry.Created:
		// The versions that quote the new code are known to keep a file's line ends.
		keepsEnds := bytes.Contains(output.Raw(), []byte("Here is the updated code:"))
		file := rewrite{path: path, before: before, after: after}
		certain := file.restoreEnds(call.Name == "replace", keepsEnds)
		edit = d.Rewrite(call, path, change, file.before, file.after)
		isGarbled := strings.ContainsRune(before, utf8.RuneError) // the file was not UTF-8
		if !certain || isGarbled {
			edit.Flaw = cmp.Or(edit.Flaw, entry.Excerpt)
		}
	case display.Get("fileDiff").IsText():
		edit.Diff = transcript.Hunks(display.Get("fileDiff").Text())
		transcript.Patch(&edit, edit.Diff)
	default:
		edit = transcript.Excerpt(path, transcript.Swap{Old: args.Get("old_string").Text(), New: given.Text()})
	}
	d.Edited(call, edit)
	if strings.HasSuffix(path, ".md") && (hasBoth || change == entry.Created || call.Name == "write_file") {
		p.page = page{path, after}
	}
}

// rewrite is a file's two texts.
type rewrite struct {
	path, before, after string
}

// restoreEnds gives the texts the line ends that the file had, and reports whether they are certain.
func (r *rewrite) restoreEnds(isReplace, keepsEnds bool) (certain bool) {
	onWindows := !strings.HasPrefix(r.path, "/")
	switch {
	case isReplace && strings.Contains(r.before, "\n"): // both texts are shown with LF, so only the file can tell
		start := startOf(r.path)
		lines, returns := bytes.Count(start, []byte("\n")), bytes.Count(start, []byte("\r\n"))
		if returns > 0 {
			r.before, r.after = withCRLF(r.before), withCRLF(r.after)
		}
		return lines == 0 && !onWindows || lines > 0 && (returns == 0 || returns == lines)
	case strings.Contains(r.before, "\r\n"), r.before == "" && onWindows:
		written := withCRLF(r.after)
		certain = keepsEnds || written == r.after
		if keepsEnds {
			r.after = written
		}
		return certain
	}
	return true
}

func withCRLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\n", "\r\n")
}

// startOf returns the first lines of a file, if it is still there.
func startOf(path string) []byte {
	if !transcript.IsFile(path) {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start := make([]byte, 8<<10)
	n, _ := io.ReadFull(file, start) // a short file is fine
	return start[:n]
}
