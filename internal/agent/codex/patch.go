package codex

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// shellPatch names a call of the shell that only applies a patch.
const shellPatch = "shell patch"

// patched takes the event for a patch.
func (p *parser) patched(event, item jsonl.Value, id string, applied bool) {
	d := p.active(event)
	call, first := d.Call(id, p.now)
	var changes []transcript.FileChange
	for path, change := range item.Get("changes").Members() {
		changes = append(changes, p.changeOf(path.Text(), change))
	}
	p.work.told[patchTool]++
	if !applied {
		if first { // else the call's output will tell
			p.work.told[refusal]++
			d.NotPatched(call, changes, item.Get("stderr").Text())
		}
		return
	}
	// The event is a map, so it has only one of the changes to a file that a patch names twice.
	named := map[string]int{}
	for _, change := range transcript.ParsePatch(p.patchOf(call)) {
		named[change.Path]++
	}
	isInTheWay := map[string]bool{}
	for i, change := range changes {
		isInTheWay[change.Target] = true
		if named[change.Path] > 1 {
			changes[i].Flaw = entry.Excerpt
		}
	}
	slices.SortStableFunc(changes, func(a, b transcript.FileChange) int {
		switch {
		case isInTheWay[a.Path] == isInTheWay[b.Path]:
			return strings.Compare(a.Path, b.Path)
		case isInTheWay[a.Path]:
			return -1
		}
		return 1
	})
	call.Command, call.Settled = nil, true
	p.applied(d, call, changes)
}

func (p *parser) changeOf(path string, change jsonl.Value) transcript.FileChange {
	c := transcript.FileChange{Edit: agent.Edit{Path: transcript.Resolve(p.cwd, path), Change: entry.Modified}}
	text := cmp.Or(change.Get("unified_diff"), change.Get("content"))
	content := text.Text()
	exact := text.IsText()
	switch kind := change.Get("type"); {
	case kind.Is("add"):
		c.Change, c.Added, c.Diff = entry.Created, transcript.Lines(content), transcript.Diff("", content)
	case kind.Is("delete"):
		c.Change, c.Removed, c.Diff = entry.Deleted, len(transcript.Lines(content)), transcript.Diff(content, "")
	default:
		c.Diff = transcript.Hunks(content)
		transcript.Patch(&c.Edit, c.Diff)
		// Codex takes a carriage return alone for the end of a line, and git does not.
		exact = exact && strings.Count(content, "\r") == strings.Count(content, "\r\n")
	}
	if jsonl.IsCut(content) {
		c.Flaw = entry.Cut
	} else if !exact {
		c.Flaw = entry.Excerpt
	}
	if target := change.Get("move_path").Text(); target != "" {
		c.Target = transcript.Resolve(p.cwd, target)
	}
	return c
}

// applied gives a call its edits.
func (p *parser) applied(d *transcript.Draft, call *transcript.Call, changes []transcript.FileChange) {
	edits := transcript.EditsOf(changes)
	for i, edit := range edits {
		if edit.Change == entry.Created && p.work.files[edit.Path] { // what it overwrote is not told
			edits[i].Flaw = cmp.Or(edit.Flaw, entry.Excerpt)
		}
		p.work.files[edit.Path] = edit.Change != entry.Deleted
	}
	d.Edited(call, edits...)
}

// patchOf returns the patch that a call was given, and the folder that its paths start from.
func (p *parser) patchOf(call *transcript.Call) (patch, dir string) {
	if call.Name == shellPatch {
		command := p.commandOf(call.Input)
		return command.Text, patchDir(command.Text, command.Dir)
	}
	return cmp.Or(call.Input.Get("input"), call.Input).Text(), p.cwd
}

// patchReturned reads the patch itself, for a failure and for versions that write no event.
func (p *parser) patchReturned(d *transcript.Draft, call *transcript.Call, output string) {
	changes := transcript.ParsePatch(p.patchOf(call))
	text := parseOutput(parseOutput(output).text).text // it can be wrapped twice
	if strings.HasPrefix(text, "Success.") {
		p.applied(d, call, changes)
		return
	}
	d.Fail(text)
	d.NotPatched(call, changes, text)
}

// isPatch reports whether Codex applies a shell command itself, as a patch.
func isPatch(script string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(script), "\n")
	if _, rest, found := strings.Cut(first, "&& "); found && strings.HasPrefix(first, "cd ") {
		first = rest
	}
	return strings.HasPrefix(first, "apply_patch") && strings.Contains(script, "*** Begin Patch")
}

// patchDir follows the one "cd folder &&" that may come before a patch.
func patchDir(script, dir string) string {
	if rest, found := strings.CutPrefix(strings.TrimSpace(script), "cd "); found {
		folder, _, _ := strings.Cut(rest, "&&")
		return transcript.Resolve(dir, strings.Trim(folder, ` '"`))
	}
	return dir
}
