package codex

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// goalStarts are the envelopes in which Codex tells the model to go on with a goal.
var goalStarts = []string{`<codex_internal_context source="goal">`, "<goal_context>", "Continue working toward the active thread goal"}

// goalPause is the longest break between two tasks for one goal that are still one turn.
const goalPause = 5 * time.Minute

// goal is what the parser knows of /goal, for which Codex starts task after task by itself.
type goal struct {
	At      int64  `json:"at,omitempty"`       // where the latest line with the objective is
	Set     uint64 `json:"set,omitempty"`      // the hash of the objective that the user set last
	Pursued uint64 `json:"pursued,omitempty"`  // and of the one that is the current turn's prompt
	Rested  int64  `json:"rested,omitempty"`   // when the latest task ended, in milliseconds
	ByAgent bool   `json:"by_agent,omitempty"` // the objective is not in the user's words
}

// lapse takes the start of a task.
func (g *goal) lapse(now time.Time) {
	if now.Sub(time.UnixMilli(g.Rested)) > goalPause {
		g.Pursued = 0
	}
}

// goalUpdated takes a change to the goal. One that names a turn comes from the agent's work.
func (p *parser) goalUpdated(event jsonl.Value) {
	g := &p.State.Goal
	g.At = p.Line.At
	objective := strings.TrimSpace(event.Get("goal").Get("objective").Text())
	byUser := !event.Get("turnId").Exists() && !event.Get("turn_id").Exists()
	if !byUser || objective == "" || transcript.Hash(objective) == g.Set {
		return
	}
	g.Set, g.ByAgent = transcript.Hash(objective), false
	if p.task != "" && !p.Subagent {
		p.pursue(p.goalTurn(), objective)
	}
}

// context takes a message for the model alone. Only a goal's matters.
func (p *parser) context(message jsonl.Value) {
	if p.Subagent || p.task == "" || p.In(p.task) {
		return
	}
	for _, part := range message.Get("content").Items() {
		text := part.Get("text")
		mayBeGoal := bytes.Contains(text.Raw()[:min(len(text.Raw()), 64)], []byte("goal"))
		if !mayBeGoal || !transcript.HasPrefix(text.Text(), goalStarts...) {
			continue
		}
		if objective := p.objectiveIn(text.Text()); objective != "" && transcript.Hash(objective) != p.State.Goal.Pursued {
			p.pursue(p.goalTurn(), objective)
		}
	}
}

// objectiveIn returns the user's objective for an envelope, or "". Later versions leave it out of that.
func (p *parser) objectiveIn(envelope string) string {
	if p.State.Goal.ByAgent {
		return ""
	}
	for _, tag := range []string{"objective", "untrusted_objective"} {
		if escaped, found := transcript.Inside(envelope, tag); found {
			return strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&").Replace(escaped)
		}
	}
	line := jsonl.At(p.Path, p.State.Goal.At).Get("payload")
	return strings.TrimSpace(cmp.Or(line.Get("goal").Get("objective"), line.Get("output")).Text())
}

// goalTurn returns the running task's turn, which it begins if need be.
func (p *parser) goalTurn() *transcript.Draft {
	if p.In(p.task) {
		return p.Turn()
	}
	splitOff := p.Begun()
	d := p.begin(p.task)
	d.SplitOff = splitOff
	return d
}

func (p *parser) pursue(d *transcript.Draft, objective string) {
	d.Touch(p.now)
	d.Prompt("/goal " + objective)
	d.Done = false
	p.State.Goal.Pursued = transcript.Hash(objective)
}
