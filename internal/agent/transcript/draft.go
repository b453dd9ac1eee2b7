package transcript

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/text/forge"
)

// Draft is a turn while it is being read. In a subagent's transcript it is a
// run: the work on one request.
type Draft struct {
	agent.Turn

	// Skip keeps the draft out of the results.
	Skip bool
	// Unannounced marks a run that leaves no trace in the session's transcript.
	Unannounced bool
	// Hidden marks a run that is the agent's housekeeping, and gives no steps.
	Hidden bool
	// Overhead marks a run that is no part of the conversation, of which only the cost counts.
	Overhead bool
	// Prepares marks such a run that belongs to the turn after it, unless it began within one.
	Prepares bool
	// Compacted marks a turn in or after which the conversation was summed up, by a request that has no line in it.
	Compacted bool
	// Caller is the id of the call that began a run, and Runner that of the subagent, if its transcript says.
	Caller, Runner string
	// Awaited counts the subagents that were called and have not answered.
	Awaited int

	reach       int64 // the end of its last line
	after, upTo int64 // the transcript's latest time before the turn, and before the next, in milliseconds
	times       []time.Time
	calls       map[string]*Call
	order       []*Call
	story       []moment  // its own, in order
	latest      time.Time // of the line being read
	held        int       // bytes of output and diffs
	unpaid      int64     // see gained
	interjected bool      // the user said something to a subagent
	asides      []*Draft  // the runs that its own transcript tells of
	placed      map[*Call]*Draft
	known       map[string]knownFile
	knownSize   int
	responses   map[string]*entry.Usage
	replies     map[string]int
	list        []entry.Task // the list of tasks as last written
	listed      time.Time
}

// Call is one use of a tool.
type Call struct {
	ID, Name string
	Input    jsonl.Value // kept only for tools whose input is recorded
	Time     time.Time
	Line     int64 // where the call is in the transcript
	Settled  bool  // its outcome has been read

	Command *agent.Command
	Edits   []agent.Edit // set by [Draft.Edited]
	// Step is what the call was, if it ran no command and made no edit. Without a type it leaves no step.
	Step entry.Step

	index int // in the draft's order, while that is read
}

// Call returns the call with an id, and whether this is its first mention.
func (d *Draft) Call(id string, at time.Time) (call *Call, first bool) {
	if known := d.calls[id]; known != nil {
		return known, false
	}
	call = &Call{ID: id, Time: at, index: len(d.order)}
	d.gained()
	d.order, d.story = append(d.order, call), append(d.story, moment{call: call})
	if id != "" {
		put(&d.calls, id, call)
	}
	return call, true
}

// Alias makes a call known by a second id.
func (d *Draft) Alias(id string, call *Call) { put(&d.calls, id, call) }

// Called returns the call with an id, or nil.
func (d *Draft) Called(id string) *Call { return d.calls[id] }

// Touch notes that the turn was active at a time.
func (d *Draft) Touch(at time.Time) {
	if at.IsZero() {
		return
	}
	if d.Start.IsZero() {
		d.Start = at
	}
	if at.After(d.End) {
		d.End = at
	}
	d.times, d.latest = append(d.times, at), at
}

// Prompt adds what the user asked.
func (d *Draft) Prompt(text string) {
	text, handedOver := agent.WithoutHandovers(text)
	d.Continues = cmp.Or(d.Continues, handedOver)
	d.addPrompt(text)
	d.tell(entry.Step{Type: entry.StepPrompt, Text: text}, 0)
}

// Interject adds what the user said during the work. Unlike a run's other prompts, it is one of the turn's too.
func (d *Draft) Interject(text string) {
	d.Prompt(text)
	d.story[len(d.story)-1].byUser, d.interjected = true, true
}

func (d *Draft) addPrompt(text string) {
	if len(d.Prompts) == 0 {
		d.Offset = d.reach
	}
	d.Prompts = append(d.Prompts, text)
}

// Reply adds what the agent said. It replaces an earlier reply with the same id, if it has one.
func (d *Draft) Reply(id, text string) {
	text = strings.TrimSpace(text)
	if text == "" {
		return
	}
	if i, known := d.replies[id]; known {
		d.Replies[i] = text
		return
	}
	if id != "" {
		put(&d.replies, id, len(d.Replies))
	}
	d.Replies = append(d.Replies, text)
	d.tell(entry.Step{Type: entry.StepReply}, len(d.Replies))
}

// Fail adds the gist of an error message, once.
func (d *Draft) Fail(message string) {
	if gist := gist(message); gist != "" && !slices.Contains(d.Errors, gist) {
		d.Errors = append(d.Errors, gist)
	}
}

// Finish returns the turn with its subagents' runs, or nil if there is nothing to tell. It is for a reader that needs no [Format].
func (d *Draft) Finish(runs []*Draft) *agent.Turn {
	d.absorb(runs)
	return d.finish()
}

// FinishWithSums is [Draft.Finish] where tokens are known only as sums, which say nothing of the size of a request.
func (d *Draft) FinishWithSums() *agent.Turn {
	turn := d.Finish(nil)
	for i := 0; turn != nil && i < len(turn.Usage); i++ {
		turn.Usage[i].ContextOver = 0
	}
	return turn
}

// finish returns the turn, or nil if there is nothing to tell.
func (d *Draft) finish() *agent.Turn {
	turn := d.Turn
	for _, call := range d.order {
		turn.Edits = append(turn.Edits, call.Edits...)
		if call.Command != nil && strings.TrimSpace(call.Command.Text) != "" {
			turn.Commands = append(turn.Commands, *call.Command)
		}
	}
	if d.Skip || len(turn.Prompts)+len(turn.Replies)+len(turn.Edits)+len(turn.Commands) == 0 {
		return nil
	}
	turn.Usage, turn.Idle, turn.Steps = d.usage(), d.waits(), d.steps(d, 0)
	turn.Tokens, turn.Surplus = byModel(turn.Usage), d.Surplus+d.unpaid
	if d.Undercounts && len(turn.Usage) > 0 {
		turn.Usage[0].AtLeast = true
	}
	turn.Pulls = nil
	for _, command := range turn.Commands {
		turn.Pulls = forge.Opened(turn.Pulls, command.Text, command.Output)
	}
	opened := len(turn.Pulls)
	turn.Pulls = forge.Add(turn.Pulls, d.Pulls...)
	turn.Surplus += int64(len(turn.Pulls) - opened)
	if d.interjected {
		turn.Prompts = promptsIn(turn.Steps)
	}
	return &turn
}

func (d *Draft) waits() []entry.Span {
	slices.SortFunc(d.times, time.Time.Compare)
	var waits []entry.Span
	last := d.Start
	for _, at := range d.times {
		if at.Sub(last) > agent.IdleAfter {
			waits = append(waits, entry.Span{From: last, To: at})
		}
		if at.After(last) {
			last = at
		}
	}
	return waits
}

func put[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}

// WriteList adds the events for a tool that writes a whole list of tasks, by
// the rules of [entry.Task]. Each item has its subject under subjectKey.
func (d *Draft) WriteList(tool string, at time.Time, items jsonl.Value, subjectKey string) {
	if !items.IsList() {
		return
	}
	// Only its time tells the first list from the changes after it.
	at = at.Truncate(time.Millisecond)
	if !at.After(d.listed) {
		at = d.listed.Add(time.Millisecond)
	}
	old := d.list
	d.list, d.listed = nil, at
	for _, item := range items.Items() {
		task := entry.Task{
			Subject:    strings.TrimSpace(item.Get(subjectKey).Text()),
			Status:     cmp.Or(item.Get("status").Text(), "pending"),
			ActiveForm: item.Get("activeForm").Text(),
			Time:       at,
			Tool:       tool,
		}
		if task.Subject == "" {
			continue
		}
		d.list = append(d.list, task)
		i := slices.IndexFunc(old, func(t entry.Task) bool { return t.Subject == task.Subject })
		if i < 0 || old[i].Status != task.Status || old[i].ActiveForm != task.ActiveForm {
			d.Tasks = append(d.Tasks, task)
		}
		if i >= 0 {
			old = slices.Delete(old, i, i+1)
		}
	}
	for _, gone := range old {
		if gone.Status != "completed" && gone.Status != "cancelled" {
			d.Tasks = append(d.Tasks, entry.Task{Subject: gone.Subject, Status: "deleted", Time: at, Tool: tool})
		}
	}
}
