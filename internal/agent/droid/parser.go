package droid

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// state is what a turn needs to know of the lines before it.
type state struct {
	// Own is set once the lines that a fork has copied are over.
	Own bool `json:"own,omitempty"`
	// Hooked is set once a hook has run. A turn then ends with its outcome, since the tokens lag behind the Stop hook.
	Hooked bool           `json:"hooked,omitempty"`
	Files  transcript.Met `json:"files,omitempty"`
}

type parser struct {
	*transcript.Pass[state]
	header, settings jsonl.Value
	parentIDs        func() transcript.IDSet
	modelName        func(id string) string
	efforts          map[string]*effort // by the key of a turn
	notice           string             // the last thing that Droid told the user in this turn
}

func idsOf(line jsonl.Value) []string { return []string{line.Get("id").Text()} }

func idsIn(path string) transcript.IDSet {
	return transcript.Format[state]{IDs: idsOf}.IDsBefore(path, math.MaxInt64)
}

func (p *parser) parse(line jsonl.Value) {
	switch kind := line.Get("type"); {
	case kind.Is("agent_turn_outcome"):
		p.outcome(line)
	case kind.Is("message"):
		id, at := line.Get("id").Text(), line.Get("timestamp").Time()
		if p.isCopy(id, line.Get("message")) {
			p.recallCopied(line.Get("message"))
		} else if !p.Repeats(id, at) {
			p.message(cmp.Or(id, fmt.Sprintf("%s@%d", p.header.Get("id").Text(), p.Line.End)), at, line.Get("message"))
		}
	}
}

// isCopy goes by the header, which names a fork's last copy. Where it does not, or that is missing, the parent's file tells.
func (p *parser) isCopy(id string, message jsonl.Value) bool {
	if p.State.Own || !p.header.Get("parent").IsText() || p.Subagent {
		return agent.IsCopy(id)
	}
	last := p.header.Get("forkedAtMessageId").Text()
	if last != "" && id == last {
		p.State.Own = true
		return true
	}
	if promptOf(id, message) != "" && !agent.IsCopy(id) {
		parent := p.parentIDs()
		p.State.Own = !parent.Has(id) && (last == "" || parent.Has(last))
	}
	return !p.State.Own
}

func (p *parser) message(id string, at time.Time, message jsonl.Value) {
	switch prompt := promptOf(id, message); {
	case message.Get("hookEventName").Exists():
		p.State.Hooked = true
	case message.Get("role").Is("assistant") && isConversation(message):
		p.response(id, at, message)
	case prompt == "":
		p.remark(at, message)
	case p.Subagent && p.Begun(): // its tokens have one total, so all its work is one run
		p.Turn().Touch(at)
		p.Turn().Prompt(prompt)
	default:
		p.begin(id, at).Prompt(prompt)
	}
}

func isConversation(message jsonl.Value) bool {
	visibility := message.Get("visibility")
	return !visibility.Is("user_only") && !visibility.Is("llm_only")
}

// promptOf returns what the user typed, or "". Of a command that is not ours, there is only what it expands to.
func promptOf(id string, message jsonl.Value) string {
	isDroids := message.Get("visibility").Exists() && !message.Get("interactionMode").Exists() || strings.HasPrefix(id, "task-completion:")
	if !message.Get("role").Is("user") || !isConversation(message) || isDroids {
		return ""
	}
	content, attached := message.Get("content"), ""
	for _, block := range content.Items() {
		if block.Get("type").Is("tool_result") {
			return ""
		}
		if block.Get("type").Is("image") {
			attached = "[image]"
		}
	}
	expanded, _ := transcript.Inside(transcript.Text(content), "system-notification")
	typed := transcript.Typed(content, "system-reminder", "system-notification")
	if isInterrupt(typed) || typed == "" && strings.HasPrefix(expanded, "Background task ") {
		return ""
	}
	return cmp.Or(transcript.Invoked(expanded), typed, expanded, attached)
}

func isInterrupt(text string) bool {
	return text == "Request interrupted by user" || text == "Request cancelled by user"
}

func (p *parser) begin(id string, at time.Time) *transcript.Draft {
	d := p.Begin(id, at)
	d.Session, d.Cwd = p.header.Get("id").Text(), p.header.Get("cwd").Text()
	d.Skip, p.notice = transcript.IsMemoryFolder(d.Cwd), ""
	model := p.modelName(p.settings.Get("model").Text())
	if p.Subagent {
		d.Caller = p.header.Get("callingToolUseId").Text()
		d.Spend(d.Session, entry.Usage{Tokens: tokensOf(p.settings).tokens(model)})
	} else {
		p.efforts[id] = &effort{model: model}
	}
	return d
}

func (p *parser) response(id string, at time.Time, message jsonl.Value) {
	if !p.Begun() {
		p.begin(id, at)
	}
	d := p.Turn()
	d.Touch(at)
	if own := p.efforts[d.Key]; own != nil && !p.Subagent {
		own.responses++
		own.model = cmp.Or(p.modelName(message.Get("modelId").Text()), own.model)
	}
	content := message.Get("content")
	d.Reply("", transcript.Text(content))
	d.Done, p.notice = !p.State.Hooked, ""
	for _, block := range content.Items() {
		if block.Get("type").Is("tool_use") {
			called(d, block, at)
			d.Done = false
		}
	}
}

// remark takes a message that is neither the user's nor the model's.
func (p *parser) remark(at time.Time, message jsonl.Value) {
	content := message.Get("content")
	for _, block := range content.Items() {
		if block.Get("type").Is("tool_result") && isConversation(message) {
			d := p.Turn()
			d.Touch(at)
			p.returned(d, block)
		}
	}
	if p.Done() {
		return
	}
	switch text := transcript.Text(content); {
	case isInterrupt(text):
		p.Turn().Touch(at)
		p.Turn().Done = true
	case !message.Get("visibility").Is("llm_only") && text != "":
		p.Turn() // which reads the turn again, so that its outcome finds the notice
		p.notice = text
	}
}

// outcome takes the end of a turn. Only the notice before it says what went wrong.
func (p *parser) outcome(line jsonl.Value) {
	if !p.Begun() {
		return
	}
	d := p.Turn()
	d.Done = true
	if reason := line.Get("reason").Text(); reason == "error" || strings.HasPrefix(reason, "model_") {
		d.Fail(cmp.Or(p.notice, strings.ReplaceAll(reason, "_", " ")))
	}
}
