package codex

import (
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// The kinds of call that an event may tell of.
const (
	commandTool = iota
	patchTool
	webTool
	questionTool
	refusal // of a command or a patch
	kinds
)

// tally counts events by kind.
type tally [kinds]int

// script is the JavaScript of code mode, in which the agent calls its tools.
// Calls that have events are steps already. The rest are read from the source, which is kept only if it repeats no step.
type script struct {
	source string
	calls  []invocation
	opaque bool
	call   *transcript.Call // its own, until a step takes its place
	before tally
	output []string
	size   int
	listed bool // its lists of tasks have been written
}

func (p *parser) newScript(call *transcript.Call, source string) *script {
	s := &script{source: source, call: call, before: p.work.told}
	s.calls, s.opaque = invocations(source)
	for i, c := range s.calls {
		namespace, name, found := strings.Cut(c.name, "__")
		if found && !isMCP(c.name) {
			s.calls[i].name = toolName(namespace, name)
		}
	}
	return s
}

// scriptOf returns the script that a call began or waits for, or nil.
func (p *parser) scriptOf(d *transcript.Draft, call *transcript.Call) *script {
	if call.Name == "wait" {
		call = d.Called("cell " + call.Input.Get("cell_id").Text())
	}
	return p.work.scripts[call]
}

// scriptReturned takes a script's output, which is not its last if it is still running.
func (p *parser) scriptReturned(d *transcript.Draft, s *script, output jsonl.Value) {
	const maxHeld = 1 << 20
	status, reason := "", ""
	needsOutput := !p.hasCommandItems() || len(s.calls) == 0 || s.uses("request_user_input")
	for i, part := range partsOf(output) {
		switch {
		case i == 0:
			status, reason, _ = strings.Cut(part.Text(), "Script error:\n")
			if _, printed, _ := strings.Cut(status, "\nOutput:\n"); printed != "" {
				s.output = append(s.output, printed)
			}
		case transcript.StartsWith(part, "Script error:"):
			reason = strings.TrimPrefix(part.Text(), "Script error:\n")
		case needsOutput:
			if s.size > maxHeld { // the start and the end are what is kept
				s.output[len(s.output)-1] = "[cut]"
				s.output = slices.Compact(s.output)
			}
			s.output, s.size = append(s.output, part.Text()), s.size+len(part.Raw())
		}
	}
	failed := strings.HasPrefix(status, "Script failed")
	p.writeLists(d, s, failed)
	if rest, running := strings.CutPrefix(status, "Script running with cell ID "); running {
		cell, _, _ := strings.Cut(rest, "\n")
		d.Alias("cell "+cell, s.call)
		return
	}
	delete(p.work.scripts, s.call)
	calls, culprit := p.untold(s, failed, reason)
	p.tellCalls(d, s, calls, failed)
	if failed {
		p.scriptFailed(d, s, culprit, reason)
	}
}

func partsOf(output jsonl.Value) []jsonl.Value {
	if output.IsText() {
		return []jsonl.Value{output}
	}
	var parts []jsonl.Value
	for _, part := range output.Items() {
		if text := part.Get("text"); text.IsText() {
			parts = append(parts, text)
		}
	}
	return parts
}

func (s *script) uses(name string) bool {
	return slices.ContainsFunc(s.calls, func(c invocation) bool { return c.name == name })
}

// mayQuoteOthers reports whether what a script holds or prints may be an MCP call's, or a page from the web.
func (s *script) mayQuoteOthers() bool {
	return s.opaque || strings.Contains(s.source, "mcp_") || s.uses("web_run")
}

// step returns a call for the script's next step. Only its first call comes before all its events.
func (s *script) step(d *transcript.Draft, c invocation, now time.Time) *transcript.Call {
	call := s.call
	if len(s.calls) > 0 && len(c.words) != len(s.calls[0].words) {
		call, _ = d.Call("", now)
	}
	call.Name = c.name
	return call
}

func (p *parser) writeLists(d *transcript.Draft, s *script, failed bool) {
	if s.listed {
		return
	}
	s.listed = true
	for _, c := range s.calls {
		if c.name == "update_plan" {
			d.WriteList(c.name, p.now, c.input().Get("plan"), "step")
		} else if failed { // it may have stopped at this call
			return
		}
	}
}

// untold returns the calls that are no steps yet, up to the one that made the script fail, if that is known.
func (p *parser) untold(s *script, failed bool, reason string) (calls []invocation, culprit invocation) {
	if strings.HasPrefix(reason, "SyntaxError") {
		return nil, invocation{}
	}
	kindOf := map[string]int{
		"exec_command": commandTool, "shell_command": commandTool, "apply_patch": patchTool,
		"web_run": webTool, "request_user_input": questionTool,
	}
	seen := s.before
	for _, c := range s.calls {
		kind, hasEvents := kindOf[c.name]
		switch {
		case hasEvents && seen[kind] < p.work.told[kind]:
			seen[kind]++
		case failed && (len(s.calls) == 1 && !hasEvents || explains(reason, c.name)):
			return calls, c
		case c.name == "apply_patch", c.name == "update_plan", strings.Contains(c.name, "mcp_"):
		case hasEvents && kind == commandTool && p.hasCommandItems(): // its item comes when it ends
		default:
			calls = append(calls, c)
		}
	}
	return calls, invocation{}
}

// explains reports whether the reason for a script's failure is one that a tool gives.
func explains(reason, tool string) bool {
	switch tool {
	case "apply_patch":
		return transcript.HasPrefix(reason, "apply_patch ", "patch rejected")
	case "exec_command", "shell_command":
		return transcript.HasPrefix(reason, "exec_command ", "exec command rejected", "approval policy is ", "Command blocked by ")
	}
	return false
}

func (p *parser) scriptFailed(d *transcript.Draft, s *script, culprit invocation, reason string) {
	// Any other reason may quote an MCP call, or come from it.
	if transcript.HasPrefix(reason, "apply_patch ", "patch rejected", "exec_command ") {
		d.Fail(reason)
	} else {
		d.Fail("Script failed")
	}
	isBlamed := culprit.name != "" && !strings.Contains(culprit.name, "mcp_")
	switch {
	case !isBlamed && p.work.told[refusal] > s.before[refusal]: // that step says why
	case !isBlamed:
		call := s.call
		if len(s.calls) > 0 {
			call, _ = d.Call("", p.now)
		}
		call.Step.Type, call.Step.Name = entry.StepTool, "exec"
		isEngines := transcript.HasPrefix(reason, "SyntaxError", "ReferenceError") && !strings.Contains(s.source, "JSON.parse")
		if s.mayQuoteOthers() || len(s.calls) > 0 && !isEngines { // it could hold what another step may not show
			reason = ""
		}
		d.Returned(call, reason, true)
	case culprit.name == "apply_patch":
		d.NotPatched(s.step(d, culprit, p.now), transcript.ParsePatch(s.patchOf(culprit), p.cwd), reason)
	case explains(reason, culprit.name):
		call := s.step(d, culprit, p.now)
		call.Command = p.commandOf(culprit.input())
		d.Refused(call, reason)
	default:
		call := s.step(d, culprit, p.now)
		p.describe(d, call, culprit.input())
		if s.mayQuoteOthers() {
			reason = ""
		}
		d.Returned(call, reason, true)
	}
}

// patchOf returns a call's patch, or else the script's first, which may have been put in a variable.
func (s *script) patchOf(c invocation) string {
	patch := c.input()
	if !patch.IsText() {
		for _, word := range tokenize(s.source) {
			if isQuote(word[0]) && strings.Contains(word, "*** Begin Patch") {
				return parseJSON(string(appendString(nil, word))).Text()
			}
		}
	}
	return patch.Text()
}
