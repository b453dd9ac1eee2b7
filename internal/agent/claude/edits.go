package claude

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

const maxFileNotes = 24

// readNote is where the transcript shows some of a file.
type readNote struct {
	Path uint64 `json:"path"`
	Line int64  `json:"line"`
}

// endingNote is a file that was written with carriage returns. Nothing else
// in a transcript shows them, and Claude Code's edits keep them.
type endingNote struct {
	Path  uint64 `json:"path"`
	Mixed bool   `json:"mixed,omitempty"`
}

func (p *parser) read(t *thread, call *transcript.Call, content jsonl.Value) {
	path := call.Step.Path
	p.State.Reads = noted(p.State.Reads, readNote{transcript.Hash(path), p.Line.At}, maxFileNotes)
	if !call.Input.Exists() {
		return
	}
	if text, isWhole := wholeFile(transcript.Text(content)); isWhole {
		t.Saw(call, path, text)
	}
}

// wholeFile takes the numbers off the lines that Read shows, if they are all of the file.
func wholeFile(shown string) (text string, isWhole bool) {
	const mostLines, longestLine = 2000, 2000 // where Read stops
	if strings.HasPrefix(shown, "<system-reminder>Warning: the file exists but the contents are empty") {
		return "", true
	}
	var b strings.Builder
	b.Grow(len(shown))
	count := 0
	for rest := shown; rest != ""; {
		row, after, _ := strings.Cut(rest, "\n")
		number, line := unnumbered(row)
		if number == 0 && count > 0 {
			remark := strings.ToLower(strings.TrimSpace(rest))
			isPartial := strings.Contains(remark, "truncat") || strings.Contains(remark, "partial")
			return b.String(), !isPartial && (remark == "" || strings.HasPrefix(remark, "<system-reminder>"))
		}
		count++
		if number != count || count == mostLines || len(line) >= longestLine {
			return "", false
		}
		if count > 1 {
			b.WriteByte('\n')
		}
		b.WriteString(line)
		rest = after
	}
	return b.String(), count > 0
}

// unnumbered splits "   12→text" or "12\ttext". The number is 0 for any other line.
func unnumbered(row string) (number int, line string) {
	row = strings.TrimLeft(row, " ")
	rest := strings.TrimLeft(row, "0123456789")
	number, _ = strconv.Atoi(row[:len(row)-len(rest)]) // without digits it is 0
	for _, mark := range []string{"\t", "→"} {
		if line, marked := strings.CutPrefix(rest, mark); marked {
			return number, line
		}
	}
	return 0, ""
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
	var edit agent.Edit
	switch call.Name {
	case "NotebookEdit":
		edit = c.notebook()
	case "Write":
		text := cmp.Or(c.detail.Get("content"), call.Input.Get("content")).Text()
		isNew := c.detail.Get("type").Is("create") || line.Get("toolResultWriteKind").Is("create") || strings.HasPrefix(result, "File created")
		edit = p.written(c, text, isNew)
		p.State.Endings = without(p.State.Endings, isOfFile)
		if returns := strings.Count(text, "\r\n"); returns > 0 {
			p.State.Endings = noted(p.State.Endings, endingNote{transcript.Hash(c.path), returns < strings.Count(text, "\n")}, maxFileNotes)
		}
	default:
		edit = p.swapped(c)
	}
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
	c.patch = patchOf(c.detail)
	before, known := c.before()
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

func (p *parser) swapped(c change) agent.Edit {
	c.patch = patchOf(c.detail)
	swaps := c.swaps()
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

// linesSeen gathers the lines of a file that its latest reads show.
func (p *parser) linesSeen(path string) *indents {
	lines := &indents{real: map[string]string{}}
	for _, note := range p.State.Reads {
		if note.Path != transcript.Hash(path) {
			continue
		}
		for _, block := range spoken(jsonl.At(p.Path, note.Line)).Get("message").Get("content").Items() {
			for row := range strings.Lines(transcript.Text(block.Get("content"))) {
				_, line := unnumbered(row)
				lines.learn(line)
			}
		}
	}
	return lines
}
