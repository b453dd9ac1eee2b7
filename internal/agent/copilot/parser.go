package copilot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// state is what a turn needs to know of the lines before it.
type state struct {
	Own       bool       `json:"own,omitempty"`       // the copied lines are over
	Restarted bool       `json:"restarted,omitempty"` // another process writes now, so the last turn takes no more work
	Context   int64      `json:"context,omitempty"`   // where the latest line with a folder and a branch is
	Demand    uint64     `json:"demand,omitempty"`    // the hash of what a hook has told the model to go on with
	Subagents []subagent `json:"subagents,omitempty"`
	Meter     meter      `json:"meter,omitzero"`
}

// subagent is one that is at work, which it may still be after its turn.
type subagent struct {
	ID   uint64 `json:"id"`
	Turn uint64 `json:"turn"`
}

// maxSubagents bounds the cursor.
const maxSubagents = 64

type parser struct {
	*transcript.Pass[state]
	header
	todos *todos
	now   time.Time

	shells    map[string]*shell  // the commands that still run, by Copilot's id
	delegated []*transcript.Call // the turn's calls of subagents
	nested    []*transcript.Call // those whose subagents VS Code is telling of
}

func (p *parser) parse(line jsonl.Value) {
	kind, data := line.Get("type").Text(), line.Get("data")
	p.now = line.Get("timestamp").Time()
	if p.isCopy(line) {
		p.State.Meter.inherit(kind, data)
		return
	}
	switch kind {
	case "session.resume":
		p.State.Restarted, p.State.Subagents = true, nil
		if data.Get("context").Exists() {
			p.State.Context = p.Line.At
		}
	case "session.context_changed":
		if !line.Get("agentId").Exists() {
			p.State.Context = p.Line.At
		}
	case "hook.end":
		if reason := data.Get("output").Get("reason").Text(); reason != "" && data.Get("hookType").Is("agentStop") {
			p.State.Demand = transcript.Hash(strings.TrimSpace(reason))
		}
	case "user.message":
		p.user(line, data)
	case "assistant.turn_start":
		// A history that VS Code has just restored may be no older than its transcript, but is numbered TURN.ROUND.
		if p.inEditor && strings.Contains(data.Get("turnId").Text(), ".") {
			p.Turn().Skip = true
		}
	case "assistant.message":
		p.response(line, data)
	case "tool.execution_start":
		if !data.Get("isUserRequested").Bool() {
			p.call(p.worker(line), data)
		}
	case "tool.execution_complete":
		if !data.Get("isUserRequested").Bool() {
			p.result(line, data)
		}
	case "permission.completed", "human_response.recorded":
		p.decision(line, data)
	case "subagent.started":
		p.delegate(line, data)
	case "subagent.completed", "subagent.failed":
		p.release(line)
	case "abort", "session.error":
		p.stop(line, data.Get("message").Text())
	case "session.usage_record":
		p.receipt(line, data.Get("usage"))
	case "session.compaction_complete":
		p.compaction(line, data.Get("compactionTokensUsed"))
	case "session.shutdown":
		p.shutdown(data)
	}
}

// isCopy reports whether a line tells of another session's work. A clock that is set back later makes none a copy.
func (p *parser) isCopy(line jsonl.Value) bool {
	if p.State.Own || line.Get("type").Is("session.start") {
		return false
	}
	p.State.Own = !p.copied(line)
	return !p.State.Own
}

func (h header) copied(line jsonl.Value) bool {
	at := line.Get("timestamp").Time()
	return agent.IsCopy(line.Get("id").Text()) || !at.IsZero() && at.Before(h.began)
}

func (p *parser) idOf(line jsonl.Value) string {
	return cmp.Or(line.Get("id").Text(), fmt.Sprintf("%s@%d", p.session, p.Line.End))
}

// context returns the session's folder and repository as they are now.
func (p *parser) context() jsonl.Value {
	data := jsonl.At(p.Path, p.State.Context).Get("data")
	return cmp.Or(data.Get("context"), data)
}

func (p *parser) begin(line jsonl.Value) *transcript.Draft {
	d, context := p.Begin(p.idOf(line), p.now), p.context()
	d.Session, d.SessionCwd, d.Skip = p.session, p.cwd, p.isChore
	d.Cwd, d.Branch = cmp.Or(context.Get("cwd").Text(), p.cwd), context.Get("branch").Text()
	if d.Cwd == "" {
		d.Blurred = agent.AnyFolder
	}
	if repository := context.Get("repository").Text(); repository != "" && context.Get("hostType").Is("github") {
		d.Remote = "https://" + cmp.Or(context.Get("repositoryHost").Text(), "github.com") + "/" + repository
	}
	p.State.Restarted, p.delegated, p.nested = false, nil, nil
	return d
}

// runner returns the id of the subagent that a line is of, or "". Older versions name only its call.
func (p *parser) runner(line jsonl.Value) string {
	if p.inEditor {
		return p.editorRunner(line.Get("data"))
	}
	return cmp.Or(line.Get("agentId").Text(), line.Get("data").Get("parentToolCallId").Text())
}

// turnOf returns the turn for which a subagent works, or else the current one.
func (p *parser) turnOf(runner string) *transcript.Draft {
	id := transcript.Hash(runner)
	if i := slices.IndexFunc(p.State.Subagents, func(s subagent) bool { return s.ID == id }); i >= 0 {
		return p.TurnOfHash(p.State.Subagents[i].Turn)
	}
	return p.Turn()
}

// speaker returns the turn or the run that a line belongs to.
func (p *parser) speaker(line jsonl.Value) *transcript.Draft {
	runner := p.runner(line)
	turn := p.turnOf(runner)
	if runner == "" {
		return turn
	}
	run := turn.Aside(runner, "")
	run.Cwd = turn.Cwd
	if run.Start.IsZero() {
		run.Touch(p.now)
	}
	return run
}

// worker is [parser.speaker] for a line that shows work, which begins a turn if it can join none.
func (p *parser) worker(line jsonl.Value) *transcript.Draft {
	if !p.Begun() || p.State.Restarted {
		p.begin(line)
	}
	d := p.speaker(line)
	d.Touch(p.now)
	return d
}

func (p *parser) user(line, data jsonl.Value) {
	text := strings.TrimSpace(data.Get("content").Text())
	isInterjected := data.Get("delivery").Is("steering") || data.Get("delivery").Is("queued")
	var d *transcript.Draft
	switch {
	case p.inEditor && p.briefed(text), !p.inEditor && p.runner(line) != "":
		d = p.worker(line)
		p.employ(p.runner(line), "")
	case p.isNotice(text, data):
		return
	case isInterjected && !p.Done() && !p.State.Restarted:
		d = p.worker(line)
	default:
		d = p.begin(line)
	}
	d.Done = false
	if text = cmp.Or(text, attached(data)); text != "" {
		d.Prompt(text)
	}
}

// isNotice reports whether a message is not the user's. The work on it joins the turn before.
func (p *parser) isNotice(text string, data jsonl.Value) bool {
	source := data.Get("source").Text()
	isUsers := source == "" || source == "user" || transcript.HasPrefix(source, "command-", "schedule-")
	isDemand := transcript.Hash(text) == p.State.Demand && !data.Get("delivery").Is("idle")
	isReport := strings.HasPrefix(text, "<system_notification>") || isTerminalNotice(text)
	return !isUsers || isDemand || isReport || data.Get("isAutopilotContinuation").Bool()
}

// attached stands for a prompt without words.
func attached(data jsonl.Value) string {
	var names []string
	for _, attachment := range data.Get("attachments").Items() {
		names = append(names, "["+cmp.Or(attachment.Get("displayName").Text(), "attachment")+"]")
	}
	return strings.Join(names, " ")
}

func (p *parser) response(line, data jsonl.Value) {
	d := p.worker(line)
	p.countOutput(d, line, data)
	d.Reply("", data.Get("content").Text())
	d.Done = data.Get("chunkIndex").Int() >= data.Get("chunkCount").Int()-1
	for range data.Get("toolRequests").Items() {
		d.Done = false
	}
}

// decision takes what the user typed on refusing a call or a plan, and the plan in full.
func (p *parser) decision(line, data jsonl.Value) {
	decision := cmp.Or(data.Get("result"), data.Get("response"))
	if decision.Get("kind").Is("cancelled") { // the user left the question, and the call gets no result
		d := p.speaker(line)
		tools().Settle(d, d.Called(data.Get("toolCallId").Text()), transcript.Result{Output: decision.Get("reason").Text(), Declined: true})
	}
	plan, feedback := decision.Get("planContent").Text(), strings.TrimSpace(decision.Get("feedback").Text())
	if plan != "" {
		p.worker(line).Plan(plan)
	}
	if feedback != "" {
		p.worker(line).Interject(feedback)
	}
}

// stop ends a turn or a run that was interrupted, or that failed.
func (p *parser) stop(line jsonl.Value, why string) {
	isOver := p.runner(line) == "" && p.Done()
	if !p.Begun() || p.State.Restarted || isOver {
		return
	}
	d := p.worker(line)
	d.Fail(why)
	d.Done = true
}

func (p *parser) delegate(line, data jsonl.Value) {
	runner, parent := line.Get("agentId").Text(), data.Get("parentId").Text()
	if runner == "" || !p.Begun() {
		return
	}
	p.employ(runner, parent)
	host := p.turnOf(runner)
	if parent != "" {
		host = host.Aside(parent, "")
	}
	if call := host.Called(data.Get("toolCallId").Text()); call != nil {
		host.Began(call, runner)
	}
}

// employ gives a subagent to the turn of the one that started it, or else to the current turn.
func (p *parser) employ(runner, parent string) {
	hired := subagent{ID: transcript.Hash(runner), Turn: p.KeyHash()}
	for _, s := range p.State.Subagents {
		if s.ID == hired.ID {
			return
		}
		if s.ID == transcript.Hash(parent) {
			hired.Turn = s.Turn
		}
	}
	kept := p.State.Subagents[max(0, len(p.State.Subagents)+1-maxSubagents):]
	p.State.Subagents = append(slices.Clone(kept), hired)
}

// release leaves a subagent's next task to the turn that gives it.
func (p *parser) release(line jsonl.Value) {
	id := transcript.Hash(p.runner(line))
	p.State.Subagents = slices.DeleteFunc(slices.Clone(p.State.Subagents), func(s subagent) bool { return s.ID == id })
}
