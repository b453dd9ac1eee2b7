package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// billedSession is a transcript whose clock gains a second with each line.
type billedSession struct {
	id    string
	now   time.Time
	lines []string
}

func newBilledSession(id, start string) *billedSession {
	now, _ := time.Parse(time.RFC3339, start)
	return &billedSession{id: id, now: now}
}

func (s *billedSession) add(members string, args ...any) *billedSession {
	s.now = s.now.Add(time.Second)
	s.lines = append(s.lines, fmt.Sprintf(`{"timestamp":%q,%s}`, s.now.Format(time.RFC3339), fmt.Sprintf(members, args...)))
	return s
}

func (s *billedSession) wait(d time.Duration) *billedSession {
	s.now = s.now.Add(d)
	return s
}

func (s *billedSession) save(m sandbox.Machine, path string) {
	m.Write(fmt.Sprintf(path, s.id), strings.Join(s.lines, "\n")+"\n")
}

func (s *billedSession) claude(kind, members string) *billedSession {
	return s.add(`"type":%q,"sessionId":%q,"uuid":"%s-%d","cwd":"/shop",%s`, kind, s.id, s.id, len(s.lines), members)
}

func (s *billedSession) response(model, stop, usage, block string) string {
	return fmt.Sprintf(`"requestId":"req_%s%d","message":{"id":"msg_%s%024[2]d","model":%[4]q,"stop_reason":%s,"usage":{%s},"content":[%s]}`,
		s.id, len(s.lines), s.id, model, stop, usage, block)
}

const billedText = `{"type":"text","text":"Done."}`

func (s *billedSession) says(model, usage string) {
	s.claude("assistant", s.response(model, `"end_turn"`, usage, billedText))
}

func (s *billedSession) calls(model, usage, tool string) *billedSession {
	return s.claude("assistant", s.response(model, `"tool_use"`, usage, fmt.Sprintf(`{"type":"tool_use","id":"call","name":%q,"input":{}}`, tool)))
}

func (s *billedSession) result(detail string) *billedSession {
	return s.claude("user", `"toolUseResult":{`+detail+`},"message":{"content":[{"type":"tool_result","tool_use_id":"call","content":"ok"}]}`)
}

func billedClaude(m sandbox.Machine, id, start string, work func(*billedSession)) {
	s := newBilledSession(id, start).claude("user", `"message":{"content":"Fix the cart"}`)
	work(s)
	s.save(m, ".claude/projects/-shop/%s.jsonl")
}

func billedUsage(input, read, written, output int) string {
	return fmt.Sprintf(`"input_tokens":%d,"cache_read_input_tokens":%d,"cache_creation_input_tokens":%d,"output_tokens":%d`, input, read, written, output)
}

func writeBilledClaude(m sandbox.Machine) {
	const day = "2026-07-01T12:00:00Z"
	billedClaude(m, "cache", day, func(s *billedSession) {
		usage := billedUsage(1000, 90_000, 100_000, 4000) + `,"cache_creation":{"ephemeral_5m_input_tokens":30000,"ephemeral_1h_input_tokens":70000}`
		response := s.response("claude-fable-5-1", `"end_turn"`, usage, billedText)
		s.claude("assistant", response).claude("assistant", response) // a line for each block
	})
	billedClaude(m, "context", day, func(s *billedSession) {
		s.calls("claude-sonnet-4-5-20250929", billedUsage(50_000, 100_000, 50_000, 10_000), "Glob").result("")
		s.says("claude-sonnet-4-5-20250929", billedUsage(50_001, 100_000, 50_000, 10_000))
	})
	billedClaude(m, "small-context", day, func(s *billedSession) { s.says("claude-haiku-5-5", billedUsage(110_000, 0, 0, 100_000)) })
	billedClaude(m, "fast", day, func(s *billedSession) {
		s.calls("claude-opus-4-6", billedUsage(10_000, 20_000, 0, 1000)+`,"speed":"fast"`, "WebSearch").result(`"searchCount":3`)
		s.says("claude-opus-4-6", billedUsage(10_000, 0, 0, 1000)+`,"speed":"standard","server_tool_use":{"web_search_requests":2}`)
	})
	billedClaude(m, "midnight", "2026-03-12T23:59:00Z", func(s *billedSession) {
		s.calls("claude-opus-4-6", billedUsage(300_000, 0, 0, 0), "Glob").result("").wait(time.Minute)
		s.says("claude-opus-4-6", billedUsage(300_000, 0, 0, 0))
	})
	billedClaude(m, "subagent", day, func(s *billedSession) {
		s.calls("claude-opus-5", billedUsage(10_000, 0, 0, 0), "Agent")
		inner := s.response("claude-haiku-4-5-20251001", `"end_turn"`, billedUsage(100_000, 0, 0, 20_000), billedText)
		s.claude("progress", `"parentToolUseID":"call","data":{"type":"agent_progress","agentId":"a1","message":{"type":"assistant","uuid":"inner",`+inner+`}}`)
		s.result("").says("claude-opus-5", billedUsage(10_000, 0, 0, 0))
	})
	billedClaude(m, "floor", day, func(s *billedSession) {
		s.claude("assistant", s.response("claude-opus-5", "null", billedUsage(100_000, 0, 0, 1), billedText))
	})
	billedClaude(m, "unlisted", day, func(s *billedSession) { s.says("Acme/coder-1.5", billedUsage(100_000, 50_000, 0, 10_000)) })
}

func writeBilledCodex(m sandbox.Machine) {
	s, total := newBilledSession("codex", "2026-08-01T12:00:00Z"), 0
	event := func(members string, args ...any) { s.add(`"type":"event_msg","payload":{`+members+`}`, args...) }
	spend := func(tier string, input int) {
		total += input
		event(`"type":"thread_settings_applied","thread_settings":{"service_tier":%q}`, tier)
		event(`"type":"token_count","info":{"total_token_usage":{"input_tokens":%d},"last_token_usage":{"input_tokens":%d,`+
			`"cached_input_tokens":60000,"cache_write_input_tokens":20000,"output_tokens":5000,"reasoning_output_tokens":4000}}`, total, input)
	}
	s.add(`"type":"session_meta","payload":{"id":"codex","cwd":"/shop"}`).add(`"type":"turn_context","payload":{"model":"gpt-5.6-sol"}`)
	event(`"type":"user_message","message":"Fix the cart"`)
	spend("priority", 100_000)
	spend("default", 280_000)
	event(`"type":"web_search_end","call_id":"w","action":{"type":"search","query":"cart"}`)
	event(`"type":"agent_message","message":"Done."`)
	event(`"type":"task_complete"`)
	s.save(m, ".codex/sessions/2026/08/01/rollout-2026-08-01T12-00-00-%s.jsonl")
}

func writeBilledGemini(m sandbox.Machine) {
	m.Write(".gemini/tmp/shop/.project_root", "/shop")
	s := newBilledSession("gemini", "2026-07-01T12:00:00Z").add(`"sessionId":"gemini","projectHash":"0"`)
	s.add(`"id":"1","type":"user","content":"Fix the cart"`)
	s.add(`"id":"2","type":"gemini","model":"gemini-2.5-pro","tokens":{"input":150000,"cached":100000,"output":1000,"thoughts":9000},` +
		`"toolCalls":[{"id":"c","name":"google_web_search","status":"success"}]`)
	s.add(`"id":"3","type":"gemini","model":"gemini-2.5-pro","content":"Done.","tokens":{"input":250000,"cached":200000,"output":2000}`)
	s.save(m, ".gemini/tmp/shop/chats/session-2026-07-01T12-00-%s.jsonl")
}

type billedRow struct {
	Key      string
	Cost     float64
	Tokens   entry.Tokens
	Unpriced []string
	AtLeast  bool `json:"at_least"`
}

func billedBy(t *testing.T, m sandbox.Machine, key string) map[string]billedRow {
	t.Helper()
	rows := map[string]billedRow{}
	for _, row := range jsonLines[billedRow](t, m.Diary("cost", "--json", "--by", key)) {
		rows[row.Key] = row
	}
	return rows
}

func TestCostFollowsEachRuleOfTheVendors(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").With("TZ=UTC")
	writeBilledClaude(m)
	writeBilledCodex(m)
	writeBilledGemini(m)
	m.Diary("backfill")

	const perMillion, exactly = 1e-6, 1e-8
	want := map[string]float64{
		"cache":         (1000*10 + 90_000*0.25 + 30_000*12.5 + 70_000*20 + 4000*50) * perMillion,
		"context":       (50_000*3 + 100_000*0.3 + 50_000*3.75 + 10_000*15 + 50_001*6 + 100_000*0.6 + 50_000*7.5 + 10_000*22.5) * perMillion,
		"small-context": (110_000*0.5 + 100_000*2.5) * perMillion,
		"fast":          (10_000*30+20_000*3+1000*150+10_000*5+1000*25)*perMillion + 5*0.01,
		"midnight":      (300_000*10 + 300_000*5) * perMillion,
		"subagent":      (20_000*5 + 100_000*1 + 20_000*5) * perMillion,
		"floor":         (100_000*5 + 1*25) * perMillion,
		"unlisted":      0,
		"codex":         (20_000*10+60_000*1+20_000*12.5+5000*60+200_000*10+60_000*1+20_000*12.5+5000*45)*perMillion + 0.01,
		"gemini":        (50_000*1.25+100_000*0.125+10_000*10+50_000*2.5+200_000*0.25+2000*15)*perMillion + 0.035,
	}
	sessions, total := billedBy(t, m, "session"), 0.0
	require.Len(t, sessions, len(want))
	for id, dollars := range want {
		total += dollars
		assert.InDelta(t, dollars, sessions[id].Cost, exactly, id)
		assert.Equal(t, id == "floor", sessions[id].AtLeast, id)
		assert.Equal(t, id == "unlisted", len(sessions[id].Unpriced) > 0, id)
	}
	for _, key := range strings.Fields("day month project branch ticket pr model agent member") {
		sum := 0.0
		for _, row := range billedBy(t, m, key) {
			sum += row.Cost
		}
		assert.InDelta(t, total, sum, exactly, key)
	}
	days := billedBy(t, m, "day")
	assert.Equal(t, []float64{3, 1.5}, []float64{days["2026-03-12"].Cost, days["2026-03-13"].Cost})
	assert.InDelta(t, 4.5, billedBy(t, m.With("TZ=KST-9"), "day")["2026-03-13"].Cost, exactly, "prices change in UTC, wherever the user is")
}

func TestCostOfRequestsBesideTheConversation(t *testing.T) {
	t.Parallel()
	const model, day, million = "claude-opus-5", "2026-07-01T12:00:00Z", 1_000_000
	m := newUser(t, "Alice").With("TZ=UTC")
	answer := func(s *billedSession) { s.says(model, billedUsage(0, 0, 0, million)) }
	compact := func(s *billedSession) { answer(s); s.claude("system", `"subtype":"compact_boundary"`) }
	billedClaude(m, "warmed", day, answer)
	billedClaude(m, "compacted", day, answer)
	billedClaude(m, "compacted-unseen", day, answer)
	m.Diary("backfill") // what follows comes after the turns were recorded

	warmup := newBilledSession("warmed", "2026-07-01T11:00:00Z").claude("user", `"isSidechain":true,"message":{"content":"Warmup"}`)
	warmup.id = "warmup" // its response has an id of its own
	warmup.says(model, billedUsage(0, 0, 0, 40_000))
	warmup.save(m, ".claude/projects/-shop/agent-%s.jsonl")
	billedClaude(m, "compacted", day, compact)
	newBilledSession("compacted", "2026-07-02T09:00:00Z").
		claude("attachment", `"attachment":{"type":"model_call","sent":{"model":"`+model+`"}}`).
		claude("attachment", `"attachment":{"type":"model_call","came":{"usage":{"output_tokens":80000}}}`).
		save(m, ".claude/projects/-shop/%s/subagents/model-calls/calls.jsonl.record")
	billedClaude(m, "compacted-unseen", day, compact)
	m.Diary("backfill")

	sessions := billedBy(t, m, "session")
	for id, dollars := range map[string]float64{"warmed": 26, "compacted": 27, "compacted-unseen": 25} {
		assert.InDelta(t, dollars, sessions[id].Cost, 1e-8, id)
		assert.Equal(t, id == "compacted-unseen", sessions[id].AtLeast, id)
	}
	assert.EqualValues(t, million, sessions["compacted"].Tokens.Output, "tokens are the conversation's")
	assert.InDelta(t, 2, billedBy(t, m, "day")["2026-07-02"].Cost, 1e-8)
	assert.NotContains(t, m.Diary("log", "--json"), `"end":"2026-07-02`, "overhead is no working time")
}

func TestPricesInTheSettings(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	writeBilledClaude(m)
	m.Diary("backfill")
	unlisted := func() billedRow { return billedBy(t, m, "model")["Acme/coder-1.5"] }
	assert.Equal(t, []string{"Acme/coder-1.5"}, unlisted().Unpriced)

	m.Diary("config", "price.Acme/coder-1.5.input", "$2")
	m.Diary("config", "price.acme/coder-1.5.output", "10")
	assert.Equal(t, []string{"Acme/coder-1.5 (cache reads)"}, unlisted().Unpriced)
	m.Diary("config", "price.Acme/coder-1.5.cache_read", ".4")
	assert.Empty(t, unlisted().Unpriced)
	assert.InDelta(t, 0.2+0.02+0.1, unlisted().Cost, 1e-8)

	for _, bad := range []string{"cheap", "2,50", "-1", "NaN", "1e999", "€2", ""} {
		result := m.TryDiary("config", "--", "price.gpt-5.5.input", bad)
		assert.Equal(t, 2, result.Exit, bad)
		assert.Contains(t, result.Stderr, "such as 3, 0.25", bad)
	}

	file := m.Path(".config/git-diary/config")
	good := m.Read(file)
	for typed, says := range map[string]string{"output = ten": "such as 3, 0.25", "outputs = 10": "did you mean price.Acme/coder-1.5.output"} {
		m.Write(file, good+"[price \"Acme/coder-1.5\"]\n"+typed+"\n")
		result := m.TryDiary("cost")
		assert.NotZero(t, result.Exit, typed)
		assert.Contains(t, result.Stderr, says)
		assert.Contains(t, m.Diary("sessions", "--json"), `"unpriced":["Acme/coder-1.5"]`, "what still runs takes no price for it")
	}
}
