package codex

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// state is what a turn needs to know of the lines before it.
type state struct {
	Context int64 `json:"context,omitempty"` // where the latest turn_context is
	Task    int64 `json:"task,omitempty"`    // where the task_started is, while it runs
	Prompts int   `json:"prompts,omitempty"`

	Total   int64 `json:"total,omitempty"`   // the running total of tokens
	Records bool  `json:"records,omitempty"` // usage comes as records, so totals are not needed

	Copied int64 `json:"copied,omitempty"` // the last line's time, while in a fork's copy of its parent
	Items  bool  `json:"items,omitempty"`  // messages come as items, so other events repeat them
	Events bool  `json:"events,omitempty"` // and the other way round
}

type parser struct {
	*transcript.Pass[state]
	header header

	task, model, cwd string
	now              time.Time // of the current line
}

func newParser(pass *transcript.Pass[state]) func(jsonl.Value) {
	p := &parser{Pass: pass, header: readHeader(pass.Path)}
	if p.header.thread == "" {
		p.header.thread, _, _ = strings.Cut(filepath.Base(p.Path), ".")
	}
	p.cwd = p.header.cwd
	if p.State.Context != 0 {
		p.setContext(jsonl.At(p.Path, p.State.Context).Get("payload"))
	}
	if p.State.Task != 0 {
		p.task = jsonl.At(p.Path, p.State.Task).Get("payload").Get("turn_id").Text()
	}
	return p.parse
}

func (p *parser) setContext(context jsonl.Value) {
	p.model, p.cwd = context.Get("model").Text(), cmp.Or(context.Get("cwd").Text(), p.header.cwd)
}

func (p *parser) parse(line jsonl.Value) {
	kind, payload := line.Get("type"), line.Get("payload")
	p.now = line.Get("timestamp").Time()
	if p.isCopy(line, payload) {
		if total := payload.Get("info").Get("total_token_usage"); total.Exists() {
			p.State.Total = totalOf(total)
		}
		return
	}
	switch {
	case p.header.guardian && !isAccounting(payload):
	case kind.Is("event_msg"):
		p.event(payload)
	case kind.Is("response_item"):
		p.responseItem(payload)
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

// isCopy reports whether a line is one of the parent's, which a fork or a subagent begins with.
func (p *parser) isCopy(line, payload jsonl.Value) bool {
	if p.header.ownFrom > 0 {
		return line.Get("ordinal").Int() < p.header.ownFrom
	}
	if line.Get("type").Is("session_meta") && !payload.Get("id").Is(p.header.thread) && p.Line.At > 0 && !p.Begun() {
		p.State.Copied = p.now.UnixMilli()
	}
	if p.State.Copied == 0 {
		return false
	}
	// Copies get new times, all in one burst. A turn's id holds its true time.
	const pause = 500 // milliseconds
	paused := p.now.UnixMilli()-p.State.Copied > pause
	own := paused && payload.Get("type").Is("user_message")
	if payload.Get("type").Is("task_started") {
		began, known := timeOf(payload.Get("turn_id").Text())
		own = known && !began.Before(p.header.created) || !known && paused
	}
	switch {
	case own:
		p.State.Copied = 0
	case !payload.Get("role").Is("user"): // these come just before the prompt's event
		p.State.Copied = p.now.UnixMilli()
	}
	return !own
}

// timeOf reads the time in a version 7 UUID.
func timeOf(id string) (time.Time, bool) {
	if len(id) != 36 || id[14] != '7' {
		return time.Time{}, false
	}
	milliseconds, err := strconv.ParseInt(id[:8]+id[9:13], 16, 64)
	return time.UnixMilli(milliseconds), err == nil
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
		if p.Subagent {
			p.begin(p.task)
		}
	case kind.Is("task_complete"), kind.Is("turn_aborted"):
		p.finish(event, event.Get("error"))
		p.task, p.State.Task = "", 0
	case kind.Is("error"):
		p.finish(event, event)
	case kind.Is("user_message") && !p.State.Items:
		p.State.Events = true
		p.prompt(event, event.Get("message").Text())
	case kind.Is("agent_message") && !p.State.Items:
		p.reply(event, event.Get("message").Text(), event.Get("phase"))
	case kind.Is("exec_command_end"):
		p.executed(event, event, event.Get("call_id").Text())
	case kind.Is("patch_apply_end") && event.Get("success").Bool():
		p.patched(event, event.Get("changes"), event.Get("call_id").Text())
	}
}

func (p *parser) item(event, item jsonl.Value) {
	switch kind := item.Get("type"); {
	case kind.Is("UserMessage") && !p.State.Events:
		p.State.Items = true
		p.prompt(event, transcript.Text(item.Get("content")))
	case kind.Is("AgentMessage") && !p.State.Events:
		p.reply(event, transcript.Text(item.Get("content")), item.Get("phase"))
	case kind.Is("CommandExecution"):
		p.executed(event, item, item.Get("id").Text())
	case kind.Is("FileChange") && item.Get("status").Is("completed"):
		p.patched(event, item.Get("changes"), item.Get("id").Text())
	case kind.Is("McpToolCall") && item.Get("status").Is("failed"): // its message may quote its arguments
		p.active(event).Fail("mcp__" + item.Get("server").Text() + "__" + item.Get("tool").Text() + " failed")
	case kind.Is("SubAgentActivity") && item.Get("kind").Is("started"):
		p.active(event).Awaited++
	case kind.Is("SubAgentActivity") && item.Get("kind").Is("completed") && !p.Done():
		p.active(event).Awaited--
	}
}

func (p *parser) begin(key string) *transcript.Draft {
	if key == "" {
		key = fmt.Sprintf("%s#%d", p.header.thread, p.State.Prompts)
	}
	d := p.Begin(key, p.now)
	d.Session, d.Cwd, d.Branch, d.Remote = p.header.thread, p.cwd, p.header.branch, p.header.remote
	d.Unannounced = p.header.guardian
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

func (p *parser) prompt(event jsonl.Value, text string) {
	// An editor puts its open tabs first.
	if _, request, found := strings.Cut(text, "## My request for Codex:"); found && strings.HasPrefix(strings.TrimSpace(text), "#") {
		text = request
	}
	text = strings.TrimSpace(text)
	if transcript.HasPrefix(text, "<environment_context>", "<user_instructions>", "<user_shell_command>", "<hook_prompt") {
		return
	}
	p.State.Prompts++
	key := cmp.Or(event.Get("turn_id").Text(), p.task)
	if key == "" || !p.In(key) {
		p.begin(key)
	}
	d := p.active(event)
	if len(d.Prompts) == 0 {
		d.Cwd = p.cwd
	}
	d.Prompt(cmp.Or(text, "[image]"))
	d.Done = false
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

// count takes a running total, which is reported twice and restarts on resuming.
func (p *parser) count(event jsonl.Value) {
	info := event.Get("info")
	if p.State.Records || !info.Exists() {
		return
	}
	if total := totalOf(info.Get("total_token_usage")); total != p.State.Total {
		p.State.Total = total
		p.spend(event, info.Get("last_token_usage"))
	}
}

func totalOf(usage jsonl.Value) int64 {
	return usage.Get("input_tokens").Int() + usage.Get("output_tokens").Int()
}

func (p *parser) spend(payload, usage jsonl.Value) {
	read, written := usage.Get("cached_input_tokens").Int(), usage.Get("cache_write_input_tokens").Int()
	response := cmp.Or(payload.Get("response_id").Text(), fmt.Sprintf("%s@%d", p.header.thread, p.Line.End))
	p.turn(payload).Spend(response, entry.Usage{Tokens: entry.Tokens{
		Model:      cmp.Or(payload.Get("model").Text(), p.model),
		Input:      usage.Get("input_tokens").Int() - read - written,
		CacheRead:  read,
		CacheWrite: written,
		Output:     usage.Get("output_tokens").Int(),
	}})
}
