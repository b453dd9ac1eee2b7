package opencode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
)

type kind int

const (
	unknown    kind = iota
	prompt          // the user's words
	notice          // a message in the user's name, on which the model works
	shellInput      // a command that the user ran with "!"
	compaction      // the request for a summary
	response
	summary
)

// message is what is kept of a row while its session is read. Its parts are fetched when they are needed.
type message struct {
	id                 string
	kind               kind
	created, completed int64

	// Of the user's:
	text     string
	private  bool // it was sent under the skip switch
	overflow bool // it asks for a summary since a request did not fit

	// Of the assistant's:
	parent, cwd, finish string
	failed              bool
	failure             string // "" for an interrupt
	tokens              entry.Tokens
}

// newMessage takes any of the user's for a notice, until its parts are known.
func newMessage(id string, created int64, info jsonl.Value) message {
	m := message{id: id, created: created}
	switch role := info.Get("role"); {
	case id == "", created <= 0:
	case role.Is("user"):
		m.kind = notice
	case role.Is("assistant"):
		m.describeResponse(info)
	}
	return m
}

func (m *message) describeResponse(info jsonl.Value) {
	m.kind, m.completed = response, info.Get("time").Get("completed").Int()
	if info.Get("summary").Bool() {
		m.kind = summary
	}
	m.parent, m.cwd, m.finish = info.Get("parentID").Text(), info.Get("path").Get("cwd").Text(), info.Get("finish").Text()
	failure := info.Get("error")
	m.failed = failure.Exists()
	if !failure.Get("name").Is("MessageAbortedError") {
		m.failure = cmp.Or(failure.Get("data").Get("message").Text(), failure.Get("name").Text())
	}
	tokens := info.Get("tokens")
	m.tokens = entry.Tokens{
		Model: info.Get("modelID").Text(), Input: tokens.Get("input").Int(),
		CacheRead: tokens.Get("cache").Get("read").Int(), CacheWrite: tokens.Get("cache").Get("write").Int(),
		Output: tokens.Get("output").Int() + tokens.Get("reasoning").Int(),
	}
}

func (m *message) describeRequest(parts []part) {
	var typed []string
	var command, attached string
	for _, p := range parts {
		note := p.Get("metadata").Get("gitDiary") // see plugin.js
		m.private, command = m.private || note.Get("skip").Bool(), cmp.Or(command, note.Get("command").Text())
		switch text := p.Get("text"); p.Get("type").Text() {
		case "compaction":
			m.kind, m.overflow = compaction, p.Get("overflow").Bool()
		case "subtask":
			command = "/" + cmp.Or(p.Get("command").Text(), p.Get("agent").Text())
		case "file":
			attached = "[file]"
			if strings.HasPrefix(p.Get("mime").Text(), "image/") {
				attached = "[image]"
			}
		case "text":
			if !p.Get("synthetic").Bool() && !p.Get("ignored").Bool() {
				typed = append(typed, unquoted(text.Text()))
			} else if text.Is("The following tool was executed by the user") {
				m.kind = shellInput
			}
		}
	}
	if word, arguments, found := strings.Cut(command, " "); found {
		command = word + " " + unquoted(arguments)
	}
	m.text = cmp.Or(command, strings.TrimSpace(strings.Join(typed, "\n")), attached)
	if m.text != "" {
		m.kind = prompt
	}
}

// unquoted undoes what `opencode run` does to an argument with a space in it.
func unquoted(text string) string {
	inner, opens := strings.CutPrefix(text, `"`)
	inner, closes := strings.CutSuffix(inner, `"`)
	isOneArgument := opens && closes && strings.Count(inner, `"`) == strings.Count(inner, `\"`)
	if !isOneArgument || !strings.Contains(inner, " ") {
		return text
	}
	return strings.ReplaceAll(inner, `\"`, `"`)
}

func (m *message) isAssistants() bool { return m.kind == response || m.kind == summary }

// exchange is the messages of one turn, or of one run of a subagent.
type exchange struct {
	session  string
	messages []*message
	runs     []*exchange
	cut      bool // messages right after it were undone
}

func (x *exchange) start() int64 { return x.messages[0].created }

func (x *exchange) isPrivate() bool { return x.messages[0].private }

func (x *exchange) last(wanted func(*message) bool) *message {
	for _, m := range slices.Backward(x.messages) {
		if wanted(m) {
			return m
		}
	}
	return nil
}

// takes lets nothing join once a part may have been undone: it would amend an entry that holds more.
func (x *exchange) takes(m *message, later []message) bool {
	switch {
	case x.cut, m.private && !x.isPrivate():
		return false
	case m.kind == prompt:
		return m.private == x.isPrivate() && x.isBusyAt(m, later)
	}
	return true
}

// isBusyAt reports whether a prompt was typed during the work. A response that
// never ended is still running, unless there are later ones: then opencode was killed.
func (x *exchange) isBusyAt(m *message, later []message) bool {
	latest := x.last((*message).isAssistants)
	switch {
	case latest == nil:
		return false
	case latest.completed == 0:
		return !slices.ContainsFunc(later, func(m message) bool { return m.isAssistants() })
	}
	return latest.completed > m.created
}

// isSentAgain reports whether a prompt is opencode's copy of one that did not fit the context.
func (x *exchange) isSentAgain(m *message) bool {
	n := len(x.messages)
	if n < 3 || !x.messages[n-2].overflow || x.messages[n-1].kind != summary || x.messages[n-1].failed {
		return false
	}
	earlier := x.last(func(m *message) bool { return m.kind == prompt })
	return earlier != nil && (strings.HasPrefix(m.text, earlier.text) || strings.HasPrefix(m.text, "[Attached "))
}

// exchanges divides a session's messages from a time on.
func (r *reading) exchanges(session string, from int64) (exchanges []*exchange, err error) {
	messages, err := r.messages(session, from, unlimited)
	if err != nil {
		return nil, err
	}
	removed, err := r.removed(session)
	if err != nil {
		return nil, err
	}
	var x *exchange
	var byHand string // the latest input with "!"
	for i := range messages {
		m := &messages[i]
		if err := r.describe(m); err != nil {
			return nil, err
		}
		switch {
		case m.kind == shellInput:
			byHand = m.id
		case m.kind == unknown, m.parent != "" && m.parent == byHand:
		default:
			if x != nil && x.isSentAgain(m) {
				m.kind = notice
			}
			if x == nil || !x.takes(m, messages[i+1:]) {
				x = &exchange{session: session}
				exchanges = append(exchanges, x)
			}
			x.messages = append(x.messages, m)
		}
		isNext := func(id string) bool { return id > m.id && (i+1 == len(messages) || id < messages[i+1].id) }
		if x != nil && slices.ContainsFunc(removed, isNext) {
			x.cut = true
		}
	}
	return exchanges, nil
}

func (r *reading) describe(m *message) error {
	if m.kind == unknown {
		r.countBad(m, 1)
	}
	if m.kind != notice {
		return nil
	}
	parts, err := r.partsOf(m)
	m.describeRequest(parts)
	return err
}
