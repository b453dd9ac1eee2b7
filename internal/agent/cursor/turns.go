package cursor

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/transcript"
	"github.com/git-diary/git-diary/internal/text/clip"
)

const (
	// vagueness is a minute, to which a prompt's time is given, and some seconds for its hook.
	vagueness = 65 * time.Second
	// longestGuess bounds how long a turn is taken to have lasted if no hook has told.
	longestGuess = time.Hour
	// longestTurn is how soon after a turn's start a hook must fire for its time to be the turn's.
	longestTurn = 24 * time.Hour
	// replayWeight lets a turn to which a replay has moved other tokens amend its entry.
	replayWeight = 1 << 28
	// heardWeight keeps a reading without the hooks' facts, as on another machine, from amending one with them.
	heardWeight = 1 << 36
)

// session makes turns of a chat's exchanges, which it must be given in order.
type session struct {
	*chat
	workspace *workspace
	runs      []*exchange // of subagents, and not yet given to a call
	todos     todos
}

// telling is one turn while it is made.
type telling struct {
	*session
	turn    *transcript.Draft
	notes   []*note // its own and its subagents'
	horizon time.Time
	calls   int
}

func (s *session) turnAt(i int) *agent.Turn {
	e, d := s.exchanges[i], &transcript.Draft{}
	d.Agent, d.Key, d.Session, d.Done, d.Floating = name, e.key, s.session, e.done(), !e.dated
	s.workspace.place(&d.Turn, e)
	d.Touch(e.began())
	t := &telling{session: s, turn: d, horizon: s.horizonOf(i)}
	t.tell(d, e)

	end := endOf(e.heard)
	switch {
	case end != nil && !t.timeOf(end).IsZero():
		d.Touch(end.told.Time)
	case i == len(s.exchanges)-1 && t.horizon.Equal(s.changed):
		d.Touch(s.changed)
	}
	switch {
	case e.isVouchedFor():
	case e.dated:
		d.Vague = vagueness
	default:
		d.Vague = math.MaxInt64
	}
	t.heed(e.ended || e.rests && end != nil)
	d.Surplus += int64(e.replays) * replayWeight
	if e.movable {
		d.Claims = nil
	}
	turn := d.FinishWithSums()
	if turn != nil {
		turn.Offset = e.offset
	}
	return turn
}

// began goes by the prompt's hook where the transcript has no time.
func (e *exchange) began() time.Time {
	if !e.dated && len(e.heard) > 0 && e.heard[0].Kind == prompted && e.heard[0].told.Time.Before(e.start) {
		return e.heard[0].told.Time
	}
	return e.start
}

// timeOf is zero for a hook that was replayed long after the turn.
func (t *telling) timeOf(n *note) time.Time {
	if n.told.Time.Sub(t.turn.Start).Abs() > longestTurn {
		return time.Time{}
	}
	return n.told.Time
}

// horizonOf returns the latest time at which an exchange may have ended.
func (s *session) horizonOf(i int) time.Time {
	start := s.exchanges[i].start
	times := []time.Time{s.changed, start.Add(longestGuess)}
	if i+1 < len(s.exchanges) {
		times = append(times, s.exchanges[i+1].start.Add(time.Minute))
	}
	return slices.MaxFunc([]time.Time{start, slices.MinFunc(times, time.Time.Compare)}, time.Time.Compare)
}

// heed counts the tokens, and claims the words. A result waits for its call until the turn is whole.
func (t *telling) heed(isWhole bool) {
	d := t.turn
	var gains int64
	for i, n := range t.notes {
		if n.Tokens != nil {
			tokens := *n.Tokens
			tokens.Model = n.Model
			if n.Model == "default" { // Cursor chose, and does not say which
				tokens.Model = "auto"
			}
			d.Spend(strconv.Itoa(i), entry.Usage{Tokens: tokens, Time: cmp.Or(t.timeOf(n), d.Start)})
		}
		if n.used || n.Tokens != nil {
			gains += 4 // more than a failed call takes from the extent
		}
		if n.Kind != toolUsed || n.used || isWhole {
			for _, told := range append(n.twins, n.told) {
				d.Claim(told)
			}
		}
	}
	if gains > 0 {
		d.Surplus += heardWeight + gains
	}
}

func (t *telling) tell(d *transcript.Draft, e *exchange) {
	t.notes = append(t.notes, e.heard...)
	pair(e.blocks, t.notes)
	if len(e.heard) > 0 && e.heard[0].Kind == prompted {
		d.Touch(t.timeOf(e.heard[0]))
	}
	if e.prompt != "" {
		d.Prompt(e.prompt)
	}
	for _, b := range e.blocks {
		if b.tool == "" {
			d.Reply("", b.text)
		} else {
			t.call(d, b)
		}
	}
	d.Fail(e.error)
}

func (t *telling) call(d *transcript.Draft, b *block) {
	before := d.End
	var result transcript.Result
	if n := b.result; n != nil {
		d.Touch(t.timeOf(n))
		result = transcript.Result{Output: n.Output, Exit: n.Exit, Failed: n.Outcome == failed, Declined: n.Outcome == declined}
	}
	switch tools[b.tool].Does {
	case transcript.ListsTasks:
		if !result.Failed {
			d.WriteList(b.tool, d.End, t.todos.write(b.input), "content")
		}
		return
	case transcript.Asks:
		for _, question := range b.input.Get("questions").Items() {
			d.Answer(question.Get("prompt").Text(), "")
		}
		return
	default:
	}
	t.calls++
	call := tools.Call(d, strconv.Itoa(t.calls), b.tool, b.input, d.End)
	broke := call.Command != nil && result.Failed && result.Exit == nil
	result.Failed = result.Failed && !broke // which would say that it never ran
	tools.Settle(d, call, result)
	if broke {
		d.Broke(call.Command)
	}
	if command := call.Command; command != nil {
		command.Start, command.Dir = before, localPath(command.Dir)
		if b.result == nil || t.timeOf(b.result).IsZero() {
			command.End = t.horizon
		}
	}
	call.Step.Path = localPath(call.Step.Path)
	for i := range call.Edits {
		edit := &call.Edits[i]
		edit.Path, edit.From = localPath(edit.Path), localPath(edit.From)
		if bytes.Contains(b.input.Raw(), []byte(` more chars]"`)) {
			edit.Flaw = entry.Cut
		}
	}
	if call.Step.Type == entry.StepAgent {
		t.delegate(d, call)
	}
}

// delegate finds a subagent's run by its task, which is all that links the two.
func (t *telling) delegate(caller *transcript.Draft, call *transcript.Call) {
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	task, _, _ := strings.Cut(squeezed(call.Step.Text), "…[")
	i := slices.IndexFunc(t.runs, func(run *exchange) bool { return squeezed(run.prompt) == task })
	if i < 0 {
		i = slices.IndexFunc(t.runs, func(run *exchange) bool { return strings.Contains(squeezed(run.prompt), clip.Bytes(task, 4000)) })
	}
	if i < 0 || task == "" {
		return
	}
	run := t.runs[i]
	t.runs = slices.Delete(t.runs, i, i+1)
	d := t.turn.Aside(call.ID, run.session)
	d.Cwd, d.Done = caller.Cwd, run.done()
	d.Touch(cmp.Or(call.Time, t.turn.Start))
	own := t.todos
	t.todos = nil
	t.tell(d, run)
	t.todos = own
}
