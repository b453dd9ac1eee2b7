package qwen

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// state is what a turn needs to know of the lines before it.
type state struct {
	// Command is one more than the offset of a slash command that the next message may be the expansion of.
	Command int64 `json:"command,omitempty"`
}

type parser struct {
	*transcript.Pass[state]
	isFiled func(subagent string) bool // whether it has a transcript
	began   string                     // the session's first folder
	about   jsonl.Value                // see [metaOf]
}

func (p *parser) parse(line jsonl.Value) {
	id, at := line.Get("uuid").Text(), line.Get("timestamp").Time()
	if isCopy(line) || p.Repeats(id, at) {
		return
	}
	id = cmp.Or(id, fmt.Sprintf("%s@%d", line.Get("sessionId").Text(), p.Line.End))
	switch kind := line.Get("type"); {
	case kind.Is("user"):
		p.user(id, at, line)
	case kind.Is("assistant"):
		p.response(id, at, line)
	case kind.Is("tool_result"):
		p.results(at, line)
	case kind.Is("system"):
		p.system(id, at, line)
	}
}

func isCopy(line jsonl.Value) bool {
	return line.Get("forkedFrom").Get("sessionId").IsText() || agent.IsCopy(line.Get("uuid").Text())
}

func (p *parser) begin(id string, at time.Time, line jsonl.Value) *transcript.Draft {
	d := p.Begin(id, at)
	d.Session, d.Cwd, d.Branch = line.Get("sessionId").Text(), line.Get("cwd").Text(), line.Get("gitBranch").Text()
	d.SessionCwd, d.Skip = p.began, transcript.IsMemoryFolder(d.Cwd)
	d.Caller = p.about.Get("toolUseId").Text()
	return d
}

func (p *parser) user(id string, at time.Time, line jsonl.Value) {
	command := p.takeCommand(at)
	subtype := line.Get("subtype")
	text := typed(line)
	switch {
	case subtype.Is("mid_turn_user_message") && p.Begun():
		if words := cmp.Or(line.Get("systemPayload").Get("displayText").Text(), text); words != "" {
			d := p.Turn()
			d.Touch(at)
			d.Prompt(words)
			d.Done = false
		}
	case subtype.Is("goal_runtime") && strings.HasPrefix(command, "/goal "):
		p.begin(id, at, line).Prompt(command)
	case isNotice(line) || text == "":
		if !p.Begun() { // else the work on it belongs to the user's turn before
			p.begin(id, at, line)
		}
	default:
		p.begin(id, at, line).Prompt(cmp.Or(command, text))
	}
}

func isNotice(line jsonl.Value) bool {
	subtype := line.Get("subtype")
	return subtype.Is("notification") || subtype.Is("cron") || subtype.Is("goal_runtime") || line.Get("provenance").Is("system")
}

// typed returns what the user typed. The text for display is taken only for a command, since it lacks what was pasted.
func typed(line jsonl.Value) string {
	if shown := line.Get("systemPayload").Get("displayText"); transcript.StartsWith(shown, "/") {
		return strings.TrimSpace(shown.Text())
	}
	parts := line.Get("message").Get("parts")
	text := transcript.Typed(parts, "qwen:user-prompt-submit-context", "system-reminder")
	text, _, _ = strings.Cut(text, "--- Content from referenced files ---")
	text = strings.TrimSpace(text)
	for _, part := range parts.Items() {
		if text == "" && part.Get("inlineData").Exists() {
			return "[image]"
		}
	}
	return cmp.Or(transcript.Invoked(text), text)
}

// takeCommand returns the slash command that was typed just now, or "". A hook may have dropped an older one's prompt.
func (p *parser) takeCommand(now time.Time) string {
	const justNow = 10 * time.Second
	if p.State.Command == 0 {
		return ""
	}
	line := jsonl.At(p.Path, p.State.Command-1)
	p.State.Command = 0
	if now.Sub(line.Get("timestamp").Time()) > justNow {
		return ""
	}
	return strings.TrimSpace(line.Get("systemPayload").Get("rawCommand").Text())
}

func (p *parser) response(id string, at time.Time, line jsonl.Value) {
	if !p.Begun() {
		p.begin(id, at, line)
	}
	d := p.Turn()
	d.Touch(at)
	if usage := line.Get("usageMetadata"); usage.Exists() {
		model := cmp.Or(line.Get("model").Text(), p.about.Get("persistedCliFlags").Get("model").Text(), p.about.Get("model").Text())
		d.Spend(id, entry.Usage{Tokens: tokensOf(model,
			usage.Get("promptTokenCount"), usage.Get("cachedContentTokenCount"), usage.Get("candidatesTokenCount"), usage.Get("totalTokenCount"))})
	}
	parts := line.Get("message").Get("parts")
	text := strings.Join(transcript.Parts(parts), "")
	d.Reply("", text)
	d.Done = strings.TrimSpace(text) != ""
	for _, part := range parts.Items() {
		if function := part.Get("functionCall"); function.Exists() {
			called(d, function, at)
			d.Done = false
		}
	}
}

// tokensOf takes the output from the total too, since only some providers count reasoning as output.
func tokensOf(model string, input, cached, output, total jsonl.Value) entry.Tokens {
	return entry.Tokens{Model: model, Input: input.Int() - cached.Int(), CacheRead: cached.Int(), Output: max(output.Int(), total.Int()-input.Int())}
}

func (p *parser) results(at time.Time, line jsonl.Value) {
	d, detail := p.Turn(), line.Get("toolCallResult")
	d.Touch(at)
	for _, part := range line.Get("message").Get("parts").Items() {
		if function := part.Get("functionResponse"); function.Exists() {
			returned(d, d.Called(cmp.Or(function.Get("id"), detail.Get("callId")).Text()), function.Get("response"), detail)
		}
	}
	d.Done = detail.Get("status").Is("cancelled")
}

func (p *parser) system(id string, at time.Time, line jsonl.Value) {
	payload := line.Get("systemPayload")
	switch subtype := line.Get("subtype"); {
	case subtype.Is("slash_command") && payload.Get("phase").Is("invocation"):
		p.State.Command = 0
		if payload.Get("sentToModel").Bool() || transcript.StartsWith(payload.Get("rawCommand"), "/goal ") {
			p.State.Command = p.Line.At + 1
		}
	case subtype.Is("ui_telemetry"):
		p.request(id, at, payload.Get("uiEvent"))
	}
}

// request takes the log of a request. It is the only trace of one that failed, or was made beside the conversation.
func (p *parser) request(id string, at time.Time, event jsonl.Value) {
	subagent := event.Get("subagent_id").Text()
	isTurns := strings.Contains(event.Get("prompt_id").Text(), "########") && !event.Get("subagent_name").Exists()
	switch kind := event.Get("event.name"); {
	case kind.Is("qwen-code.api_error") && isTurns && !p.Done():
		d := p.Turn()
		d.Touch(at)
		d.Fail("API error: " + cmp.Or(event.Get("error_message"), event.Get("error")).Text())
		d.Done = true
	case kind.Is("qwen-code.api_response") && !isTurns && !p.isFiled(subagent):
		p.Turn().Spend(id, entry.Usage{Time: at, Overhead: true, Tokens: tokensOf(event.Get("model").Text(),
			event.Get("input_token_count"), event.Get("cached_content_token_count"), event.Get("output_token_count"), event.Get("total_token_count"))})
	}
}
