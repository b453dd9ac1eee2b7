package corpus

import (
	"fmt"
	"strings"
	"time"

	"github.com/git-diary/git-diary/entry"
)

// thread is the lines of a session or a subagent.
type thread struct {
	text    []byte
	parent  string // the last line's uuid, as JSON
	context int64  // the tokens that the next request reads from the cache
}

// call is a use of a tool. Its input, and the detail of its result, are JSON.
type call struct {
	name, input    string
	output, detail string
	failed         bool
}

// quote writes JSON as JavaScript does, for text with no control character but tabs and line ends.
func quote(text string) string {
	var b strings.Builder
	b.Grow(len(text) + len(text)/8 + 2)
	b.WriteByte('"')
	for {
		i := strings.IndexAny(text, "\n\t\"\\")
		if i < 0 {
			b.WriteString(text)
			b.WriteByte('"')
			return b.String()
		}
		b.WriteString(text[:i])
		b.WriteByte('\\')
		b.WriteByte(`nt"\`[strings.IndexByte("\n\t\"\\", text[i])])
		text = text[i+1:]
	}
}

// bulk is text that no entry keeps.
func (g *generator) bulk(text func() string) string {
	if g.options.Lean {
		return ""
	}
	return text()
}

func (g *generator) stamp() string { return g.now.Format("2006-01-02T15:04:05.000Z") }

// note writes a line that is no part of the conversation.
func (g *generator) note(format string, args ...any) {
	g.main.text = append(fmt.Appendf(g.main.text, format, args...), '\n')
}

// envelop writes a line with the members that every line of a conversation has.
func (g *generator) envelop(t *thread, kind, id, members string) {
	t.text = fmt.Appendf(t.text, `{"parentUuid":%s,"isSidechain":%t,"userType":"external","cwd":"%s","sessionId":"%s",`+
		`"version":"2.1.34","gitBranch":"%s","type":"%s",%s,"uuid":"%s","timestamp":"%s"}`+"\n",
		t.parent, t != &g.main, g.folder, g.id, g.branch, kind, members, id, g.stamp())
	t.parent = `"` + id + `"`
}

// line writes a message of the session, or of the subagent at work.
func (g *generator) line(role, id, members string) {
	if g.subagent != nil {
		g.subagentLine(role, id, members)
		return
	}
	g.envelop(&g.main, role, id, members)
}

// user writes a text in the user's name, and returns its line's uuid.
func (g *generator) user(text, more string) string {
	id := g.uuid()
	g.line("user", id, `"message":{"role":"user","content":`+quote(text)+`}`+more)
	return id
}

func (g *generator) wait(most time.Duration) {
	g.now = g.now.Add(most/20 + time.Duration(g.Int64N(int64(most)))).Truncate(time.Millisecond)
}

// respond writes one response, with a line for each block, and then the results of its calls.
func (g *generator) respond(text string, calls ...call) {
	for i, id := range g.request(text, calls...) {
		g.result(id, calls[i])
	}
}

// request writes a response, and returns the ids of its calls.
func (g *generator) request(text string, calls ...call) (ids []string) {
	g.wait(9 * time.Second)
	model, usage := g.spend(len(text))
	message, request, stop := "msg_01"+g.chars(alnum, 22), "req_011"+g.chars(alnum, 21), "end_turn"
	if len(calls) > 0 {
		stop = "tool_use"
	}
	write := func(id, block string) {
		g.line("assistant", id, fmt.Sprintf(`"message":{"model":"%s","id":"%s","type":"message","role":"assistant","content":[%s],`+
			`"stop_reason":"%s","stop_sequence":null,"usage":%s},"requestId":"%s"`, model, message, block, stop, usage, request))
	}
	if f := g.filler; !g.options.Lean && g.subagent == nil && f.chance(0.6) {
		write(f.uuid(), fmt.Sprintf(`{"type":"thinking","thinking":%s,"signature":"%s"}`, quote(f.say("explanation")), f.chars(alnum, 400+f.IntN(1200))))
	}
	if text != "" {
		write(g.uuid(), `{"type":"text","text":`+quote(text)+`}`)
	}
	for _, c := range calls {
		id := "toolu_01" + g.chars(alnum, 22)
		write(g.uuid(), fmt.Sprintf(`{"type":"tool_use","id":"%s","name":"%s","input":%s}`, id, c.name, c.input))
		ids = append(ids, id)
	}
	return ids
}

// spend draws a response's usage. A session caches for an hour, and a subagent for five minutes.
func (g *generator) spend(written int) (model, usage string) {
	const fresh, full = 18_000, 170_000
	t, model := &g.main, g.model
	if g.subagent != nil {
		t, model = &g.subagent.thread, "claude-haiku-4-5-20251001"
	}
	tokens := entry.Tokens{Input: 1 + g.Int64N(9), CacheWrite: int64(1500 * g.spread(1)), CacheRead: t.context, Output: int64(written/4) + 20 + g.Int64N(400)}
	if t.context == 0 || t.context > full {
		tokens.CacheRead, tokens.CacheWrite = 0, tokens.CacheWrite+fresh
	}
	t.context = tokens.CacheRead + tokens.CacheWrite
	g.counts.Tokens.Add(tokens)
	minutes, hour := int64(0), tokens.CacheWrite
	if g.subagent != nil {
		minutes, hour = hour, minutes
	}
	return model, fmt.Sprintf(`{"input_tokens":%d,"cache_creation_input_tokens":%d,"cache_read_input_tokens":%d,`+
		`"cache_creation":{"ephemeral_5m_input_tokens":%d,"ephemeral_1h_input_tokens":%d},"output_tokens":%d,"service_tier":"standard"}`,
		tokens.Input, tokens.CacheWrite, tokens.CacheRead, minutes, hour, tokens.Output)
}

func (g *generator) result(id string, c call) {
	g.wait(4 * time.Second)
	members := fmt.Sprintf(`"message":{"role":"user","content":[{"tool_use_id":"%s","type":"tool_result","content":%s,"is_error":%t}]}`, id, quote(c.output), c.failed)
	switch {
	case c.failed:
		members += `,"toolUseResult":` + quote("Error: "+c.output)
	case g.subagent == nil && c.detail != "":
		members += `,"toolUseResult":` + c.detail
	}
	g.hookProgress("PreToolUse", c.name, id)
	g.line("user", g.uuid(), members)
	g.hookProgress("PostToolUse", c.name, id)
}

func (g *generator) hookProgress(event, tool, id string) {
	if !g.options.Lean && g.subagent == nil {
		g.envelop(&g.main, "progress", g.filler.uuid(), fmt.Sprintf(
			`"data":{"type":"hook_progress","hookEvent":"%s","hookName":"%[1]s:%s","command":"callback"},"parentToolUseID":"%s","toolUseID":"%[3]s"`, event, tool, id))
	}
}
