package claude

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// parser takes lines in file order: parallel calls and rewinds branch the chain of parents.
type parser struct {
	*transcript.Pass[state]
	session     *session
	unannounced bool

	now     time.Time // of the current line
	pending int       // calls of the current turn that have no result yet
}

func isConversation(line jsonl.Value) bool {
	kind := line.Get("type")
	return kind.Is("assistant") || kind.Is("user") ||
		kind.Is("attachment") && line.Get("attachment").Get("type").Is("queued_command")
}

func (p *parser) parse(line jsonl.Value) {
	if !isConversation(line) {
		if line.Get("subtype").Is("compact_boundary") {
			p.ExpectRepeats()
		}
		return
	}
	p.now = line.Get("timestamp").Time()
	if p.Repeats(line.Get("uuid").Text(), p.now) || p.isInherited(line) {
		return
	}
	switch kind := line.Get("type"); {
	case kind.Is("assistant"):
		p.response(line)
	case kind.Is("user"):
		p.user(line)
	default:
		p.queued(line)
	}
}

// isInherited reports whether a subagent's line is a copy from the session.
func (p *parser) isInherited(line jsonl.Value) bool {
	return p.unannounced && slices.ContainsFunc(idsOf(line), func(id string) bool { return p.session.holds(p.session.path, id) })
}

// isAside reports whether a line is a subagent's, in the session's own file.
func (p *parser) isAside(line jsonl.Value) bool {
	return !p.Subagent && line.Get("isSidechain").Bool()
}

func (p *parser) begin(line jsonl.Value) *transcript.Draft {
	origin := cmp.Or(line.Get("sessionId").Text(), p.session.id)
	key := line.Get("uuid").Text()
	if key == "" {
		key = fmt.Sprintf("%s@%d", origin, p.Line.End)
	}
	d := p.Begin(key, p.now)
	d.Cwd, d.Branch, d.Unannounced = line.Get("cwd").Text(), line.Get("gitBranch").Text(), p.unannounced
	if !p.Subagent {
		p.session.credit(d, origin)
	}
	p.pending = 0
	return d
}

// turn returns the turn that a line adds to. Work that nobody asked for begins one.
func (p *parser) turn(line jsonl.Value) *transcript.Draft {
	if !p.Begun() {
		return p.begin(line)
	}
	d := p.Turn()
	d.Touch(p.now)
	return d
}

func (p *parser) user(line jsonl.Value) {
	content := line.Get("message").Get("content")
	results := false
	for _, block := range content.Items() {
		if block.Get("type").Is("tool_result") {
			results = true
			p.result(line, block)
		}
	}
	if results || p.isAside(line) || !isTyped(line) {
		return
	}
	switch text := promptOf(content); {
	case text == "":
	case isInterrupt(text):
		if !p.Done() {
			p.turn(line).Done = true
		}
	default:
		d := p.begin(line)
		d.Prompt(text)
		d.Skip = d.Skip || p.Subagent && text == "Warmup"
	}
}

// queued takes a prompt that was typed while the agent worked.
func (p *parser) queued(line jsonl.Value) {
	queued := line.Get("attachment")
	mode := queued.Get("commandMode")
	isPrompt := !mode.Exists() || mode.Is("prompt")
	if !isPrompt || !isTyped(queued) || p.isAside(line) {
		return
	}
	if text := promptOf(queued.Get("prompt")); text != "" {
		d := p.turn(line)
		d.Prompt(text)
		d.Done = false
	}
}

func (p *parser) response(line jsonl.Value) {
	message := line.Get("message")
	content := message.Get("content")
	if line.Get("isApiErrorMessage").Bool() {
		d := p.turn(line)
		d.Fail(transcript.Text(content))
		d.Done = true
		return
	}
	if message.Get("model").Is("<synthetic>") {
		return
	}
	d := p.turn(line)
	if origin := line.Get("requestSessionId").Text(); origin != "" && !p.Subagent {
		p.session.credit(d, origin)
	} else if d.Skip && !p.Subagent && !p.session.holds(p.session.beside(d.Session), line.Get("uuid").Text()) {
		d = p.begin(line) // a fork goes on from its copy without a prompt
	}
	spend(d, cmp.Or(message.Get("id").Text(), strconv.FormatInt(p.Line.End, 10)), message)
	for _, block := range content.Items() {
		if block.Get("type").Is("tool_use") {
			p.call(d, line, block)
		}
	}
	if p.isAside(line) {
		return
	}
	texts := transcript.Parts(content)
	for _, text := range texts {
		d.Reply("", text)
	}
	if stop := message.Get("stop_reason"); stop.Exists() {
		d.Done = !stop.Is("tool_use") && !stop.Is("pause_turn") && (len(texts) > 0 || !isThinking(content))
	} else {
		d.Done = len(texts) > 0 && p.pending == 0
	}
}

// isThinking reports whether a line holds the reasoning that comes before a response's text.
func isThinking(content jsonl.Value) bool {
	for _, block := range content.Items() {
		if kind := block.Get("type"); kind.Is("thinking") || kind.Is("redacted_thinking") {
			return true
		}
	}
	return false
}

func spend(d *transcript.Draft, id string, message jsonl.Value) {
	usage := message.Get("usage")
	d.Spend(id, tokensOf(message.Get("model"), usage))
	for i, step := range usage.Get("iterations").Items() {
		if step.Get("type").Is("advisor_message") { // the totals leave these out
			d.Spend(id+"/"+strconv.Itoa(i), tokensOf(step.Get("model"), step))
		}
	}
}

func tokensOf(model, usage jsonl.Value) entry.Usage {
	return entry.Usage{Tokens: entry.Tokens{
		Model:      model.Text(),
		Input:      usage.Get("input_tokens").Int(),
		CacheRead:  usage.Get("cache_read_input_tokens").Int(),
		CacheWrite: usage.Get("cache_creation_input_tokens").Int(),
		Output:     usage.Get("output_tokens").Int(),
	}}
}

// isTyped reports whether a message in the user's name may be the user's own.
func isTyped(message jsonl.Value) bool {
	return !message.Get("isMeta").Bool() && !message.Get("isCompactSummary").Bool() &&
		!message.Get("origin").Get("kind").Is("task-notification")
}

func isInterrupt(text string) bool {
	return strings.HasPrefix(text, "[Request interrupted by user")
}

// promptOf returns a prompt as it was typed, or "" for what was not meant for the model.
func promptOf(content jsonl.Value) string {
	text := transcript.Typed(content, "system-reminder", "ide_opened_file", "ide_selection", "user-prompt-submit-hook")
	switch {
	case text == "":
		for _, block := range content.Items() {
			if kind := block.Get("type"); kind.Is("image") || kind.Is("document") {
				return "[" + kind.Text() + "]"
			}
		}
	case strings.HasPrefix(text, "<command-message>"): // a built-in command has its name first
		if command := element(text, "command-name"); command != "" {
			return strings.TrimSpace("/" + strings.TrimPrefix(command, "/") + " " + element(text, "command-args"))
		}
	case transcript.HasPrefix(text, "<command-name>", "<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>", "<task-notification>"):
		return ""
	}
	return text
}

func element(text, tag string) string {
	_, inner, _ := strings.Cut(text, "<"+tag+">")
	if end := strings.LastIndex(inner, "</"+tag+">"); end >= 0 {
		return strings.TrimSpace(inner[:end])
	}
	return ""
}
