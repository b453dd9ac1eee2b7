package agent

import "slices"

// Moment is what a hook's event means, whatever the agent calls it.
type Moment int

// The moments of a session.
const (
	Other          Moment = iota // within a turn, and of no further meaning
	SessionStarted               // with an empty context
	SessionResumed               // or forked
	Prompted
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
	Agent  string `json:"-"`
	Moment Moment `json:"-"`

	Name       string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Cwd        string `json:"cwd"`
	Source     string `json:"source"`  // why a session starts
	Trigger    string `json:"trigger"` // why it is compacted
	LastReply  string `json:"last_assistant_message"`
	Cursor     string `json:"cursor_version"`
}

// Interpret fills in who called a hook and at which moment. name is the agent
// that the hook was installed for, or [Plugin].
func (l List) Interpret(name string, h *Hook) {
	caller := l.Named(name)
	if caller == nil {
		caller = l.pluginCaller(h)
	}
	h.Agent = caller.Name
	// Agents borrow each other's names for events.
	h.Moment = append(List{caller}, l...).moment(h)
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
