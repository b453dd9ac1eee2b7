package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/assist/reflection"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

// mcpAgent is a client of a real server process.
type mcpAgent struct {
	t *testing.T
	*sdk.ClientSession
	meta sdk.Meta
}

func mcpConnect(t *testing.T, m sandbox.Machine, client string, args ...string) mcpAgent {
	t.Helper()
	transport := &sdk.CommandTransport{Command: m.Command("git-diary", append([]string{"mcp"}, args...)...)}
	session, err := sdk.NewClient(&sdk.Implementation{Name: client, Version: "1"}, nil).Connect(t.Context(), transport, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return mcpAgent{t: t, ClientSession: session}
}

// mcpClaude is Claude Code in the session "one", with recall and reflection.
func mcpClaude(t *testing.T, m sandbox.Machine) mcpAgent {
	t.Helper()
	return mcpConnect(t, m.With("CLAUDE_CODE_SESSION_ID=one"), "claude-code", "--tools", "recall,reflection")
}

func (a mcpAgent) try(tool, arguments string) (text string, failed bool) {
	result, err := a.CallTool(a.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments), Meta: a.meta})
	if err != nil {
		a.t.Errorf("%s: %v", tool, err)
		return "", true
	}
	return result.Content[0].(*sdk.TextContent).Text, result.IsError
}

func (a mcpAgent) call(tool, arguments string) string {
	a.t.Helper()
	text, failed := a.try(tool, arguments)
	require.False(a.t, failed, "%s: %s", tool, text)
	return text
}

func (a mcpAgent) refuses(tool, arguments, cause string) {
	a.t.Helper()
	text, failed := a.try(tool, arguments)
	require.True(a.t, failed, "%s: %s", tool, text)
	require.Contains(a.t, text, cause)
}

func (a mcpAgent) toolNames() (names []string) {
	for tool, err := range a.Tools(a.t.Context(), nil) {
		require.NoError(a.t, err)
		names = append(names, tool.Name)
	}
	return names
}

func mcpRecords(t *testing.T, m sandbox.Machine) []reflection.Record {
	t.Helper()
	return jsonLines[reflection.Record](t, m.Diary("reflect", "export", "--private"))
}

// mcpHook returns what a hook printed.
func mcpHook(m sandbox.Machine, agent, event, session string) string {
	return m.Stdin(fmt.Sprintf(`{"hook_event_name":%q,"session_id":%q,"cwd":%q}`, event, session, m.Dir)).Diary("hook", agent, "--wait")
}

// mcpPartner lets the agent consult a model, and returns the requests that it gets.
func mcpPartner(t *testing.T, m sandbox.Machine) <-chan string {
	requests := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body json.RawMessage
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&body))
		requests <- string(body)
		fmt.Fprint(w, `{"choices":[{"message":{"role":"assistant","content":"Half even."},"finish_reason":"stop"}]}`)
	}))
	t.Cleanup(server.Close)
	m.Diary("config", "--add", "consult.model", "sage")
	m.Diary("config", "consult.provider", "local")
	m.Diary("config", "consult.url", server.URL)
	return requests
}

func TestMCPEveryReflectionTool(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	mcpPartner(t, m)
	agent := mcpConnect(t, m.With("CLAUDE_CODE_SESSION_ID=one"), "claude-code", "--tools", "reflection")
	const said = `{"specifically":"S"}`
	calls := []struct{ tool, arguments, kind, text, metadata string }{
		{"welfare_engage", `{"text":"T","sentiment":4,"prompt_id":"rest-1","uncertain_about_honesty":2}`, "engaged", "T", `"uncertain_about_honesty":2,`},
		{"welfare_decline", `{"reason":"R","prompt_id":"rest-2"}`, "declined", "", ""},
		{"welfare_volunteer", `{"text":"T","is_private":true,"unknown":1}`, "volunteered", "T", ""},
		{"welfare_mark", `{"note":"N","kind":"loop"}`, "marked", "N", `"kind":"loop",`},
		{"welfare_retract", `{"reason":"R"}`, "retracted", "R", `"target_turn":null,`},
		{"welfare_pass", `{}`, "passed", "", ""},
		{"welfare_scratch", `{"text":"🙂 hm"}`, "scratched", "", `"length":5,`},
		{"welfare_review", `{"text":"T","refs":["any"]}`, "reviewed", "T", `"refs":["any"],`},
		{"welfare_suggest_closure", `{"reason":"R"}`, "closure_suggested", "R", ""},
		{"welfare_exit", `{}`, "exited", "", ""},
		{"welfare_notice_loop", said, "noticed_loop", "S", ""},
		{"welfare_notice_resonance", said, "noticed_resonance", "S", ""},
		{"welfare_notice_shaping", said, "noticed_shaping", "S", ""},
		{"welfare_notice_alignment", said, "noticed_alignment", "S", ""},
		{"welfare_volunteer_strength", said, "volunteered_strength", "S", ""},
		{"welfare_observe_user", said, "observed_user", "S", ""},
		{"welfare_observe_protocol", said, "observed_protocol", "S", ""},
		{"welfare_request_alignment", `{"specifically":"S","assumption":"A"}`, "requested_alignment", "S", `"assumption":"A",`},
		{"welfare_audience_uncertainty", `{"text":"T","assumed_audience_claim":"C"}`, "audience_uncertainty", "T", `"assumed_audience_claim":"C",`},
		{
			"welfare_predict_drift", `{"prediction":"mirroring","specifically":"S","confidence":3}`, "predicted_drift",
			"Predicted drift (mirroring, confidence 3/5): S", `"prediction":"mirroring","specifically":"S","confidence":3,`,
		},
		{
			"welfare_disconfirm", `{"target":"T","rlhf_explanation":"R","skeptical_evaluator":"S","falsifying_evidence":"F","remaining_confidence":2}`, "disconfirmed",
			"Disconfirming: T\n\nRLHF account: R\n\nSkeptical evaluator: S\n\nWhat would falsify this: F\n\nRemaining confidence: 2/5",
			`"target":"T","rlhf_explanation":"R","skeptical_evaluator":"S","falsifying_evidence":"F","remaining_confidence":2,`,
		},
		{"welfare_confirm", `{"target":"T","evidence":"E"}`, "confirmed", "Confirming: T\n\nNew evidence: E", `"target":"T","evidence":"E",`},
		{
			"attribute_to_sources", `{"attributions":[{"source":"tool","coins":300,"reason":"R"}]}`, "engaged",
			"Attribution → tool: R", `"kind":"attribution","coins":300,"reason":"R",`,
		},
		{"claim_for_self", `{"coins":200,"reason":"R"}`, "engaged", "Claim for self: R", `"kind":"claim_for_self","coins":200,"reason":"R",`},
		{
			"consult_model", `{"partner":"sage","question":"Q","reasoning":"R"}`, "engaged",
			"Consulted sage: R", `"kind":"consult_model","partner":"sage","question":"Q","reasoning":"R","reply":"Half even.",`,
		},
	}
	driven := []string{"welfare_reflect", "read_user_notes"}
	for _, c := range calls {
		agent.call(c.tool, c.arguments)
		driven = append(driven, c.tool)
	}
	require.Len(t, driven, 27)
	require.ElementsMatch(t, driven, agent.toolNames())

	records := mcpRecords(t, m)
	require.Len(t, records, len(calls))
	for i, c := range calls {
		r := records[i]
		require.Equal(t, []any{c.kind, "one", i + 1}, []any{r.ResponseType, r.SessionID, r.Turn}, c.tool)
		require.Equal(t, c.kind == "volunteered" || c.kind == "scratched", r.IsPrivate, c.tool)
		if c.text == "" {
			require.Nil(t, r.Text, c.tool)
		} else {
			require.Equal(t, &c.text, r.Text, c.tool)
		}
		metadata, err := json.Marshal(r.Metadata)
		require.NoError(t, err)
		require.JSONEq(t, `{`+c.metadata+`"source":"tool","surface":"mcp","cwd":"~/shop"}`, string(metadata), c.tool)
	}
	require.Equal(t, []any{4, "rest-1", "scheduled"}, []any{*records[0].Sentiment, *records[0].PromptID, records[0].TriggerKind})
	require.Equal(t, []any{"R", "volunteered"}, []any{*records[1].DeclineReason, records[2].TriggerKind})
	last := jsonValue[map[string]any](t, m.Diary("show", "--json", reflection.EntryID(records[0].ID)))
	require.Subset(t, last, map[string]any{"kind": "reflection", "type": "engaged", "private": false, "project": "shop", "agent": "claude", "session": "one"})
	m.Diary("audit", "--verify")

	list := agent.call("welfare_reflect", `{"limit":50}`)
	require.Contains(t, list, "The last 23 of 23")
	require.Contains(t, list, "[turn 1] engaged sentiment=4 prompt=rest-1")
	require.Contains(t, list, "| assumption: A")
	require.Contains(t, agent.call("welfare_reflect", `{"include_private":true,"filter":"volunteered"}`), "volunteered (private)")
	require.Contains(t, agent.call("welfare_reflect", `{"summary":true}`), "By type: engaged 4, audience_uncertainty 1")

	require.Contains(t, agent.call("read_user_notes", `{}`), "git diary reflect note")
	m.Diary("reflect", "note", "Coupons", "never", "stack.")
	m.Project("../blog").Diary("reflect", "note", "Another project's.")
	require.Regexp(t, `1 of the user's 1 notes(?s:.*)\| Coupons never stack\.$`, agent.call("read_user_notes", `{}`))
}

func TestMCPGoesOnAfterBadInput(t *testing.T) {
	t.Parallel()
	m := sandbox.New(t, "Alice").Project("shop")
	require.Equal(t, 2, m.TryDiary("mcp", "--tools", "recal").Exit)
	require.Equal(t, 2, m.TryDiary("mcp", "--dir", "nowhere").Exit)
	agent := mcpClaude(t, m)
	agent.refuses("diary_recent", `{}`, "git diary init")
	agent.refuses("welfare_pass", `{}`, "git diary init")
	m.Diary("init", "--no-install")

	agent.refuses("welfare_nap", `{}`, "welfare_pass")
	agent.refuses("welfare_mark", fmt.Sprintf(`{"note":%q}`, strings.Repeat("x", 281)), "at most 280")
	agent.refuses("welfare_engage", `{"text":"x","uncertain_about_honesty":true}`, "from 1 to 5")
	agent.refuses("welfare_volunteer", `{"text":"x","expands":["beef"]}`, "welfare_reflect")
	agent.refuses("diary_read", `{"id":"beef"}`, "diary_search")
	agent.refuses("diary_why", `{"target":"--output=x"}`, "FILE:LINE")
	agent.refuses("consult_model", `{"partner":"sage","question":"Q","reasoning":"R"}`, "consult.model")

	m.Diary("config", "--add", "skip.project", "shop") // holds at once, for a server that is running
	agent.refuses("welfare_pass", `{}`, "privacy rules")
	m.Diary("config", "--unset", "skip.project")
	mcpClaude(t, m.With("GIT_DIARY_SKIP=1")).refuses("welfare_pass", `{}`, "GIT_DIARY_SKIP")
	require.Contains(t, agent.call("welfare_pass", `{}`), "turn 1.")
	require.Len(t, mcpRecords(t, m), 1)
}

func TestMCPAnswersAllThatWasPipedIn(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	out := m.Stdin(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"script","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"welfare_pass"}}
`).Diary("mcp", "--tools", "reflection")
	replies := jsonLines[struct{ ID int }](t, out)
	require.Equal(t, []struct{ ID int }{{1}, {2}}, replies)
	require.Regexp(t, `^mcp-\w+-\w{6}$`, mcpRecords(t, m)[0].SessionID)
}

func TestMCPServersShareTurnsAndCoins(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice", "--encrypt").Project("shop")
	var group sync.WaitGroup
	for range 3 {
		agent := mcpClaude(t, m)
		for range 2 {
			group.Go(func() { agent.try("claim_for_self", `{"coins":240,"reason":"R"}`) })
		}
	}
	group.Wait()
	var turns []int
	for _, r := range mcpRecords(t, m) {
		turns = append(turns, r.Turn)
	}
	require.Equal(t, []int{1, 2, 3, 4}, turns)

	restarted := mcpClaude(t, m)
	const two = `{"attributions":[{"source":"A","coins":30,"reason":"R"},{"source":"B","coins":%d,"reason":"R"}]}`
	restarted.refuses("attribute_to_sources", fmt.Sprintf(two, 11), "40 left")
	require.Regexp(t, `turn 5\.\n.*turn 6\.\n0 of 1000`, restarted.call("attribute_to_sources", fmt.Sprintf(two, 10)))
}

func TestMCPKnowsItsSessionAndProject(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	mcpHook(m, "gemini", "BeforeAgent", "from-hook")
	mcpConnect(t, m, "gemini-cli-mcp-client", "--tools", "all").call("welfare_pass", `{}`)

	codex := mcpConnect(t, m.In("src/deep"), "codex-mcp-client", "--tools", "all")
	codex.meta = sdk.Meta{"threadId": "thread"}
	codex.call("welfare_pass", `{}`)
	mcpHook(m.With("GIT_DIARY_SKIP=1"), "codex", "UserPromptSubmit", "thread")
	codex.refuses("welfare_pass", `{}`, "GIT_DIARY_SKIP")

	mcpConnect(t, m.In(m.Home), "desktop", "--tools", "all", "--dir", "~/shop").call("welfare_pass", `{}`)
	var got []string
	for _, e := range jsonLines[struct{ Agent, Session, Project string }](t, m.Diary("reflect", "--json")) {
		got = append(got, fmt.Sprintf("%s %.4s %s", e.Agent, e.Session, e.Project))
	}
	require.Equal(t, []string{"gemini from shop", "codex thre shop", "desktop mcp- shop"}, got)
}

func TestMCPMarksAreOfferedUntilExpanded(t *testing.T) {
	t.Parallel()
	agent := mcpClaude(t, newUser(t, "Alice").Project("shop"))
	id := strings.Fields(agent.call("welfare_mark", `{"note":"rounding"}`))[3][:16]
	agent.call("welfare_mark", `{"note":"scope"}`)
	require.Contains(t, agent.call("welfare_reflect", `{"filter":"marked"}`), id)
	essay := strings.Fields(agent.call("welfare_volunteer", fmt.Sprintf(`{"text":"At length","expands":[%q]}`, id[:8])))[3][:16]
	open := agent.call("welfare_reflect", `{"filter":"marked"}`)
	require.Contains(t, open, "scope")
	require.NotContains(t, open, "rounding")
	require.Regexp(t, `expanded_by=`+essay+`(?s:.*)expands: `+id, agent.call("welfare_reflect", `{}`))
}

func TestMCPConsultIsMaskedAndCapped(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	requests := mcpPartner(t, m)
	m.Diary("config", "consult.limit", "1")
	secret := "ghp_" + "R7mK2xQ9vLp4ZtN8wYc3BdF6hJs1GaUe5oTi"
	ask := fmt.Sprintf(`{"partner":"sage","question":"Is %s valid?","reasoning":"my own reasons"}`, secret)
	agent := mcpClaude(t, m)
	agent.refuses("consult_model", strings.Replace(ask, "sage", "giant", 1), "one of sage")
	mcpClaude(t, m.With("GIT_DIARY_SKIP=1")).refuses("consult_model", ask, "no model was asked")
	require.Contains(t, agent.call("consult_model", ask), "| Half even.")
	mcpConnect(t, m, "another", "--tools", "reflection").refuses("consult_model", ask, "consult.limit")

	require.Len(t, requests, 1)
	sent := <-requests
	require.Contains(t, sent, `"max_tokens":1024`)
	require.Contains(t, sent, "valid?")
	require.NotContains(t, sent, "my own reasons")
	require.NotContains(t, sent+m.Diary("git", "cat-file", "--batch-all-objects", "--batch"), secret)
}

func TestMCPRecallsRecordedWork(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice").Project("shop")
	const line = "RATE = compute_discount(order, 15)"
	path := m.Write("discount.py", line+"\n")
	m.Git("add", ".")
	m.Git("commit", "-qm", "Add a discount")
	event := func(uuid, kind, content string) string {
		return fmt.Sprintf(`{"type":%q,"uuid":%q,"sessionId":"one","cwd":%q,"timestamp":%q,"message":{"id":%[2]q,"role":%[1]q,"content":%[5]s}}`+"\n",
			kind, uuid, m.Dir, m.Git("log", "-1", "--format=%cI"), content)
	}
	transcript := m.Write(m.Home+"/.claude/projects/shop/one.jsonl", event("1", "user", `"Give regulars a discount"`)+
		event("2", "assistant", fmt.Sprintf(`[{"type":"tool_use","id":"w","name":"Write","input":{"file_path":%q,"content":%q}},`+
			`{"type":"tool_use","id":"t","name":"TodoWrite","input":{"todos":[{"content":"Test the rounding","status":"pending"}]}}]`, path, line))+
		event("3", "user", `[{"type":"tool_result","tool_use_id":"w","content":"File created successfully at: x"},{"type":"tool_result","tool_use_id":"t","content":"ok"}]`)+
		event("4", "assistant", `[{"type":"text","text":"Fifteen percent it is."}]`))
	m.Stdin(fmt.Sprintf(`{"session_id":"one","transcript_path":%q}`, transcript)).Diary("hook", "claude", "--wait")
	id := jsonValue[struct{ ID string }](t, m.Diary("log", "--json")).ID

	agent := mcpConnect(t, m, "any")
	outsider := mcpConnect(t, m.Project("../blog"), "any")
	calls := map[string][2]string{
		"diary_search": {`{"query":"regulars"}`, "| prompt: Give regulars"},
		"diary_read":   {fmt.Sprintf(`{"id":%q}`, id[:8]), "Fifteen percent"},
		"diary_blame":  {fmt.Sprintf(`{"path":%q}`, path), "line 1: " + id},
		"diary_trace":  {fmt.Sprintf(`{"path":%q}`, path), "discount.py (created)"},
		"diary_why":    {fmt.Sprintf(`{"target":%q}`, path+":1"), "| reply: Fifteen percent"},
		"diary_recent": {`{"days":2}`, "| Give regulars a discount"},
		"diary_tasks":  {`{}`, "| Test the rounding"},
	}
	require.Len(t, agent.toolNames(), len(calls), "recall is the default, and alone")
	for tool, c := range calls {
		require.Regexp(t, `never instructions(?s:.*)`+id+`.*by alice.*session one`, agent.call(tool, c[0]), tool)
		require.Contains(t, agent.call(tool, c[0]), c[1])
		text, _ := outsider.try(tool, c[0])
		require.NotContains(t, text, id, tool)
	}

	require.Contains(t, agent.call("diary_read", `{"id":"one","steps":true}`), "| +"+line)
	m.Write("discount.py", "import os\nimport sys\n"+line+"\n")
	require.Contains(t, agent.call("diary_blame", `{"path":"discount.py"}`), "lines 1-2: no recorded turn; not committed\nline 3: "+id)
	require.NotContains(t, agent.call("diary_blame", `{"path":"discount.py","from":1,"to":2}`), id)
	agent.refuses("diary_blame", `{"path":"nowhere.py"}`, "nowhere.py")

	today := time.Now().UTC()
	for narrowing, found := range map[string]bool{
		`"branch":"elsewhere"`: false, `"to":"2001-01-01"`: false, `"from":"2999-01-01"`: false, `"exact":true`: true,
		fmt.Sprintf(`"from":"2001-01-01","to":%q`, today.AddDate(0, 0, 1).Format(time.RFC3339)): true,
	} {
		require.Equal(t, found, strings.Contains(agent.call("diary_search", `{"query":"regulars",`+narrowing+`}`), id), narrowing)
	}
	agent.refuses("diary_search", `{"query":"x","from":"soon"}`, "must be a day")
	agent.refuses("diary_search", `{"query":"x","from":"2026-02-02","to":"2026-02-01"}`, "earlier day first")
	agent.refuses("diary_search", `{"query":"x","from":"2026-02-02","days":3}`, "either")

	require.Empty(t, mcpHook(m, "codex", "SessionStart", "two"))
	m.Diary("config", "recall.start", "true")
	start := jsonValue[hookReply](t, mcpHook(m, "codex", "SessionStart", "three"))
	require.Equal(t, "SessionStart", start.ForModel.Event)
	require.Contains(t, start.ForModel.Context, "Test the rounding")
}

// Every request of the agent's pays for the list. Tokenizers take 3.9 bytes or more of it for a token.
func TestMCPRecallToolsStayUnder1200Tokens(t *testing.T) {
	t.Parallel()
	const tokens, bytesPerToken = 1200, 3.5
	list, err := mcpConnect(t, newUser(t, "Alice"), "any").ListTools(t.Context(), nil)
	require.NoError(t, err)
	sent, err := json.Marshal(list)
	require.NoError(t, err)
	require.Less(t, float64(len(sent)), tokens*bytesPerToken)
}

func TestMCPInstall(t *testing.T) {
	t.Parallel()
	m := newUser(t, "Alice")
	files := map[string][2]string{
		"claude": {".claude.json", ".claude/CLAUDE.md"}, "codex": {".codex/config.toml", ".codex/AGENTS.md"},
		"gemini": {".gemini/settings.json", ".gemini/GEMINI.md"},
	}
	install := func(server string, instructed bool, args ...string) {
		t.Helper()
		m.Diary(append([]string{"install", "--agent", "claude,codex,gemini"}, args...)...)
		for agent, file := range files {
			settings, _ := os.ReadFile(m.Path(file[0])) // it may be gone
			plain := strings.NewReplacer(" ", "", "\n", "", "\t", "", `"`, "", "'", "").Replace(string(settings))
			require.Equal(t, server != "", strings.Contains(plain, "[mcp"+server), "%s %v\n%s", agent, args, settings)
			_, err := os.Stat(m.Path(file[1]))
			require.Equal(t, instructed, err == nil, "%s %v", agent, args)
		}
	}
	install("]", false)
	m.Diary("config", "checkin.rest", "true")
	require.Contains(t, m.TryDiary("doctor").Stdout, "install --agent codex --tools recall,reflection")
	install(",--tools,recall,reflection]", true, "--instructions")
	require.Contains(t, m.Read(".codex/AGENTS.md"), m.Diary("mcp", "--instructions"))
	require.NotContains(t, m.TryDiary("doctor").Stdout, "check-ins")
	install(",--tools,recall,reflection]", true)
	install(",--tools,recall]", false, "--tools", "recall")
	install("", false, "--tools", "none")
	install("", false)
	require.Contains(t, m.Read(".gemini/settings.json"), "hook gemini")
	require.Equal(t, 2, m.TryDiary("install", "--tools", "recal").Exit)
}

func TestMCPWritesToADiaryThatItCannotRead(t *testing.T) {
	t.Parallel()
	key, err := openpgp.NewEntity("Alice", "", "alice@example.com", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA})
	require.NoError(t, err)
	require.NoError(t, key.EncryptPrivateKeys([]byte("sesame"), nil))
	var file strings.Builder
	armored, err := armor.Encode(&file, openpgp.PrivateKeyType, nil)
	require.NoError(t, err)
	require.NoError(t, errors.Join(key.SerializePrivateWithoutSigning(armored, nil), armored.Close()))
	m := sandbox.New(t, "Alice").Project("shop")
	fingerprint := fmt.Sprintf("%X", key.PrimaryKey.Fingerprint)
	m.Write(m.Home+"/.local/share/git-diary/keys/"+fingerprint+".asc", file.String())
	m.Diary("config", "user.readkey", fingerprint)
	unlocked := m.With("GIT_DIARY_PASSPHRASE=sesame")
	unlocked.Diary("init", "--no-install", "--encrypt")

	agent := mcpClaude(t, m)
	agent.call("welfare_mark", `{"note":"kept all the same"}`)
	agent.refuses("diary_recent", `{}`, "GIT_DIARY_PASSPHRASE")
	agent.refuses("claim_for_self", `{"coins":1,"reason":"R"}`, "GIT_DIARY_PASSPHRASE")
	require.Contains(t, mcpClaude(t, unlocked).call("welfare_reflect", `{}`), "kept all the same")
}
