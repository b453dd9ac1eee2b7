package codex

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// state is what a turn needs to know of the lines before it.
type state struct {
	Context  int64 `json:"context,omitempty"`  // where the latest turn_context is
	Task     int64 `json:"task,omitempty"`     // where the task_started is, while it runs
	Settings int64 `json:"settings,omitempty"` // where the latest thread_settings_applied is
	Prompts  int   `json:"prompts,omitempty"`
	Goal     goal  `json:"goal,omitzero"`

	Total   int64 `json:"total,omitempty"`   // the running total of tokens
	Records bool  `json:"records,omitempty"` // usage comes as records, so totals are not needed

	Copied   int64 `json:"copied,omitempty"`   // the last line's time, while in a fork's copy of its parent
	Imported bool  `json:"imported,omitempty"` // the task is a copy of another agent's turn
	Items    bool  `json:"items,omitempty"`    // messages come as items, so other events repeat them
	Events   bool  `json:"events,omitempty"`   // and the other way round
}

type parser struct {
	*transcript.Pass[state]
	header header
	known  agent.Known

	task, model, speed, cwd string
	now                     time.Time // of the current line
	work                    work
}

// work is what the parser knows of the current turn. No cursor holds it, since a turn that grows is read from its start.
type work struct {
	processes map[string]process           // the commands left running, by id
	scripts   map[*transcript.Call]*script // those that have not ended
	told      tally
	unpaired  map[webUse]int
	files     map[string]bool // whether each patched file was left in being
	asked     map[string]bool // the questions whose answers come as messages
}

func newWork() work {
	return work{
		processes: map[string]process{}, scripts: map[*transcript.Call]*script{},
		unpaired: map[webUse]int{}, files: map[string]bool{}, asked: map[string]bool{},
	}
}

func (r *reader) newParser(pass *transcript.Pass[state]) func(jsonl.Value) {
	p := &parser{Pass: pass, header: readHeader(pass.Path), known: r.known, work: newWork()}
	if p.header.thread == "" {
		p.header.thread, _, _ = strings.Cut(filepath.Base(p.Path), ".")
	}
	p.cwd = p.header.cwd
	switch {
	case p.State.Context == 0:
	case p.header.bare:
		p.cwd = cwdIn(transcript.Text(jsonl.At(p.Path, p.State.Context).Get("content")))
	default:
		p.setContext(jsonl.At(p.Path, p.State.Context).Get("payload"))
	}
	if p.State.Settings != 0 {
		p.speed = speedOf(jsonl.At(p.Path, p.State.Settings).Get("payload").Get("thread_settings"))
	}
	if p.State.Task != 0 {
		p.task = jsonl.At(p.Path, p.State.Task).Get("payload").Get("turn_id").Text()
	}
	if p.header.bare {
		return p.parseBare
	}
	return p.parse
}

func (p *parser) setContext(context jsonl.Value) {
	p.model, p.cwd = context.Get("model").Text(), cmp.Or(context.Get("cwd").Text(), p.header.cwd)
}

func (p *parser) parse(line jsonl.Value) {
	kind, payload := line.Get("type"), line.Get("payload")
	p.now = line.Get("timestamp").Time()
	if payload.Get("type").Is("thread_settings_applied") { // those of a copy hold on
		p.State.Settings, p.speed = p.Line.At, speedOf(payload.Get("thread_settings"))
	}
	if p.isCopy(line, payload) {
		if total := payload.Get("info").Get("total_token_usage"); total.Exists() {
			p.State.Total = totalOf(total)
		}
		return
	}
	switch {
	case p.header.aside && !isAccounting(payload):
	case kind.Is("event_msg"):
		p.event(payload)
	case kind.Is("response_item"):
		p.responseItem(payload)
	case kind.Is("retained_context") && payload.Get("type").Is("verified_answer"):
		p.verifiedAnswers(payload)
	case kind.Is("token_usage_record"):
		p.State.Records = true
		p.spend(payload, payload.Get("usage"))
	case kind.Is("turn_context"):
		p.State.Context = p.Line.At
		p.setContext(payload)
		// Before there were tasks, the context came after the prompt.
		if p.task == "" && !p.Done() {
			if d := p.Turn(); d.End.Equal(d.Start) {
				d.Cwd = p.cwd
			}
		}
	}
}

// isAccounting reports whether a line is needed to count tokens. A guardian's
// other lines tell of its review, not of the user's work.
func isAccounting(payload jsonl.Value) bool {
	event := payload.Get("type")
	return !event.Exists() || event.Is("token_count") || event.Is("task_started") || event.Is("user_message")
}

func (p *parser) event(event jsonl.Value) {
	switch kind := event.Get("type"); {
	case kind.Is("item_completed"):
		p.item(event, event.Get("item"))
	case kind.Is("token_count"):
		p.count(event)
	case kind.Is("task_started"):
		p.task, p.State.Task = event.Get("turn_id").Text(), p.Line.At
		p.State.Items, p.State.Events = false, false
		p.State.Goal.lapse(p.now)
		if p.Subagent {
			p.begin(p.task)
		}
	case kind.Is("task_complete"), kind.Is("turn_aborted"):
		p.finish(event, event.Get("error"))
		p.task, p.State.Task, p.State.Goal.Rested = "", 0, p.now.UnixMilli()
	case kind.Is("thread_goal_updated"):
		p.goalUpdated(event)
	case kind.Is("error"):
		p.finish(event, event)
	case kind.Is("user_message") && !p.State.Items:
		p.State.Events = true
		p.prompt(event, event.Get("message").Text())
	case kind.Is("agent_message") && !p.State.Items:
		p.reply(event, event.Get("message").Text(), event.Get("phase"))
	case kind.Is("exec_command_end"):
		p.executed(event, event, event.Get("call_id").Text())
	case kind.Is("patch_apply_end"):
		p.patched(event, event, event.Get("call_id").Text(), event.Get("success").Bool())
	case kind.Is("mcp_tool_call_end"):
		result := event.Get("result")
		p.usedMCP(event, event.Get("call_id").Text(), event.Get("invocation"), result.Get("Ok"), result.Get("Err"))
	case kind.Is("web_search_end"):
		p.searched(event, event, true)
	}
}

func (p *parser) item(event, item jsonl.Value) {
	switch kind := item.Get("type"); {
	case kind.Is("UserMessage") && !p.State.Events:
		p.State.Items = true
		p.prompt(event, transcript.Text(item.Get("content")))
	case kind.Is("AgentMessage") && !p.State.Events:
		p.reply(event, transcript.Text(item.Get("content")), item.Get("phase"))
	case kind.Is("Plan"): // it is cut out of the answer, which may leave nothing else
		d := p.active(event)
		d.Plan(item.Get("text").Text())
		d.Done = true
	case kind.Is("CommandExecution"):
		p.executed(event, item, item.Get("id").Text())
	case kind.Is("FileChange"):
		p.patched(event, item, item.Get("id").Text(), item.Get("status").Is("completed"))
	case kind.Is("McpToolCall"):
		p.usedMCP(event, item.Get("id").Text(), item, item.Get("result"), item.Get("error").Get("message"))
	case kind.Is("WebSearch"), kind.Is("Extension") && item.Get("kind").Is("web.search"):
		p.searched(event, item, true)
	case kind.Is("SubAgentActivity") && item.Get("kind").Is("started"):
		d := p.active(event)
		d.Awaited++
		if call := d.Called(item.Get("id").Text()); call != nil {
			d.Began(call, item.Get("agent_thread_id").Text())
		}
	case kind.Is("SubAgentActivity") && item.Get("kind").Is("completed") && !p.Done():
		p.active(event).Awaited--
	}
}

// keyOr numbers a turn that has no task to name it.
func (p *parser) keyOr(task string) string {
	if task != "" {
		return task
	}
	return fmt.Sprintf("%s#%d", p.header.thread, p.State.Prompts)
}

func (p *parser) begin(task string) *transcript.Draft {
	d := p.Begin(p.keyOr(task), p.now)
	d.Session, d.Cwd, d.Branch, d.Remote = p.header.thread, p.cwd, p.header.branch, p.header.remote
	d.SessionCwd = p.header.cwd
	d.Unannounced, d.Hidden = p.header.aside, p.header.aside
	p.work, p.State.Goal.Pursued = newWork(), 0
	if p.Subagent {
		d.Caller = p.header.thread
	}
	return d
}

// turn returns the turn that a line adds to. A task with no prompt, such as a
// compaction, adds to the turn before it.
func (p *parser) turn(payload jsonl.Value) *transcript.Draft {
	key := cmp.Or(payload.Get("turn_id").Text(), p.task)
	if !p.Begun() {
		return p.begin(key)
	}
	return p.TurnOf(key)
}

// active is turn for a line that shows the agent at work.
func (p *parser) active(payload jsonl.Value) *transcript.Draft {
	d := p.turn(payload)
	d.Touch(p.now)
	return d
}

func (p *parser) reply(event jsonl.Value, text string, phase jsonl.Value) {
	d := p.active(event)
	d.Reply("", text)
	d.Done = !phase.Is("commentary")
}

func (p *parser) finish(event, failure jsonl.Value) {
	message := cmp.Or(failure.Get("message").Text(), failure.Text())
	if message == "" && p.Done() {
		return
	}
	d := p.active(event)
	d.Fail(cmp.Or(jsonl.Parse([]byte(message)).Get("error").Get("message").Text(), message))
	d.Done = true
}
