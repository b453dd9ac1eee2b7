package agent

import (
	"slices"
	"time"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

// Moment is what a hook's event means, whatever the agent calls it.
type Moment int

// The moments of a session.
const (
	Other          Moment = iota // within a turn, and of no further meaning
	SessionStarted               // with an empty context
	SessionResumed               // or forked
	Prompted
	ToolUsed // too often to start a worker
	Compacting
	Compacted
	Answered
	Interrupted
	Failed
	Unnamed // a payload that names no event, which is taken for a turn's end
	SessionEnded
)

// Event is one of an agent's hook events.
type Event struct {
	Name  string
	Means Moment
	// Trigger, if set, is the only one with which the event has that meaning.
	Trigger string
	// Timeout is in the agent's own unit. An event without one is understood, but gets no hook.
	Timeout int
}

// Hook is what a hook was told.
type Hook struct {
	Agent   string
	Moment  Moment
	Payload jsonl.Value
	// Installed is the name that the hook was installed for, which may not be its caller's.
	Installed string
	// Repeated is set if the caller's own hook hears the same, and is the one to answer.
	Repeated bool
	// Lags is set if the agent has yet to write to the transcript, which may lack even the turn's prompt.
	Lags bool

	Name       string // of the event
	Session    string
	Transcript string
	Cwd        string
	Source     string // why a session starts
	Trigger    string // why it is compacted
	LastReply  string
	// At is when the moment was, if the agent tells that and does not wait for the hook.
	At time.Time

	// Client names the run that a [Daemon] is working for. Getenv gives that run's variables, and is nil if they cannot be seen.
	Client string
	Getenv func(name string) string
	// Facts and Words are what a [Listener] needs of the payload, as values for JSON. Facts
	// stay, so they hold no text. Words, which may be nil, go once their turn is recorded.
	Facts, Words any
	// Unheralded is set if the same process may go on to another turn without a hook for its prompt.
	Unheralded bool
}

// Hear reads a payload, and finds out who sent it and at which moment. name is
// the agent that the hook was installed for, or [Plugin].
func (l List) Hear(name string, payload []byte, home string) Hook {
	p := jsonl.Parse(payload)
	h := Hook{
		Installed: name, Payload: p, Name: p.Get("hook_event_name").Text(), Session: p.Get("session_id").Text(),
		Transcript: p.Get("transcript_path").Text(), Cwd: p.Get("cwd").Text(),
		Source: p.Get("source").Text(), Trigger: p.Get("trigger").Text(), LastReply: p.Get("last_assistant_message").Text(),
	}
	caller := l.caller(name, &h)
	if caller.Hear != nil {
		caller.Hear(&h, home)
	}
	h.Agent = caller.Name
	// Agents borrow each other's names for events.
	h.Moment = append(List{caller}, l...).moment(&h)
	return h
}

// caller does not go by the hook's name alone, since some agents run the hooks of others.
func (l List) caller(name string, h *Hook) *Agent {
	for _, a := range l {
		if a.Sent != nil && a.Sent(h) {
			return a
		}
	}
	if named := l.Named(name); named != nil {
		return named
	}
	return l.pluginCaller(h)
}

// Reply is what a hook has to say, in the form that most agents understand.
type Reply struct {
	ForUser  string `json:"systemMessage,omitempty"`
	ForModel struct {
		Event   string `json:"hookEventName"`
		Context string `json:"additionalContext"`
	} `json:"hookSpecificOutput,omitzero"`
}

// Answer returns what a hook prints as JSON, or nil.
func (l List) Answer(h *Hook, reply Reply) any {
	switch a := l.Named(h.Agent); {
	case reply == Reply{}:
		return nil
	case a.Reply != nil:
		return a.Reply(h, reply)
	}
	return reply
}

func (l List) pluginCaller(h *Hook) *Agent {
	for _, a := range l {
		if a.CalledPlugin != nil && a.CalledPlugin(h) {
			return a
		}
	}
	return l.Original()
}

// moment asks the first agent that knows the event.
func (l List) moment(h *Hook) Moment {
	if h.Name == "" {
		return Unnamed
	}
	for _, a := range l {
		if i := slices.IndexFunc(a.Events, func(e Event) bool { return e.Name == h.Name }); i >= 0 {
			return a.Events[i].moment(h)
		}
	}
	return Other
}

func (e Event) moment(h *Hook) Moment {
	if e.Trigger != "" && e.Trigger != h.Trigger {
		return Other
	}
	if e.Means != SessionStarted {
		return e.Means
	}
	switch h.Source {
	case "", "startup", "clear":
		return SessionStarted
	case "compact":
		return Compacted
	}
	return SessionResumed
}
