package corpus

import (
	"fmt"
	"path/filepath"
	"strings"
)

// subagent explores and reports. Its messages are in a file of its own, in the session's progress lines, or in both.
type subagent struct {
	thread
	id, caller, brief string
	hasFile, isEchoed bool
	earlier           []string // its latest messages, which each progress line repeats
}

func (g *generator) delegate() {
	s := &subagent{thread: thread{parent: "null"}, id: "a" + g.chars(hex, 6), brief: g.say("brief")}
	s.hasFile = g.chance(0.6)
	s.isEchoed = g.chance(0.7) || !s.hasFile
	task := call{name: "Task", input: fmt.Sprintf(`{"description":%s,"prompt":%s,"subagent_type":"Explore"}`, quote("Explore "+g.subject), quote(s.brief))}
	s.caller = g.request(g.say("narration"), task)[0]

	g.subagent = s
	g.user(s.brief, "")
	g.explore(1.6 * g.spread(0.5))
	task.output = g.say("findings")
	g.respond(task.output)
	g.subagent = nil

	task.detail = fmt.Sprintf(`{"status":"completed","prompt":%s,"agentId":"%s","content":[{"type":"text","text":%s}]}`, quote(s.brief), s.id, quote(task.output))
	g.result(s.caller, task)
	if s.hasFile {
		stem := filepath.Join(strings.TrimSuffix(g.path, ".jsonl"), "subagents", "agent-"+s.id)
		g.extras[stem+".jsonl"] = s.text
		g.extras[stem+".meta.json"] = fmt.Appendf(nil, `{"agentType":"Explore","toolUseId":"%s"}`, s.caller)
	}
}

func (g *generator) subagentLine(role, id, members string) {
	const repeated = 14
	s := g.subagent
	if s.hasFile {
		g.envelop(&s.thread, role, id, `"agentId":"`+s.id+`",`+members)
	}
	isCopy := s.hasFile && g.options.Lean
	if !s.isEchoed || isCopy {
		return
	}
	message := fmt.Sprintf(`{"type":"%s",%s,"uuid":"%s","timestamp":"%s"}`, role, members, id, g.stamp())
	s.earlier = append(s.earlier[max(0, len(s.earlier)-repeated):], message)
	g.envelop(&g.main, "progress", g.filler.uuid(), fmt.Sprintf(
		`"data":{"message":%s,"normalizedMessages":[%s],"type":"agent_progress","prompt":%s,"agentId":"%s"},"toolUseID":"agent_%[4]s","parentToolUseID":"%s"`,
		message, g.bulk(func() string { return strings.Join(s.earlier, ",") }), quote(s.brief), s.id, s.caller))
}
