package transcript

import (
	"cmp"
	"slices"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

// Action is what a tool does.
type Action int

// The actions, with the fields of a [Tool] that each uses.
const (
	Acts       Action = iota // in some other way: its input and output are kept
	Reads                    // Path, and a query or an address as Text
	Runs                     // the command as Text, and its folder as Path
	Writes                   // Path, and the whole Text
	Replaces                 // Path, Old, New and All; those three may be in each item of a List
	Deletes                  // Path
	Patches                  // Text, or the whole input: see [ParsePatch]
	ListsTasks               // a List, and each item's subject as Text
	Delegates                // a subagent's Name, and its task as Text
	Plans                    // Text
	Asks                     // Text; the output is the answer
	Loads                    // instructions, such as a skill: only its input is kept
	KeepsHouse               // it leaves no step
)

// Tool says what one of an agent's own tools does, and under which keys its
// input has what. A field may name several keys, with spaces between them.
type Tool struct {
	Does                                  Action
	Path, Text, Old, New, All, List, Name string
}

// Toolbox is an agent's own tools, by name. Any other is taken for an MCP server's,
// and is best named mcp__SERVER__TOOL. Relative paths start from the draft's Cwd.
type Toolbox map[string]Tool

// Result is what came of a call.
type Result struct {
	Output string
	Failed bool // of a command without an Exit: it never ran
	// Declined is set if the user refused or stopped the call, which is no error.
	Declined bool
	Exit     *int
	Change   entry.Change // whether a written file was new, if the agent tells
	Edits    []agent.Edit // if the agent tells more of them than the input does
}

// Call notes a call, before anything has come of it. The draft must have been touched with its time.
func (t Toolbox) Call(d *Draft, id, name string, input jsonl.Value, at time.Time) *Call {
	call, first := d.Call(id, at)
	if !first {
		return call
	}
	call.Name, call.Input = name, input.Clone()
	tool := t[name]
	text := firstOf(input, tool.Text).Text()
	switch tool.Does {
	case Runs:
		call.Command = &agent.Command{Text: text, Dir: cmp.Or(tool.path(d, input), d.Cwd), Start: at}
	case Reads:
		call.Step = entry.Step{Type: entry.StepRead, Path: tool.path(d, input)}
		call.Step.Input, call.Step.Flaw = d.Output(text)
	case Delegates:
		d.Awaited++
		call.Step = entry.Step{Type: entry.StepAgent, Name: firstOf(input, tool.Name).Text(), Text: text}
	case Acts, Loads:
		call.Step = entry.Step{Type: entry.StepTool, Name: name}
	case Plans:
		d.Plan(text)
	case Writes, Replaces, Deletes, Patches, ListsTasks, Asks, KeepsHouse:
	}
	return call
}

func (t Tool) path(d *Draft, input jsonl.Value) string {
	if path := firstOf(input, t.Path).Text(); path != "" {
		return Resolve(d.Cwd, path)
	}
	return ""
}

// Settle notes a call's result, once. The call may be nil. The draft must have been touched with the result's time.
func (t Toolbox) Settle(d *Draft, call *Call, r Result) {
	if call == nil || call.Settled {
		return
	}
	tool, own := t[call.Name]
	input := call.Input
	call.Settled, call.Input = true, jsonl.Value{}
	failed := r.Failed || r.Declined
	switch {
	case !r.Failed || r.Declined || r.Exit != nil:
	case own:
		d.Fail(r.Output)
	default: // its message may quote its arguments
		d.Fail(call.Name + " failed")
	}
	switch {
	case !own:
		d.MCP(call, input, d.Cwd, r.Output, failed)
	case tool.Does == Runs && failed && r.Exit == nil:
		d.Refused(call, r.Output)
	case tool.Does == Runs:
		call.Command.End = d.End
		d.Conclude(call.Command, r.Exit, r.Output)
	case failed:
		tool.failed(d, call, input, r.Output)
	default:
		tool.succeeded(d, call, input, r)
	}
	if tool.Does == Delegates {
		d.Awaited--
	}
}

func (t Tool) failed(d *Draft, call *Call, input jsonl.Value, why string) {
	switch t.Does {
	case Writes, Replaces, Deletes:
		d.NotEdited(call, t.path(d, input), why)
	case Patches:
		d.NotPatched(call, t.patch(d, input), why)
	case Asks:
		d.Answer(firstOf(input, t.Text).Text(), "")
	case Acts, Loads:
		d.Tool(call, input)
		d.Returned(call, why, true)
	case Reads, Delegates:
		d.Returned(call, why, true)
	case Runs, ListsTasks, Plans, KeepsHouse:
	}
}

func (t Tool) succeeded(d *Draft, call *Call, input jsonl.Value, r Result) {
	switch t.Does {
	case Writes, Replaces, Deletes, Patches:
		if r.Edits == nil {
			r.Edits = t.edits(d, call, input, r.Change)
		} else {
			d.forgetEdited(r.Edits)
		}
		d.Edited(call, r.Edits...)
	case ListsTasks:
		d.WriteList(call.Name, d.End, firstOf(input, t.List), t.Text)
	case Asks:
		d.Answer(firstOf(input, t.Text).Text(), r.Output)
	case Acts:
		d.Tool(call, input)
		d.Returned(call, r.Output, false)
	case Loads:
		d.Tool(call, input)
	case Delegates:
		d.Returned(call, r.Output, false)
	case Reads, Runs, Plans, KeepsHouse:
	}
}

func (t Tool) patch(d *Draft, input jsonl.Value) []FileChange {
	return ParsePatch(cmp.Or(firstOf(input, t.Text), input).Text(), d.Cwd)
}

// edits takes a file for new if the agent does not tell, and the turn has not met it before.
func (t Tool) edits(d *Draft, call *Call, input jsonl.Value, change entry.Change) (edits []agent.Edit) {
	path := t.path(d, input)
	switch {
	case t.Does == Patches:
		edits = EditsOf(t.patch(d, input))
	case path == "":
	case t.Does == Deletes:
		edits = []agent.Edit{{Path: path, Change: entry.Deleted, Flaw: entry.Excerpt}}
	case t.Does == Replaces:
		return []agent.Edit{d.Swapped(call, path, t.swaps(input)...)}
	case change == entry.Created, change == "" && !d.hasMet(path):
		return []agent.Edit{d.Rewrite(call, path, entry.Created, "", firstOf(input, t.Text).Text())}
	default:
		return []agent.Edit{d.Overwrite(call, path, firstOf(input, t.Text).Text())}
	}
	d.forgetEdited(edits)
	return edits
}

func (t Tool) swaps(input jsonl.Value) (swaps []Swap) {
	swap := func(item jsonl.Value) Swap {
		return Swap{Old: firstOf(item, t.Old).Text(), New: firstOf(item, t.New).Text(), All: firstOf(item, t.All).Bool()}
	}
	for _, item := range firstOf(input, t.List).Items() {
		swaps = append(swaps, swap(item))
	}
	if swaps == nil {
		return []Swap{swap(input)}
	}
	return swaps
}

func (d *Draft) forgetEdited(edits []agent.Edit) {
	for _, edit := range edits {
		d.Forget(edit.Path)
	}
}

// hasMet reports whether a file was there when the turn last read or edited it.
func (d *Draft) hasMet(path string) bool {
	for _, call := range slices.Backward(d.order) {
		if i := slices.IndexFunc(call.Edits, func(edit agent.Edit) bool { return edit.Path == path }); i >= 0 {
			return call.Edits[i].Change != entry.Deleted
		}
		if call.Step.Type == entry.StepRead && call.Step.Path == path && !call.Step.Failed {
			return true
		}
	}
	return false
}
