package transcript

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

// maxKnown bounds the texts of files that one draft remembers.
const maxKnown = 8 << 20

// knownFile is a file's whole text, as of a call. A turn remembers only what it saw
// itself, so that its diffs do not depend on where reading began.
type knownFile struct {
	text string
	call int // in the draft's order
}

// Swap is the replacement of a text in a file.
type Swap struct {
	Old, New string
	All      bool // of every occurrence; else there must be just one
}

// Saw notes a file's whole text, exactly as it was once a call had ended.
func (d *Draft) Saw(call *Call, path, text string) {
	d.Forget(path)
	if jsonl.IsCut(text) || len(text) > maxKnown {
		return
	}
	if d.knownSize+len(text) > maxKnown {
		d.forgetFiles()
	}
	put(&d.known, path, knownFile{text, call.index})
	d.knownSize += len(text)
}

// Forget notes that something else has changed a file.
func (d *Draft) Forget(path string) {
	d.knownSize -= len(d.known[path].text)
	delete(d.known, path)
}

func (d *Draft) forgetFiles() {
	d.known, d.knownSize = nil, 0
	for _, aside := range d.asides {
		aside.forgetFiles()
	}
}

// LastSeen returns a file's text as the turn last saw it. It may have changed since.
func (d *Draft) LastSeen(path string) (text string, seen bool) {
	file, seen := d.known[path]
	return file.text, seen
}

// TextBefore returns a file's text as a call found it, if the turn has seen it and nothing since may have changed it.
func (d *Draft) TextBefore(call *Call, path string) (text string, known bool) {
	file, known := d.known[path]
	if !known || file.call > call.index {
		return "", false
	}
	between := d.order[min(file.call+1, call.index):call.index]
	return file.text, !slices.ContainsFunc(between, func(other *Call) bool { return other.mayChange(path) })
}

func (c *Call) mayChange(path string) bool {
	if len(c.Edits) > 0 {
		return slices.ContainsFunc(c.Edits, func(edit agent.Edit) bool { return edit.Path == path })
	}
	return c.Command != nil || c.Step.Type == entry.StepTool || c.Step.Type == entry.StepAgent
}

// Rewrite returns the edit by which a call took a file from one whole text to another.
func (d *Draft) Rewrite(call *Call, path string, change entry.Change, before, after string) agent.Edit {
	edit := agent.Edit{Path: path, Change: change, Diff: Diff(before, after)}
	Patch(&edit, edit.Diff)
	if jsonl.IsCut(before) || jsonl.IsCut(after) {
		edit.Flaw = entry.Cut
	} else if strings.ContainsRune(before, utf8.RuneError) { // it stands for any byte of another encoding
		edit.Flaw = entry.Excerpt
	}
	d.Saw(call, path, after)
	return edit
}

// Overwrite returns the edit by which a call gave a new text to a file that may have had one.
func (d *Draft) Overwrite(call *Call, path, text string) agent.Edit {
	before, known := d.TextBefore(call, path)
	edit := d.Rewrite(call, path, entry.Modified, before, text)
	if !known {
		edit.Diff, edit.Flaw = excerpt("", text), cmp.Or(edit.Flaw, entry.Excerpt)
	}
	return edit
}

// Swapped returns the edit by which a call made replacements in a file: exact if the file's text is known.
func (d *Draft) Swapped(call *Call, path string, swaps ...Swap) agent.Edit {
	if before, known := d.TextBefore(call, path); known {
		if after, fits := Apply(before, swaps...); fits {
			return d.Rewrite(call, path, entry.Modified, before, after)
		}
	}
	d.Forget(path)
	return Excerpt(path, swaps...)
}

// Apply makes replacements in order, and reports whether each had its place.
func Apply(text string, swaps ...Swap) (after string, fits bool) {
	for _, swap := range swaps {
		parts := []string{"", ""}
		if swap.Old != "" {
			parts = slices.Collect(strings.SplitSeq(text, swap.Old))
		}
		count := len(parts) - 1
		placed := (count == 1 || count > 1 && swap.All) && (swap.Old != "" || text == "")
		if !placed || len(text)+count*(len(swap.New)-len(swap.Old)) > maxKnown || jsonl.IsCut(swap.New) {
			return "", false
		}
		text = strings.Join(parts, swap.New)
	}
	return text, len(swaps) > 0
}

// Excerpt returns an edit whose place in the file is not known.
func Excerpt(path string, swaps ...Swap) agent.Edit {
	edit := agent.Edit{Path: path, Change: entry.Modified, Flaw: entry.Excerpt}
	var diff strings.Builder
	for _, swap := range swaps {
		Replace(&edit, swap.Old, swap.New)
		diff.WriteString(excerpt(swap.Old, swap.New))
	}
	edit.Diff = diff.String()
	return edit
}

// excerpt is a diff of two pieces of a file. Its hunks have no line numbers.
func excerpt(before, after string) string {
	var b strings.Builder
	for line := range strings.Lines(Diff(endLine(before), endLine(after))) {
		if strings.HasPrefix(line, "@@") {
			line = "@@\n"
		}
		b.WriteString(line)
	}
	return b.String()
}

func endLine(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
