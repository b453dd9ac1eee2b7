package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
	"github.com/git-diary/git-diary/internal/agent/claude"
	"github.com/git-diary/git-diary/internal/agent/corpus"
	"github.com/git-diary/git-diary/internal/agent/jsonl"
	"github.com/git-diary/git-diary/internal/agent/samples"
)

// scratch stands for what an agent tells a reflection tool.
const scratch = "private-scratch-text"

func stamp(second int) string {
	return time.Date(2026, 7, 1, 12, 0, second, 0, time.UTC).Format(time.RFC3339)
}

func lines(records ...string) string { return strings.Join(records, "\n") + "\n" }

func promptsOf(turns []*agent.Turn) (prompts [][]string) {
	for _, turn := range turns {
		prompts = append(prompts, turn.Prompts)
	}
	return prompts
}

// claudeLine is a line whose uuid is made of its second.
func claudeLine(second int, kind, members string) string {
	return fmt.Sprintf(`{"type":%q,"uuid":"u%d","timestamp":%q,"sessionId":"s1","cwd":"/work/shop",%s}`, kind, second, stamp(second), members)
}

func claudePrompt(second int, text string) string {
	return claudeLine(second, "user", `"message":{"content":"`+text+`"}`)
}

func claudeResponse(second int, id, block, stop, usage string) string {
	return claudeLine(second, "assistant", fmt.Sprintf(`"message":{"id":%q,"model":"big","content":[%s],"stop_reason":%q,"usage":{%s}}`, id, block, stop, usage))
}

func claudeReply(second int, text string) string {
	return claudeResponse(second, fmt.Sprint("m", second), `{"type":"text","text":"`+text+`"}`, "end_turn", `"output_tokens":10`)
}

func claudeCall(second int, tool, input string) string {
	block := fmt.Sprintf(`{"type":"tool_use","id":"t%d","name":%q,"input":%s}`, second, tool, input)
	return claudeResponse(second, fmt.Sprint("m", second), block, "tool_use", `"output_tokens":10`)
}

// claudeResult answers the call of the second before.
func claudeResult(second int, failed bool, text string) string {
	return claudeLine(second, "user", fmt.Sprintf(`"message":{"content":[{"type":"tool_result","tool_use_id":"t%d","is_error":%t,"content":"%s"}]}`, second-1, failed, text))
}

func claudeSession(t *testing.T, content string) (agent.Reader, string) {
	t.Helper()
	home := t.TempDir()
	path := filepath.Join(home, ".claude", "projects", "-work-shop", "s1.jsonl")
	samples.Write(t, path, content)
	return claude.New(home), path
}

func readClaude(t *testing.T, records ...string) []*agent.Turn {
	t.Helper()
	reader, path := claudeSession(t, lines(records...))
	turns, _ := read(t, reader, path, nil)
	return turns
}

func TestRecordAfterHalfALineIsKept(t *testing.T) {
	t.Parallel()
	const second = `Two \"}{\" \\`
	lost := claudeReply(1, `Lost \"{\"`)
	var records []string
	for cut := 1; cut < len(lost); cut++ {
		records = append(records, lost[:cut], lost[:cut]+claudePrompt(cut+1, second))
	}
	reader, path := claudeSession(t, lines(records...))
	turns, progress := read(t, reader, path, nil)
	assert.Equal(t, len(records), progress.BadLines)
	require.Len(t, turns, len(records)/2)
	for _, turn := range turns {
		assert.Equal(t, []string{`Two "}{" \`}, turn.Prompts)
		assert.Empty(t, turn.Replies)
	}
}

func TestBrokenUnicodeBecomesValid(t *testing.T) {
	t.Parallel()
	turns := readClaude(t, claudePrompt(0, `lone \ud83d half`), claudeReply(1, "raw \xff\xc3 bytes"), claudePrompt(2, `bad \x escape`), claudePrompt(3, "Next"))
	require.Len(t, turns, 3)
	assert.Equal(t, []string{"lone \uFFFD half"}, turns[0].Prompts)
	assert.Regexp(t, "^raw \uFFFD+ bytes$", turns[0].Replies[0])
	assert.True(t, utf8.ValidString(turns[0].Replies[0]))
	assert.Contains(t, turns[1].Prompts[0], "escape")
}

// It is not parallel, since it counts what the whole process allocates.
func TestHugeLineIsReadInBoundedMemory(t *testing.T) {
	const size = 50 << 20
	reader, path := claudeSession(t, lines(claudePrompt(0, "Dump it"), claudeCall(1, "Bash", `{"command":"cat big"}`),
		claudeResult(2, false, strings.Repeat(`a \"line\"\n....`, size/16)), claudeReply(3, "Done"), claudePrompt(4, "Next")))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	turns, progress := read(t, reader, path, nil)
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(size*2/3))
	assert.Zero(t, progress.BadLines)
	require.Len(t, turns, 2)
	assert.Equal(t, new(0), turns[0].Commands[0].Exit)
}

func TestHugePromptIsCutWithAMark(t *testing.T) {
	t.Parallel()
	turns := readClaude(t, claudePrompt(0, strings.Repeat("한", jsonl.MaxString/2)))
	require.Len(t, turns, 1)
	assert.True(t, jsonl.IsCut(turns[0].Prompts[0]))
	assert.True(t, utf8.ValidString(turns[0].Prompts[0]))
}

func TestResponseCountsOnceAtItsLargest(t *testing.T) {
	t.Parallel()
	part := func(second, output int) string {
		return claudeResponse(second, "m", `{"type":"text","text":"Part"}`, "end_turn", fmt.Sprintf(`"input_tokens":7,"output_tokens":%d`, output))
	}
	turns := readClaude(t, claudePrompt(0, "Go"), part(1, 1), part(2, 40), part(3, 25))
	assert.Equal(t, []entry.Tokens{{Model: "big", Input: 7, Output: 40}}, turns[0].Tokens)
}

func TestAdvisorCountsUnderItsModel(t *testing.T) {
	t.Parallel()
	usage := `"input_tokens":5,"output_tokens":6,"iterations":[{"type":"message","input_tokens":5,"output_tokens":6},` +
		`{"type":"advisor_message","model":"wise","input_tokens":70,"output_tokens":80}]`
	turns := readClaude(t, claudePrompt(0, "Go"), claudeResponse(1, "m", "", "tool_use", usage), claudeResponse(2, "m", "", "end_turn", usage))
	assert.Equal(t, []entry.Tokens{{Model: "big", Input: 5, Output: 6}, {Model: "wise", Input: 70, Output: 80}}, turns[0].Tokens)
}

func TestCompactionAddsNoTurn(t *testing.T) {
	t.Parallel()
	first := lines(claudePrompt(0, "One"), claudeReply(1, "Done"))
	compacted := first + lines(claudeLine(2, "system", `"subtype":"compact_boundary"`),
		claudeLine(3, "user", `"isCompactSummary":true,"message":{"content":"This session is being continued"}`)) +
		first + lines(claudePrompt(4, "Two"), claudeReply(5, "Done"))
	reader, path := claudeSession(t, first)
	_, progress := read(t, reader, path, nil)
	samples.Write(t, path, compacted)
	resumed, _ := read(t, reader, path, progress.Cursor)
	whole, _ := read(t, reader, path, nil)
	require.Equal(t, [][]string{{"One"}, {"Two"}}, promptsOf(whole))
	assert.Equal(t, []string{"Done"}, whole[0].Replies)
	assert.True(t, whole[0].Usage[0].AtLeast, "the request that compacted is in no file")
	assert.Equal(t, whole, resumed)
}

func TestRewindKeepsEachTurn(t *testing.T) {
	t.Parallel()
	turns := readClaude(t, claudePrompt(0, "One"), claudeReply(1, "Done"),
		claudeLine(2, "user", `"parentUuid":"u1","message":{"content":"Two"}`), claudeReply(3, "Done"),
		claudeLine(4, "user", `"parentUuid":"u1","message":{"content":"Two, another way"}`), claudeReply(5, "Done"))
	assert.Equal(t, [][]string{{"One"}, {"Two"}, {"Two, another way"}}, promptsOf(turns))
}

func TestWordsOfARefusalAreAPrompt(t *testing.T) {
	t.Parallel()
	turns := readClaude(t, claudePrompt(0, "Clean up"), claudeCall(1, "Bash", `{"command":"rm -r build"}`),
		claudeResult(2, true, `The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nUse make clean`))
	assert.Equal(t, [][]string{{"Clean up", "Use make clean"}}, promptsOf(turns))
	assert.Empty(t, turns[0].Commands)
	assert.Empty(t, turns[0].Errors)
}

func TestErrorIsOneLine(t *testing.T) {
	t.Parallel()
	turns := readClaude(t, claudePrompt(0, "Test"),
		claudeCall(1, "Bash", `{"command":"make"}`), claudeResult(2, true, `Exit code 2\n\nNo rule\nStop`),
		claudeCall(3, "Bash", `{"command":"./a.py"}`), claudeResult(4, true, `Exit code 1\nTraceback (most recent call last):\n  File a.py\nKeyError: 1\n`))
	assert.Equal(t, []string{"Exit code 2: No rule", "Exit code 1: Traceback (most recent call last): … KeyError: 1"}, turns[0].Errors)
}

func TestHarnessTextIsNoPrompt(t *testing.T) {
	t.Parallel()
	turns := readClaude(t, claudePrompt(0, "<command-name>/model</command-name>"), claudePrompt(1, "<system-reminder>Be brief</system-reminder>"),
		claudePrompt(2, `<system-reminder>Be brief</system-reminder>\nok`), claudeCall(3, "Bash", `{"command":"   "}`), claudeResult(4, false, ""))
	assert.Equal(t, [][]string{{"ok"}}, promptsOf(turns))
	assert.Empty(t, turns[0].Commands)
}

func TestWorkflowBelongsToItsTurn(t *testing.T) {
	t.Parallel()
	reader, path := claudeSession(t, lines(claudePrompt(0, "Run the workflow"), claudeCall(1, "Workflow", `{}`), claudeResult(2, false, "Started"),
		claudeReply(3, "Running"), claudePrompt(20, "Next"), claudeReply(21, "Done")))
	dir := filepath.Join(strings.TrimSuffix(path, ".jsonl"), "subagents", "workflows", "w1")
	samples.Write(t, filepath.Join(dir, "journal.jsonl"), lines(claudePrompt(9, "No session")))
	samples.Write(t, filepath.Join(dir, "agent-a.jsonl"), lines(claudePrompt(10, "Step"), claudeCall(11, "Bash", `{"command":"make"}`), claudeResult(12, false, "")))
	assert.Equal(t, []string{path}, sessions(t, reader))
	turns, _ := read(t, reader, path, nil)
	require.Equal(t, [][]string{{"Run the workflow"}, {"Next"}}, promptsOf(turns))
	require.Len(t, turns[0].Commands, 1)
	assert.EqualValues(t, 30, turns[0].Tokens[0].Output)
}

func TestSideQuestionAddsOnlyItsOwnTokens(t *testing.T) {
	t.Parallel()
	reader, path := claudeSession(t, lines(claudePrompt(0, "One"), claudeReply(1, "Done"), claudePrompt(2, "Two"), claudeReply(3, "Done")))
	samples.Write(t, filepath.Join(strings.TrimSuffix(path, ".jsonl"), "subagents", "agent-aside.jsonl"), lines(
		claudeResponse(10, "m1", "", "end_turn", `"output_tokens":10`), claudePrompt(11, "By the way"), claudeReply(12, "Yes")))
	turns, _ := read(t, reader, path, nil)
	require.Equal(t, [][]string{{"One"}, {"Two"}}, promptsOf(turns))
	assert.Equal(t, []int64{10, 20}, []int64{turns[0].Tokens[0].Output, turns[1].Tokens[0].Output})
}

func TestTaskKeepsAllItsFields(t *testing.T) {
	t.Parallel()
	turns := readClaude(t, claudePrompt(0, "Plan"),
		claudeCall(1, "TaskCreate", `{"subject":"Ship","description":"All of it","activeForm":"Shipping","metadata":{"size":"L"}}`),
		claudeResult(2, false, "Task #7 created successfully"), claudePrompt(3, "Go"),
		claudeCall(4, "TaskUpdate", `{"taskId":7,"owner":"dev","addBlocks":["8"],"addBlockedBy":["6"]}`), claudeResult(5, false, "Updated"))
	at := turns[0].Start
	assert.Equal(t, []entry.Task{{
		ID: "7", Subject: "Ship", Status: "pending", Time: at.Add(2 * time.Second), Tool: "TaskCreate",
		Description: "All of it", ActiveForm: "Shipping", Metadata: map[string]any{"size": "L"},
	}}, turns[0].Tasks)
	assert.Equal(t, []entry.Task{{
		ID: "7", Subject: "Ship", Status: "pending", Time: at.Add(5 * time.Second), Tool: "TaskUpdate",
		Owner: "dev", Blocks: []string{"8"}, BlockedBy: []string{"6"},
	}}, turns[1].Tasks)
}

func TestClaudeKeepsMCPCallsOnlyAsSteps(t *testing.T) {
	t.Parallel()
	input := `{"command":"` + scratch + `","file_path":"` + scratch + `"}`
	turns := readClaude(t, claudePrompt(0, "Reflect"),
		claudeCall(1, "mcp__diary__scratch", input), claudeResult(2, false, scratch),
		claudeCall(3, "mcp__diary__scratch", input), claudeResult(4, true, "Invalid: "+scratch),
		claudeCall(5, "mcp__diary__scratch", input), claudeResult(6, true, "the user said: "+scratch),
		claudeResponse(7, "m7", `{"type":"thinking","thinking":"`+scratch+`"}`, "end_turn", ""))
	assert.Equal(t, []string{"mcp__diary__scratch failed"}, turns[0].Errors)
	assert.Len(t, turns[0].Steps, 4)
	turns[0].Steps = nil
	assert.NotContains(t, fmt.Sprint(*turns[0]), scratch)
}

// What lies before the cursor is overwritten, so a reader that looked there would find bad lines and no turn.
func TestGoingOnDoesNotReadEarlierTurns(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	truth, err := corpus.Write(filepath.Join(home, ".claude"), corpus.Options{Sessions: 1, Turns: 12, Seed: 1})
	require.NoError(t, err)
	reader, path := claude.New(home), truth.Markers[0].Transcript
	whole, _ := read(t, reader, path, nil)
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	lineOf := func(turn int) int { return strings.LastIndex(string(content[:whole[turn].Offset]), "\n") + 1 }

	samples.Write(t, path, string(content[:whole[10].Offset]))
	_, progress := read(t, reader, path, nil)
	decoy := claudePrompt(0, "Read again") + "\n" + fmt.Sprintf(`{"type":"user","uuid":%q}`, whole[11].Key) + "\n"
	copy(content[lineOf(2):], decoy+strings.Repeat("x\n", (lineOf(9)-lineOf(2)-len(decoy))/2))
	samples.Write(t, path, string(content))
	turns, progress := read(t, reader, path, progress.Cursor)
	assert.Equal(t, whole[10:], turns)
	assert.Zero(t, progress.BadLines)
}

func TestCursorOfOtherContentStartsFromTheTop(t *testing.T) {
	t.Parallel()
	first := lines(claudePrompt(0, "One"), claudeReply(1, "Done"))
	reader, path := claudeSession(t, first)
	_, progress := read(t, reader, path, nil)
	for _, damaged := range []string{"{", "[]", strings.Replace(string(progress.Cursor), `"at":`, `"at":1`, 1)} {
		turns, _ := read(t, reader, path, agent.Cursor(damaged))
		assert.Len(t, turns, 1, damaged)
	}
	for _, content := range []string{lines(claudePrompt(0, "Two")), strings.Replace(first, "One", "Two", 1) + lines(claudeReply(2, "More"))} {
		samples.Write(t, path, content)
		turns, _ := read(t, reader, path, progress.Cursor)
		assert.Equal(t, [][]string{{"Two"}}, promptsOf(turns))
	}
}
