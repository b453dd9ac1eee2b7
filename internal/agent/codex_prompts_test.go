package agent_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/internal/agent/codex"
	"github.com/git-diary/git-diary/internal/agent/samples"
)

func (r *thread) goalTask(id, envelope string) *thread {
	content := []members{{"text": `<codex_internal_context source="goal">` + envelope + "</codex_internal_context>"}}
	return r.task(id).response("message", members{"role": "user", "content": content}).answer("Worked in " + id)
}

func TestGoalIsOneTurnWhileItGoesOn(t *testing.T) {
	t.Parallel()
	r := legacyThread().answer("Gone").
		event("thread_goal_updated", members{"goal": members{"objective": "port <billing>"}}).
		goalTask("t2", "Go on").goalTask("t3", "<objective>\nport &lt;billing&gt;\n</objective>").
		task("t4").event("user_message", members{"message": "Status?"}).answer("Half").
		goalTask("t5", "Go on")
	r.second += 600
	turns := r.goalTask("t6", "Go on").turns(t)
	const goal = "/goal port <billing>"
	require.Equal(t, [][]string{{"Go"}, {goal}, {"Status?"}, {goal}, {goal}}, promptsOf(turns))
	assert.Equal(t, []string{"Worked in t2", "Worked in t3"}, turns[1].Replies)
	for i, key := range []string{"t1", "t2", "t4", "t5", "t6"} {
		assert.Equal(t, key, turns[i].Key)
		assert.Equal(t, turns[i].Prompts[0] == goal, turns[i].SplitOff, key)
	}
}

func TestGoalSetDuringATurnIsItsPrompt(t *testing.T) {
	t.Parallel()
	r := legacyThread().event("thread_goal_updated", members{"goal": members{"objective": "ship"}}).answer("Soon").goalTask("t2", "Go on")
	assert.Equal(t, [][]string{{"Go", "/goal ship"}}, promptsOf(r.turns(t)))
}

func TestGoalThatTheAgentWordedIsNoPrompt(t *testing.T) {
	t.Parallel()
	r := legacyThread().call("1", "create_goal", members{"objective": "mine"}).output("1", `{"goal":{}}`).answer("Set").
		goalTask("t2", "<objective>mine</objective>")
	assert.Equal(t, [][]string{{"Go"}}, promptsOf(r.turns(t)))
}

func TestCodexAnswersArePrompts(t *testing.T) {
	t.Parallel()
	r := paginatedThread().
		call("1", "request_user_input", members{"questions": []members{{"id": "a", "question": "Stack?"}, {"id": "b", "question": "Expire?"}}}).
		add("retained_context", members{"type": "verified_answer", "call_id": "1", "questions": []members{{"question": "Stack?", "answer": "Yes"}}}).
		output("1", `{"answers":{"a":{"answers":["Yes","user_note: wholesale only"]}}}`).
		custom("2", "exec", `await tools.message_user__request_user_input({questions: [{id: "c", question: "Colour?"}]})`).
		add("retained_context", members{"type": "verified_answer", "call_id": "e", "questions": []members{{"question": "Colour?", "answer": "Red"}}}).
		printed("2", "completed").
		call("3", "request_user_input_async", members{"questions": []members{{"title": "Size?"}}}).output("3", `{"accepted":true}`).
		item("UserMessage", members{"content": `<send_user_message_question_reply>[{"question":"Size?","answer":"Large"}]</send_user_message_question_reply>`}).
		item("UserMessage", members{"content": "<subagent_notification>done</subagent_notification>"}).
		item("Plan", members{"text": "# Coupons\n"})
	assert.Equal(t, []string{
		"question | Stack? | Yes\nwholesale only", "question | Expire?", "question | Colour? | Red",
		"question | Size?", "prompt | Large", "plan | # Coupons",
	}, r.story(t))
	turn := r.turns(t)[0]
	assert.Equal(t, []string{"Go", "Yes\nwholesale only", "Red", "Large"}, turn.Prompts)
	assert.True(t, turn.Done, "the hook comes before the task's end")
}

func TestWorkOnAnotherAgentsMessageIsPartOfTheTurnBefore(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	path := legacyThread().answer("Waiting").
		task("t2").event("user_message", members{"message": "<subagent_notification>done</subagent_notification>"}).answer("Merged").write(t, home)
	turns := readByLines(t, codex.New(home), path)
	require.Equal(t, [][]string{{"Go"}}, promptsOf(turns))
	assert.Equal(t, []string{"Waiting", "Merged"}, turns[0].Replies)

	turns, _ = read(t, knowing(codex.New(home), "t2"), path, nil)
	require.Equal(t, [][]string{{"Go"}, nil}, promptsOf(turns))
	assert.EqualValues(t, 1+len("Merged"), turns[1].Extent(), "as if it were a prompt")
}

func TestOnlyLaterTurnsOfAnImportedSessionCount(t *testing.T) {
	t.Parallel()
	total := func(all, last int) members {
		return members{"info": members{"total_token_usage": members{"input_tokens": all}, "last_token_usage": members{"input_tokens": last}}}
	}
	turns := newThread("a", 0, members{}).
		task("external-import-turn-1").event("user_message", members{"message": "Copied"}).answer("Copied too").
		event("token_count", total(900, 900)).
		task("t1").event("user_message", members{"message": "Real"}).event("token_count", total(900, 900)).event("token_count", total(910, 10)).turns(t)
	require.Equal(t, [][]string{{"Real"}}, promptsOf(turns))
	assert.EqualValues(t, 10, turns[0].Tokens[0].Total())
}

func TestHousekeepingIsNoSession(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	newThread("a", 0, members{"source": members{"internal": "memory_consolidation"}}).write(t, home)
	newThread("b", 0, members{"thread_source": "memory_consolidation"}).write(t, home)
	newThread("c", 0, members{"cwd": "/home/ann/.claude-mem/observer-sessions"}).write(t, home)
	assert.Empty(t, sessions(t, codex.New(home)))
}

func TestRolloutWithoutEnvelopesIsRead(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	message := func(role, text string) string {
		return encoded(members{"type": "message", "role": role, "content": []members{{"text": text}}})
	}
	path := filepath.Join(home, ".codex", "sessions", "rollout-2025-08-01T10-00-00-a.jsonl")
	samples.Write(t, path, lines(`{"id":"a","timestamp":"2025-08-01T10:00:00Z","git":{"branch":"main"}}`, `{"record_type":"state"}`,
		message("user", "<environment_context>\nCurrent working directory: /shop\n</environment_context>"), message("user", "List"),
		`{"type":"function_call","name":"shell","call_id":"1","arguments":"{\"command\":[\"ls\"]}"}`,
		`{"type":"function_call_output","call_id":"1","output":"{\"output\":\"cart.py\",\"metadata\":{\"exit_code\":0}}"}`,
		message("assistant", "One file."), message("user", "Thanks"), message("assistant", "Welcome.")))
	reader := codex.New(home)
	require.True(t, reader.Owns(path))
	turns := readByLines(t, reader, path)
	require.Len(t, turns, 2)
	assert.Equal(t, []string{"prompt | List", "command | ls | cart.py | exit 0", "reply | One file."}, storyOf(turns[0].Steps))
	assert.Equal(t, "/shop main", turns[1].Cwd+" "+turns[1].Branch)
	assert.True(t, turns[1].Start.After(turns[0].Start))
}
