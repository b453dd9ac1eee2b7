package claude

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/git-diary/git-diary/entry"
	"github.com/git-diary/git-diary/internal/agent"
)

func TestQueuedPromptCountsOnceInEveryShape(t *testing.T) {
	t.Parallel()
	for name, deliver := range map[string]func(s *script){
		"queue alone":      func(s *script) { s.queue("remove", nil) },
		"named":            func(s *script) { s.queue("remove", "gently") },
		"then attached":    func(s *script) { s.queue("remove", nil); s.attach("gently") },
		"attached first":   func(s *script) { s.attach("gently"); s.queue("remove", nil) },
		"with a reason":    func(s *script) { s.queue("remove", "gently")["reason"] = "absorbed_mid_turn"; s.attach("gently") },
		"then interrupted": func(s *script) { s.queue("remove", nil); s.user("[Request interrupted by user]") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScript()
			s.queue("enqueue", "lost at exit")
			s.user("Tidy")
			s.queue("enqueue", `{"task_id":"b1"}`)
			s.queue("enqueue", "gently")
			s.use("Bash", object{"command": "make"}, "")
			s.queue("remove", nil)
			deliver(s)
			s.queue("enqueue", "on schedule")
			s.queue("remove", nil)
			s.attach("on schedule")["isMeta"] = true
			s.queue("enqueue", "taken back")
			s.queue("popAll", "taken back")
			s.queue("enqueue", "pulled back")
			s.queue("remove", "pulled back")["reason"] = "pulled_back"
			s.reply("Done")
			s.queue("enqueue", "Next")
			s.queue("enqueue", []any{object{"type": "text", "text": "and this"}})
			s.queue("dequeue", nil)
			s.user("Next")
			s.queue("remove", nil)
			s.reply("Done")
			assert.Equal(t, [][]string{{"Tidy", "gently"}, {"Next", "and this"}}, promptsOf(s.turns(t)))
		})
	}
}

func TestWordsBesideAResultAreAPrompt(t *testing.T) {
	t.Parallel()
	text := func(words string) object { return object{"type": "text", "text": words} }
	s := newScript()
	s.user("Go")
	s.result(s.call("Bash", object{"command": "make"}), "", false, text("and be brief"))
	s.result(s.call("ToolSearch", object{}), "", false, text("Tool loaded."))
	s.result(s.call("Bash", object{"command": "make"}), "", false, text("<system-reminder>Hurry</system-reminder>"))
	s.result(s.call("Bash", object{"command": "make"}), "", false, text("[Request interrupted by user for tool use]"))
	assert.Equal(t, [][]string{{"Go", "and be brief"}}, promptsOf(s.turns(t)))
}

func TestAnswersArePrompts(t *testing.T) {
	t.Parallel()
	asked := object{"questions": []any{object{"question": `Which "store"?`}, object{"question": "Why?"}}}
	s := newScript()
	s.user("Go")
	s.use("AskUserQuestion", asked, "")["toolUseResult"] = object{
		"answers": object{`Which "store"?`: "Redis"}, "annotations": object{`Which "store"?`: object{"notes": "if cheap"}},
	}
	s.use("AskUserQuestion", asked, `User has answered your questions: "Which "store"?"="a "b", c", "Why?"="speed". You can now continue.`)
	s.result(s.call("AskUserQuestion", asked), "The user doesn't want to proceed. To tell you how to proceed, the user said:\n"+
		"The user wants to clarify these questions.\n- \"Which \"store\"?\"\n  Answer: Disk\n- \"Why?\"\n  (No answer provided)", true)
	turn := s.turns(t)[0]
	assert.Equal(t, []string{"Go", "Redis\nif cheap", `a "b", c`, "speed", "Disk"}, turn.Prompts)
	assert.Equal(t, []string{"question | Which \"store\"? | Redis\nif cheap", "question | Why?"}, outline(turn.Steps)[1:3])
	assert.Empty(t, turn.Errors)
}

func TestCommandIsATurnIfItIsAnswered(t *testing.T) {
	t.Parallel()
	s := newScript()
	s.user("<command-name>/goal</command-name>\n<command-args>all green</command-args>")
	s.user("<local-command-stdout>Goal set</local-command-stdout>")
	s.user("A hook is now active")["isMeta"] = true
	s.reply("On it")
	s.user("<bash-input>ls</bash-input>")
	s.user("Thanks")
	s.reply("Welcome")
	typed := s.user("<bash-input>pytest</bash-input>")
	s.user("<bash-stdout>1 &lt; 2</bash-stdout><bash-stderr>failed</bash-stderr>")
	s.reply("Fixed")
	s.user("<bash-input>pwd</bash-input>")
	s.user("<task-notification>ended</task-notification>")
	s.reply("It has ended")
	turns := s.turns(t)
	require.Equal(t, [][]string{{"/goal all green"}, {"Thanks"}, {"!pytest"}}, promptsOf(turns))
	assert.Equal(t, []bool{false, false, true}, []bool{turns[0].SplitOff, turns[1].SplitOff, turns[2].SplitOff})
	assert.Equal(t, []any{s.lines[3]["uuid"], s.lines[3]["timestamp"]}, []any{turns[0].Key, turns[0].Start}, "as work without a prompt has")
	assert.Equal(t, typed["timestamp"], turns[2].Start)
	assert.Equal(t, []string{"prompt | !pytest", "command | pytest | 1 < 2\nfailed", "reply | Fixed", "reply | It has ended"}, outline(turns[2].Steps))
	assert.Empty(t, turns[2].Commands, "the agent did not run it")
}

func TestWorkOnANoticeJoinsTheTurnBefore(t *testing.T) {
	t.Parallel()
	const message = `<teammate-message teammate_id="tester">Green</teammate-message>`
	s := newScript()
	s.user("Ask the team")
	s.attach(message)
	s.reply("Asked")
	known := s.user(message)
	s.reply("Noted")
	s.user("Another Claude session sent a message:\nHello")
	s.user("Stop hook feedback:\nRun the tests")
	s.user("Hello")["origin"] = object{"kind": "peer"}
	s.reply("Tested")
	s.user(message + " What is this?")["origin"] = object{"kind": "human"}
	pasted := []string{message + " What is this?"}
	turns := s.turns(t)
	require.Equal(t, [][]string{{"Ask the team"}, pasted}, promptsOf(turns))
	assert.Equal(t, []string{"Asked", "Noted", "Tested"}, turns[0].Replies)

	reader := New(t.TempDir()).(agent.Regrouper).KeepingApart(func(id string, began time.Time) bool {
		return id == entry.DeriveID(name, known["uuid"].(string)) && began.Equal(known["timestamp"].(time.Time))
	})
	turns = s.turnsAt(t, reader, filepath.Join(t.TempDir(), "s1.jsonl"))
	require.Equal(t, [][]string{{"Ask the team"}, nil, pasted}, promptsOf(turns))
	assert.Equal(t, known["uuid"], turns[1].Key)
	assert.EqualValues(t, 2+len("Asked")+10, turns[0].Extent(), "as if the message were a prompt")
	assert.EqualValues(t, 1+len("NotedTested")+20, turns[1].Extent())
}

func TestMemoryPluginLeavesNoTurn(t *testing.T) {
	t.Parallel()
	s := newScript()
	s.user("Summarize")["cwd"] = `C:\Users\dev\.claude-mem\observer-sessions`
	s.reply("<summary/>")
	s.user("<observed_from_primary_session>a tool ran</observed_from_primary_session>")
	s.reply("<observation/>")
	s.user("What is <observed_from_primary_session>?")
	assert.Equal(t, [][]string{{"What is <observed_from_primary_session>?"}}, promptsOf(s.turns(t)))
}
