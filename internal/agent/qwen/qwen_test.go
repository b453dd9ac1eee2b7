package qwen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/all"
	"github.com/git-diary/git-diary/internal/agent/qwen"
	"github.com/git-diary/git-diary/internal/agent/samples"
	"github.com/git-diary/git-diary/internal/system/sandbox"
)

func TestMain(m *testing.M) { os.Exit(sandbox.Main(m)) }

func read(t *testing.T, home, path string) (turns []*agent.Turn) {
	t.Helper()
	_, err := qwen.New(home).Read(path, nil, func(turn *agent.Turn) error {
		turns = append(turns, turn)
		return nil
	})
	require.NoError(t, err)
	return turns
}

func sample(t *testing.T, name, session string) []*agent.Turn {
	t.Helper()
	home := t.TempDir()
	s := samples.Load(t, "qwen/"+name, home)
	s.Install(t)
	return read(t, home, s.Transcript(session))
}

// lines gives each record its envelope, a second after the last.
func lines(records ...string) string {
	var text strings.Builder
	for i, record := range records {
		fmt.Fprintf(&text, `{"uuid":"u%d","sessionId":"s","cwd":"/shop","timestamp":"2026-07-01T10:00:%02dZ",%s}`+"\n", i, i, record)
	}
	return text.String()
}

func turnsOf(t *testing.T, records ...string) []*agent.Turn {
	t.Helper()
	path := filepath.Join(t.TempDir(), "s.jsonl")
	samples.Write(t, path, lines(records...))
	return read(t, "", path)
}

func user(texts ...string) string {
	var parts []string
	for _, text := range texts {
		parts = append(parts, fmt.Sprintf(`{"text":%q}`, text))
	}
	return `"type":"user","message":{"parts":[` + strings.Join(parts, ",") + `]}`
}

func call(name, args string) string {
	return `"type":"assistant","message":{"parts":[{"functionCall":{"id":"c","name":"` + name + `","args":` + args + `}}]}`
}

func result(response, detail string) string {
	return `"type":"tool_result","message":{"parts":[{"functionResponse":{"id":"c","response":` + response + `}}]},"toolCallResult":` + detail
}

func TestIDsAreFrozen(t *testing.T) {
	t.Parallel()
	turn := sample(t, "basic", "ee04c731")[0]
	assert.Equal(t, "35a44749-7221-4085-8595-6e626114e1bf 1c8e642ba82087d8", turn.Key+" "+turn.ID())
}

func TestAForkContinuesItsParent(t *testing.T) {
	t.Parallel()
	assert.Equal(t, "ee04c731-6c85-4a45-8c50-f850208139be", sample(t, "basic", "45b5283a")[0].Continues)
}

func TestWorkBesideTheConversation(t *testing.T) {
	t.Parallel()
	turns := sample(t, "subagent-compact", "e6682e98")
	require.Len(t, turns, 3)
	subagent, mcp := turns[0].Steps[1], turns[0].Steps[2]
	assert.Equal(t, "general-purpose", subagent.Name)
	assert.Len(t, subagent.Steps, 7)
	assert.Equal(t, "@@ -1,2 +1,2 @@\n def total(items):\n-    return sum(items)\n+    return sum(items) + 0\n", subagent.Steps[3].Diff)
	assert.Equal(t, "ls: cannot access 'nothing': No such file or directory", subagent.Steps[4].Output)
	assert.Equal(t, []string{"mcp__stock__count", "item: hat", "7 left"}, []string{mcp.Name, mcp.Input, mcp.Output})

	require.Len(t, turns[0].Tokens, 1, "the subagent's model is known")
	compaction := turns[0].Usage[len(turns[0].Usage)-1]
	assert.True(t, compaction.Overhead)
	assert.Equal(t, entry.Tokens{Model: "mock-model", Input: 110, CacheRead: 1100, Output: 5}, compaction.Tokens)
	assert.Equal(t, []string{"API error: 400 scripted failure"}, turns[1].Errors)
	assert.Equal(t, []string{"It is under way.", "The licence is there."}, turns[2].Replies)
}

func TestPrompts(t *testing.T) {
	t.Parallel()
	command := func(typed string, sent bool) string {
		return fmt.Sprintf(`"type":"system","subtype":"slash_command","systemPayload":{"phase":"invocation","rawCommand":%q,"sentToModel":%t}`, typed, sent)
	}
	ours := qwen.Agent.Setup("").Commands.Wrap("diary", "", "Write a note.")
	_, ours, _ = strings.Cut(strings.ReplaceAll(ours, "{{args}}", "briefly"), "---\n\n")
	var prompts [][]string
	for _, turn := range turnsOf(t,
		command("/stats", false), user("Fix it", "<qwen:user-prompt-submit-context>From a hook</qwen:user-prompt-submit-context>"),
		user("And test it")+`,"subtype":"mid_turn_user_message"`,
		user("A timer went off")+`,"subtype":"cron"`,
		user("A job has ended")+`,"provenance":"system"`,
		`"type":"user","message":{"parts":[{"inlineData":{}}]}`,
		command("/ship 2", true), user("Prepare release 2"),
		user(ours),
		command("/goal pass", false), user("Go on")+`,"subtype":"goal_runtime"`, user("Go on")+`,"subtype":"goal_runtime"`,
		call("ask_user_question", `{"questions":[{"question":"Which?","header":"Colour"}]}`),
		result(`{"output":"Answers:\n\n**Colour**: Red"}`, `{}`),
	) {
		prompts = append(prompts, turn.Prompts)
	}
	assert.Equal(t, [][]string{{"Fix it", "And test it"}, {"[image]"}, {"/ship 2"}, {"/diary briefly"}, {"/goal pass", "Red"}}, prompts)
}

func TestAStoppedCommandEndsItsTurn(t *testing.T) {
	t.Parallel()
	turn := turnsOf(t, user("Wait"), call("run_shell_command", `{"command":"serve"}`),
		result(`{"error":"[Operation Cancelled] Reason: x"}`, `{"status":"cancelled","resultDisplay":{"ansiOutput":[[{"text":"be"},{"text":"gun"}]]}}`))[0]
	assert.True(t, turn.Done)
	assert.Empty(t, turn.Errors)
	require.Len(t, turn.Commands, 1)
	assert.Equal(t, "begun", turn.Commands[0].Output)
	assert.Nil(t, turn.Commands[0].Exit)
}

func TestOnlyNewTurnsOfARebuiltSessionAreRead(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	session, files := qwen.Agent.Resume.Rebuild(home, &agent.Conversation{Dir: "/my shop", Now: time.Now(), Messages: []agent.Message{
		{Role: agent.User, Text: agent.Opening("old")}, {Role: agent.Shell, Text: "make", Exit: 2}, {Role: agent.Assistant, Text: "It fails."},
	}})
	samples.Write(t, files[0].Path, string(files[0].Data)+lines(user("Go on")))
	assert.Equal(t, filepath.Join(home, ".qwen", "projects", "-my-shop", "chats", session+".jsonl"), qwen.New(home).Locate(session))
	assert.True(t, qwen.Agent.Resume.Opens(files[0].Path, "/my shop"))
	assert.False(t, qwen.Agent.Resume.Opens(files[0].Path, "/shop"))
	turns := read(t, home, files[0].Path)
	require.Len(t, turns, 1)
	assert.Equal(t, "old", turns[0].Continues)
}

func TestHooks(t *testing.T) {
	t.Parallel()
	hear := func(name, prompt string) agent.Hook {
		payload := `{"hook_event_name":"UserPromptSubmit","session_id":"s","transcript_path":"/q/projects/-shop/chats/s.jsonl","prompt":"` + prompt + `"}`
		return all.Agents().Hear(name, []byte(payload), "")
	}
	for _, name := range []string{"claude", "gemini", agent.Plugin} {
		assert.Equal(t, "qwen", hear(name, "Fix it").Agent)
	}
	assert.Equal(t, "s", hear("qwen", "Fix it").Session)
	afterTools := hear("qwen", "")
	assert.Empty(t, afterTools.Session+afterTools.Transcript)
}

func TestSwitchesThatStopRecording(t *testing.T) {
	t.Parallel()
	home, project := t.TempDir(), t.TempDir()
	client := qwen.Agent.Setup(home)
	samples.Write(t, client.Hooks.Path, `{"disableAllHooks": true, /* no history */ "general": {"chatRecording": false}}`)
	assert.Len(t, client.Check(client, nil, project), 2)
	samples.Write(t, filepath.Join(project, ".qwen", "settings.json"), `{"disableAllHooks": false}`)
	findings := client.Check(client, nil, project)
	require.Len(t, findings, 1)
	assert.Equal(t, "Qwen Code keeps no transcripts", findings[0].What)
}

func TestACommandThatAHookDroppedNamesNoLaterPrompt(t *testing.T) {
	t.Parallel()
	command := `"type":"system","subtype":"slash_command","systemPayload":{"phase":"invocation","rawCommand":"/ship","sentToModel":true}`
	records := slices.Concat([]string{command}, slices.Repeat([]string{`"type":"system"`}, 20), []string{user("Fix it")})
	assert.Equal(t, []string{"Fix it"}, turnsOf(t, records...)[0].Prompts)
}

func TestReasoningIsOutputWhereverAProviderCountsIt(t *testing.T) {
	t.Parallel()
	for _, output := range []int{5, 25} {
		usage := fmt.Sprintf(`{"promptTokenCount":100,"cachedContentTokenCount":60,"candidatesTokenCount":%d,"thoughtsTokenCount":20,"totalTokenCount":125}`, output)
		turn := turnsOf(t, user("Think"), `"type":"assistant","model":"m","usageMetadata":`+usage)[0]
		assert.Equal(t, []entry.Tokens{{Model: "m", Input: 40, CacheRead: 60, Output: 25}}, turn.Tokens)
	}
}

func TestALineThatIsWrittenAgainCountsOnce(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "s.jsonl")
	samples.Write(t, path, strings.Repeat(lines(user("Fix it")), 2))
	assert.Len(t, read(t, "", path), 1)
}

func TestSessionsAreFoundWhereverTheyWereMoved(t *testing.T) {
	home := t.TempDir()
	t.Setenv("QWEN_RUNTIME_DIR", "~/runtime")
	project := filepath.Join(home, "runtime", "projects", "-shop")
	archived := filepath.Join(project, "chats", "archive", "s.jsonl")
	samples.Write(t, archived, lines(user("Fix it")))
	r := qwen.New(home)
	assert.Equal(t, archived, r.Locate("s"))
	assert.Equal(t, archived, r.Main(filepath.Join(project, "subagents", "s", "agent-a.jsonl")))
	assert.Empty(t, r.Main(filepath.Join(project, "chats", "s.ledger.jsonl")))
}

// The project and its skip rules go by that folder.
func TestATurnAfterCdKnowsWhereItsSessionBegan(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "s.jsonl")
	first, second, _ := strings.Cut(lines(user("Here"), user("There")), "\n")
	samples.Write(t, path, first+"\n"+strings.Replace(second, "/shop", "/other", 1))
	turn := read(t, "", path)[1]
	assert.Equal(t, []string{"/other", "/shop"}, []string{turn.Cwd, turn.SessionCwd})
}
