package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/transcript"
)

// child is what is known of a subagent apart from its lines.
type child struct {
	id, caller  string
	unannounced bool // no call is known to have started it, as with a side question
	hidden      bool
}

func idOfChild(path string) string {
	return strings.TrimSuffix(strings.TrimPrefix(filepath.Base(path), subagentPrefix), extension)
}

func (s *session) childAt(path string) child {
	c := child{id: idOfChild(path)}
	// These sum up the conversation, or guess the next prompt.
	c.hidden = transcript.HasPrefix(c.id, "acompact", "aprompt_suggestion")
	if filepath.Dir(path) != filepath.Dir(s.path) {
		meta, _ := os.ReadFile(strings.TrimSuffix(path, extension) + ".meta.json") // older versions write none
		c.caller = jsonl.Parse(meta).Get("toolUseId").Text()
		c.unannounced = c.caller == ""
	}
	return c
}

// isInherited reports whether a subagent's line is a copy from the session.
func (p *parser) isInherited(line jsonl.Value) bool {
	if !p.child.unannounced {
		return false
	}
	id := line.Get("message").Get("id").Text()
	mayBeGateways := p.Begun() && !isVendorID(id)
	return p.isInSession(line.Get("uuid").Text()) || !mayBeGateways && p.isInSession(id)
}

func (p *parser) isInSession(id string) bool { return p.session.holds(p.session.path, id) }

const maxAgentNotes = 16

// agentNote leads from a call to its turn, for a subagent that outlasts the turn.
type agentNote struct {
	Call uint64 `json:"call"`
	Turn uint64 `json:"turn"`
}

// spoken returns the message that a line is, or that it reports as a subagent's progress.
func spoken(line jsonl.Value) jsonl.Value {
	if line.Get("type").Is("progress") {
		return line.Get("data").Get("message")
	}
	return line
}

// progress takes the copy of a subagent's message, which may be all that is left of it.
func (p *parser) progress(line jsonl.Value) {
	data, inner := line.Get("data"), spoken(line)
	if !inner.Get("message").Exists() || !p.Begun() {
		return
	}
	p.now, p.cwd = cmp.Or(inner.Get("timestamp"), line.Get("timestamp")).Time(), line.Get("cwd")
	caller, runner := line.Get("parentToolUseID").Text(), data.Get("agentId").Text()
	var turn uint64
	if i := slices.IndexFunc(p.State.Agents, func(note agentNote) bool { return note.Call == transcript.Hash(caller) }); i >= 0 {
		turn = p.State.Agents[i].Turn
	}
	d := p.TurnOfHash(turn)
	if d.Called(caller) == nil {
		isFiled := slices.ContainsFunc(p.session.subagents, func(path string) bool { return idOfChild(path) == runner })
		if isFiled || p.now.Before(d.Start) { // some other turn has it
			return
		}
	}
	p.aside(d, caller, runner, inner)
}

// sidechain takes a subagent's line in the session's own file.
func (p *parser) sidechain(line jsonl.Value) {
	d := p.turn(line)
	chain := cmp.Or(line.Get("agentId").Text(), p.chains[line.Get("parentUuid").Text()])
	if chain == "" && line.Get("type").Is("user") && !hasResults(line) {
		chain = p.keyOf(line)
	}
	if p.chains == nil {
		p.chains = map[string]string{}
	}
	p.lastChain = cmp.Or(chain, p.lastChain)
	p.chains[p.keyOf(line)] = p.lastChain
	p.aside(d, "", p.lastChain, line)
}

func (p *parser) aside(d *transcript.Draft, caller, runner string, line jsonl.Value) {
	t := p.thread(d.Aside(caller, runner))
	t.aside, t.Cwd = true, d.Cwd
	t.Touch(cmp.Or(p.now, d.End))
	switch kind := line.Get("type"); {
	case kind.Is("assistant") && !isSynthetic(line):
		p.said(t, line)
	case hasResults(line):
		p.results(t, line)
	case kind.Is("user") && isTyped(line) && len(t.Prompts) == 0 && t.pending+t.results == 0:
		if brief := promptOf(line.Get("message").Get("content")); brief != "" {
			t.Prompt(brief)
		}
	}
}

// reportOf returns a subagent's answer, without what Claude Code puts around it.
func reportOf(detail jsonl.Value, text string) string {
	if transcript.HasPrefix(text, "Async agent launched", "Spawned successfully") {
		return ""
	}
	if report := transcript.Text(detail.Get("content")); report != "" {
		text = report
	}
	if _, report, framed := strings.Cut(text, "The report follows:\n  "); framed && strings.HasPrefix(text, "[Subagent") {
		text = strings.ReplaceAll(report, "\n  ", "\n")
	}
	if i := strings.LastIndex(text, "\nagentId: "); i >= 0 {
		return text[:i]
	}
	return text
}
