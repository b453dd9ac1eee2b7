package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

const maxFileNotes = 24

// endingNote is a file that was written with carriage returns. Nothing else
// in a transcript shows them, and Claude Code's edits keep them.
type endingNote struct {
	Path  uint64 `json:"path"`
	Mixed bool   `json:"mixed,omitempty"`
}

// change is an editing tool's success.
type change struct {
	*thread
	call         *transcript.Call
	path, result string
	detail       jsonl.Value // missing for most subagents
	patch        patch
	crlf, mixed  bool
}

func (p *parser) edited(t *thread, call *transcript.Call, line jsonl.Value, result string) {
	c := change{thread: t, call: call, path: p.pathOf(t, call.Input), result: result, detail: line.Get("toolUseResult")}
	if problem := c.detail.Get("error").Text(); problem != "" {
		t.Fail(problem)
		t.NotEdited(call, c.path, problem)
		return
	}
	if c.path == "" {
		return
	}
	isOfFile := func(note endingNote) bool { return note.Path == transcript.Hash(c.path) }
	if i := slices.IndexFunc(p.State.Endings, isOfFile); i >= 0 {
		c.crlf, c.mixed = true, p.State.Endings[i].Mixed
	}
	c.patch = patchOf(c.detail)
	var edit agent.Edit
	switch call.Name {
	case "NotebookEdit":
		edit = c.notebook()
	case "Write":
		text := cmp.Or(c.detail.Get("content"), call.Input.Get("content")).Text()
		saysNew := line.Get("toolResultWriteKind").Is("create") || strings.HasPrefix(result, "File created")
		isNew := c.detail.Get("type").Is("create") || saysNew && !c.detail.Get("type").Is("update")
		edit = p.written(c, text, isNew)
		// Only the result tells whether this version kept the old endings.
		c.mixed = !isNew && (c.mixed || c.crlf && !c.detail.Exists() && !strings.Contains(text, "\r\n"))
		if written, seen := t.LastSeen(c.path); seen {
			text = written
		}
		p.State.Endings = without(p.State.Endings, isOfFile)
		if returns := strings.Count(text, "\r\n"); returns > 0 {
			p.State.Endings = noted(p.State.Endings, endingNote{transcript.Hash(c.path), returns < strings.Count(text, "\n")}, maxFileNotes)
		}
	default:
		swaps := c.swaps()
		edit = p.swapped(c, swaps)
		edit.Added, edit.Removed = nil, 0
		for _, swap := range swaps {
			transcript.Replace(&edit, swap.Old, swap.New)
		}
	}
	c.patch.count(&edit)
	if c.mixed || !c.detail.Exists() && strings.Contains(result, "user modified your proposed") {
		edit.Flaw = cmp.Or(edit.Flaw, entry.Excerpt)
		t.Forget(c.path)
	}
	if isPlanFile(c.path) {
		t.planFile = c.path
	}
	t.Edited(call, edit)
}

// before returns the file's text as the call found it, with line feeds alone unless the result has more.
func (c change) before() (text string, known bool) {
	if original := cmp.Or(c.detail.Get("originalFile"), c.detail.Get("originalFileContents")); original.IsText() {
		return original.Text(), true
	}
	text, known = c.TextBefore(c.call, c.path)
	// Such a version reports every other change to the file, though not in a subagent's progress.
	if !known && !c.aside && strings.Contains(c.result, "file state is current") {
		text, known = c.LastSeen(c.path)
	}
	isStale := strings.Contains(c.result, "modified on disk")
	return strings.ReplaceAll(text, "\r\n", "\n"), known && !isStale
}

func (c change) withEndings(text string) string {
	if !c.crlf || strings.Contains(text, "\r\n") {
		return text
	}
	return strings.ReplaceAll(text, "\n", "\r\n")
}

func (p *parser) written(c change, text string, isNew bool) agent.Edit {
	if isNew {
		return c.Rewrite(c.call, c.path, entry.Created, "", text)
	}
	before, known := c.before()
	// The versions whose result shows carriage returns also keep them.
	if returns := strings.Count(before, "\r\n"); 2*returns > strings.Count(before, "\n") {
		c.crlf = true
		text = c.withEndings(text)
	}
	if known && (c.detail.Get("originalFile").IsText() || c.patch.leads(before, text)) {
		return c.Rewrite(c.call, c.path, entry.Modified, c.withEndings(before), text)
	}
	c.Forget(c.path)
	if len(c.patch) == 0 {
		return c.Overwrite(c.call, c.path, text)
	}
	lines := p.linesSeen(c.path)
	lines.learn(text)
	edit := c.patch.restored(c.path, lines, false)
	if c.crlf || strings.Contains(text, "\r\n") { // the patch does not show which endings changed
		edit.Flaw = entry.Excerpt
	}
	c.Saw(c.call, c.path, text)
	return edit
}

func (p *parser) swapped(c change, swaps []transcript.Swap) agent.Edit {
	before, known := c.before()
	if len(swaps) > 0 && swaps[0].Old == "" && before == "" {
		// That makes a file, or fills an empty one.
		_, seen := c.LastSeen(c.path)
		if after, fits := apply("", swaps); fits && c.patch.leads("", after) {
			wasRead := slices.ContainsFunc(p.State.Reads, func(note readNote) bool { return note.Path == transcript.Hash(c.path) })
			if seen || wasRead {
				return c.Rewrite(c.call, c.path, entry.Modified, "", after)
			}
			return c.Rewrite(c.call, c.path, entry.Created, "", after)
		}
	}
	if after, fits := apply(before, swaps); known && fits && c.patch.leads(before, after) {
		return c.Rewrite(c.call, c.path, entry.Modified, c.withEndings(before), c.withEndings(after))
	}
	c.Forget(c.path)
	if len(c.patch) == 0 {
		return transcript.Excerpt(c.path, swaps...)
	}
	lines := p.linesSeen(c.path)
	lines.learn(before)
	lines.learnSwaps(swaps, c.patch)
	return c.patch.restored(c.path, lines, c.crlf || strings.Contains(before, "\r\n"))
}

// swaps prefers the result's, which has what the user changed.
func (c change) swaps() (swaps []transcript.Swap) {
	input := c.call.Input
	for _, part := range cmp.Or(c.detail.Get("edits"), input.Get("edits")).Items() {
		swaps = append(swaps, transcript.Swap{Old: part.Get("old_string").Text(), New: part.Get("new_string").Text(), All: part.Get("replace_all").Bool()})
	}
	if c.call.Name == "MultiEdit" {
		return swaps
	}
	return []transcript.Swap{{
		Old: cmp.Or(c.detail.Get("oldString"), input.Get("old_string")).Text(),
		New: cmp.Or(c.detail.Get("newString"), input.Get("new_string")).Text(),
		All: cmp.Or(c.detail.Get("replaceAll"), input.Get("replace_all")).Bool(),
	}}
}

// apply replaces as Claude Code does: a text that it deletes takes the line break after it along.
func apply(text string, swaps []transcript.Swap) (after string, fits bool) {
	for _, swap := range swaps {
		if strings.Contains(text, "\r\n") && !strings.Contains(swap.Old+swap.New, "\r") {
			swap.Old, swap.New = strings.ReplaceAll(swap.Old, "\n", "\r\n"), strings.ReplaceAll(swap.New, "\n", "\r\n")
		}
		if swap.New == "" && swap.Old != "" && !strings.HasSuffix(swap.Old, "\n") && strings.Contains(text, swap.Old+"\n") {
			swap.Old += "\n"
		}
		text, fits = transcript.Apply(text, swap)
		if !fits {
			break
		}
	}
	return text, fits
}

// notebook counts a cell's source as the added lines, not the JSON that holds it.
func (c change) notebook() agent.Edit {
	source := c.call.Input.Get("new_source").Text()
	edit := transcript.Excerpt(c.path, transcript.Swap{New: source})
	if before, after := c.detail.Get("original_file").Text(), c.detail.Get("updated_file").Text(); before != "" && after != "" {
		if whole := c.Rewrite(c.call, c.path, entry.Modified, before, after); !strings.Contains(whole.Diff, `"image/`) {
			edit.Diff, edit.Flaw = whole.Diff, whole.Flaw
		}
	}
	c.Forget(c.path)
	return edit
}
