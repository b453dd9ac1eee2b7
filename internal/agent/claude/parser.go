package claude

import (
	"cmp"
	"fmt"
	"time"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
	"github.com/git-diary/git-diary/internal/text/forge"
)

// parser takes lines in file order: parallel calls and rewinds branch the chain of parents.
type parser struct {
	*transcript.Pass[state]
	session *session
	child   child // zero unless the transcript is a subagent's

	now time.Time // of the current line
	cwd jsonl.Value
	current
}

// current is what the parser keeps while a turn lasts.
type current struct {
	threads   map[*transcript.Draft]*thread
	chains    map[string]string // the uuid of each subagent's line, to that of its first
	lastChain string
	asked     string // the model of the latest request beside the conversation
}

// thread is the work of one model: the session's, or that of a subagent whose lines are among the session's.
type thread struct {
	*transcript.Draft
	aside    bool
	pending  int    // calls that have no result yet
	results  int    // those that have one
	planFile string // the latest that was written
	ids      map[string]*sharedID
}

func isConversation(line jsonl.Value) bool {
	kind := line.Get("type")
	return kind.Is("assistant") || kind.Is("user") ||
		kind.Is("attachment") && line.Get("attachment").Get("type").Is("queued_command")
}

func (p *parser) parse(line jsonl.Value) {
	if !isConversation(line) {
		p.remark(line)
		return
	}
	p.now, p.cwd = line.Get("timestamp").Time(), line.Get("cwd")
	if isRebuilt(line) || p.Repeats(line.Get("uuid").Text(), p.now) || p.isInherited(line) {
		return
	}
	switch kind := line.Get("type"); {
	case !p.Subagent && line.Get("isSidechain").Bool():
		p.sidechain(line)
	case kind.Is("assistant"):
		p.response(line)
	case kind.Is("user"):
		p.user(line)
	default:
		p.attached(line)
	}
}

// remark takes a line that is no message.
func (p *parser) remark(line jsonl.Value) {
	switch kind, attachment := line.Get("type"), line.Get("attachment"); {
	case kind.Is("progress"):
		p.progress(line)
	case kind.Is("queue-operation"):
		p.queue(line)
	case attachment.Get("type").Is("model_call"):
		p.modelCall(line)
	case kind.Is("pr-link"):
		p.link(line.Get("prUrl").Text())
	case attachment.Get("type").Is("edited_text_file"):
		p.Turn().Forget(attachment.Get("filename").Text())
	case line.Get("subtype").Is("compact_boundary"):
		p.ExpectRepeats()
		p.Turn().Compacted = true
	}
}

// link gives a pull request to the turn that first names it. The line is repeated as the session goes on.
func (p *parser) link(address string) {
	pull, ok := forge.ParsePull(address)
	if ok && p.Begun() && p.State.Pull != transcript.Hash(pull.URL) {
		p.State.Pull = transcript.Hash(pull.URL)
		p.Turn().Pulls = forge.Add(p.Turn().Pulls, pull.URL)
	}
}

func (p *parser) keyOf(line jsonl.Value) string {
	if key := line.Get("uuid").Text(); key != "" {
		return key
	}
	return fmt.Sprintf("%s@%d", p.originOf(line), p.Line.End)
}

func (p *parser) originOf(line jsonl.Value) string {
	return cmp.Or(line.Get("sessionId").Text(), p.session.id)
}

func (p *parser) begin(line jsonl.Value, at time.Time) *transcript.Draft {
	d := p.Begin(p.keyOf(line), at)
	d.Cwd, d.Branch = line.Get("cwd").Text(), line.Get("gitBranch").Text()
	d.Caller, d.Runner, d.Unannounced, d.Hidden = p.child.caller, p.child.id, p.child.unannounced, p.child.hidden
	if !p.Subagent {
		p.session.credit(d, p.originOf(line))
		d.SessionCwd = p.session.began()
		d.Skip = d.Skip || transcript.IsMemoryFolder(d.Cwd)
	}
	p.current = current{}
	return d
}

// turn returns the turn that a line adds to. Work that nobody asked for begins one.
func (p *parser) turn(line jsonl.Value) *transcript.Draft {
	if !p.Begun() {
		return p.begin(line, p.now)
	}
	d := p.Turn()
	d.Touch(p.now)
	return d
}

func (p *parser) thread(d *transcript.Draft) *thread {
	if p.threads[d] == nil {
		if p.threads == nil {
			p.threads = map[*transcript.Draft]*thread{}
		}
		p.threads[d] = &thread{Draft: d}
	}
	return p.threads[d]
}

// dir returns the folder that the current line was written in.
func (p *parser) dir(t *thread) string { return cmp.Or(p.cwd.Text(), t.Cwd) }

func (p *parser) response(line jsonl.Value) {
	if isSynthetic(line) {
		return
	}
	p.beginCommand(line)
	d := p.turn(line)
	mayFork := !p.Subagent && !line.Get("isApiErrorMessage").Bool()
	if origin := line.Get("requestSessionId").Text(); mayFork && origin != "" {
		p.session.credit(d, origin)
	} else if mayFork && p.leavesCopy(d, line) {
		d = p.begin(line, p.now)
	}
	p.deliverQueued()
	p.said(p.thread(d), line)
}

// leavesCopy reports whether a fork goes on from its copy of a turn without a prompt.
func (p *parser) leavesCopy(d *transcript.Draft, line jsonl.Value) bool {
	isCopy := d.Skip && d.Session != p.session.id
	return isCopy && !p.session.holds(p.session.beside(d.Session), line.Get("uuid").Text())
}

func isSynthetic(line jsonl.Value) bool {
	return line.Get("message").Get("model").Is("<synthetic>") && !line.Get("isApiErrorMessage").Bool()
}

// said takes a part of a model's response.
func (p *parser) said(t *thread, line jsonl.Value) {
	message := line.Get("message")
	content := message.Get("content")
	if line.Get("isApiErrorMessage").Bool() {
		t.Fail(transcript.Text(content))
		t.Done = true
		return
	}
	p.spend(t, line)
	spoke := false
	for i, block := range content.Items() {
		if block.Get("type").Is("tool_use") {
			p.call(t, block, message)
		} else if text := block.Get("text"); text.IsText() {
			t.Reply(replyID(t, line, i), text.Text())
			spoke = true
		}
	}
	if content.IsText() {
		t.Reply(replyID(t, line, 0), content.Text())
		spoke = true
	}
	if stop := message.Get("stop_reason"); stop.Exists() {
		t.Done = !stop.Is("tool_use") && !stop.Is("pause_turn") && (spoke || !isThinking(content))
	} else {
		t.Done = spoke && t.pending == 0
	}
}

// replyID is needed only in an aside, whose lines are not checked for repeats.
func replyID(t *thread, line jsonl.Value, block int) string {
	if uuid := line.Get("uuid"); t.aside && uuid.IsText() {
		return fmt.Sprint(uuid.Text(), "/", block)
	}
	return ""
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
